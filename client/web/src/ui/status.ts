/** The one line that says what is going on. */

import type { Connection } from "../api/stream";

export interface Status {
  text: string;
  /** A countdown. It is kept apart so that a screen reader is not interrupted every second. */
  seconds?: number;
  tone: "plain" | "good" | "bad" | "notice";
}

/** Something to say for a while. `until` is on `performance.now()`. */
export interface Notice {
  text: string;
  until: number;
}

export function notice(text: string, durationMs = 5_000): Notice {
  return { text, until: performance.now() + durationMs };
}

export function announcement(text: string): Notice {
  return notice(`From the server: ${text}`, 20_000);
}

/** What comes before anything that a game has to say: trouble with the connection, then a notice. */
export function sessionStatus(
  { connection, notice }: { connection: Connection; notice: Notice | undefined },
  now: number,
): Status | undefined {
  if (connection.state === "reconnecting") {
    return { text: "Reconnecting… Your moves are kept.", tone: "bad" };
  }
  if (connection.state === "parked") {
    return { text: "This tab is on hold while you use others. Click to go on.", tone: "notice" };
  }
  return notice && notice.until > now ? { text: notice.text, tone: "notice" } : undefined;
}
