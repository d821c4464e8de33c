/** Keeps a stream from the server open: it answers heartbeats, notices silence, and reconnects. */

import { game } from "./client";
import { errorText, isTemporary, reason } from "./errors";
import type { Heartbeat } from "./gen/sweepers/v1/game_pb";
import { backoffMs, sleep } from "./retry";
import { ConnectionClaim } from "./tabs";

/** Heartbeats come every 5 s. */
const MAX_SILENCE_MS = 12_000;
/** When the page wakes up, it does not wait that long for a stream that may have been dropped. */
const MAX_SILENCE_ON_WAKING_MS = 6_000;
/** A waiting tab is woken by an event. This only bounds the wait. */
const PARKED_MS = 60_000;

export type Connection =
  | { state: "connecting" | "open" | "reconnecting" }
  /** Other tabs have the browser's connections. */
  | { state: "parked" }
  | { state: "refused"; text: string };

export interface StreamHandlers<T> {
  open: (signal: AbortSignal) => AsyncIterable<T>;
  /** Whether it takes over from another stream, so that the player is in the middle of a game. */
  isContinued?: boolean;
  heartbeatOf: (message: T) => Heartbeat | undefined;
  onMessage: (message: T) => void;
  onConnection: (connection: Connection) => void;
}

export class LiveStream<T> {
  /** Aborting this ends the current connection, or the wait before the next one. */
  private current = new AbortController();
  private readonly claim = new ConnectionClaim(() => this.current.abort());
  private heardAt = 0;
  private failures = 0;
  private isClosed = false;

  constructor(private readonly handlers: StreamHandlers<T>) {
    document.addEventListener("visibilitychange", this.onWake);
    addEventListener("online", this.onWake);
    void this.run();
  }

  close(): void {
    if (!this.isClosed) {
      this.isClosed = true;
      this.current.abort();
      this.claim.release();
      document.removeEventListener("visibilitychange", this.onWake);
      removeEventListener("online", this.onWake);
    }
  }

  private readonly onWake = (): void => {
    if (!document.hidden && Date.now() - this.heardAt > MAX_SILENCE_ON_WAKING_MS) {
      this.failures = 0;
      this.current.abort();
    }
  };

  private async run(): Promise<void> {
    while (!this.isClosed) {
      if (!this.claim.isGranted) {
        this.handlers.onConnection({ state: "parked" });
        await this.wait(PARKED_MS);
        continue;
      }
      const error = await this.read().catch((error: unknown) => error);
      if (this.isClosed || !this.claim.isGranted) {
        continue;
      }
      // Somebody who is in the middle of a game waits for the server to have room again.
      const isInGame = this.heardAt > 0 || this.handlers.isContinued;
      const waitsForRoom = isInGame && reason(error) === "AT_CAPACITY";
      if (!isTemporary(error) && !waitsForRoom) {
        this.handlers.onConnection({ state: "refused", text: errorText(error) });
        return this.close();
      }
      this.handlers.onConnection({ state: "reconnecting" });
      await this.wait(backoffMs(++this.failures, error));
    }
  }

  private wait(ms: number): Promise<void> {
    this.current = new AbortController();
    return sleep(ms, this.current.signal);
  }

  /** Reads one connection to its end. */
  private async read(): Promise<void> {
    const connection = new AbortController();
    this.current = connection;
    const watchForSilence = (): number =>
      window.setTimeout(() => connection.abort(), MAX_SILENCE_MS);
    let watchdog = watchForSilence();
    let isFirst = true;
    try {
      for await (const message of this.handlers.open(connection.signal)) {
        clearTimeout(watchdog);
        watchdog = watchForSilence();
        this.heardAt = Date.now();
        this.failures = 0;
        // Answering each heartbeat also works in a hidden tab, whose timers hardly run.
        const heartbeat = this.handlers.heartbeatOf(message);
        if (heartbeat) {
          game.answerHeartbeat({ feedId: heartbeat.feedId }).catch(() => {});
        } else {
          this.handlers.onMessage(message);
        }
        if (isFirst) {
          isFirst = false;
          this.handlers.onConnection({ state: "open" });
        }
      }
    } finally {
      clearTimeout(watchdog);
      connection.abort();
    }
  }
}
