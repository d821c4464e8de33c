/** Downloads a replay. */

import { game } from "../api/client";
import { PageError } from "../api/errors";
import type { ReplayFrame, ReplaySummary } from "../api/gen/sweepers/v1/game_pb";
import { retry } from "../api/retry";

/** A browser keeps the frames decoded, at about a kilobyte each. */
const MAX_FRAMES = 200_000;
const TIMEOUT_MS = 120_000;

export interface LoadedReplay {
  summary: ReplaySummary;
  frames: ReplayFrame[];
}

/** `playerId` is whose view to get, as in `GetReplayRequest`. */
export function loadReplay(id: string, playerId: number | undefined): Promise<LoadedReplay> {
  return retry(async () => {
    const download = new AbortController();
    const frames: ReplayFrame[] = [];
    let summary: ReplaySummary | undefined;
    const options = { signal: download.signal, timeoutMs: TIMEOUT_MS };
    for await (const piece of game.getReplay({ id, playerId }, options)) {
      summary ??= piece.summary;
      piece.frames.forEach((frame) => frames.push(frame));
      if (frames.length > MAX_FRAMES) {
        download.abort();
        throw new PageError("This replay is too long for a browser. The terminal client plays it.");
      }
    }
    if (!summary || frames[0]?.event?.event.case !== "snapshot") {
      throw new PageError("This replay is damaged.");
    }
    return { summary, frames };
  });
}
