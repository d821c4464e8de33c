/** Finds the positions that the player has missed in their games, for the drills. */

import { game } from "../api/client";
import { coach } from "../api/coach";
import { isTemporary } from "../api/errors";
import { saved } from "../storage";
import { collectMissed, storedProgress } from "./trainer";

const GAMES_SCANNED = 10;

/** Looks through the player's latest games. One that cannot be fetched now waits for the next time. */
export async function scanLatestGames(): Promise<void> {
  const { token } = saved();
  const { replays } = await game.listReplays({ limit: GAMES_SCANNED });
  const unscanned = replays.filter(({ id }) => !storedProgress.read().scanned.includes(id));
  for (const { id } of unscanned.toReversed()) {
    const moves = await coach.getReview({ replayId: id }).then(
      (review) => review.moves,
      (error: unknown) => (isTemporary(error) ? undefined : []),
    );
    // The player may have been erased meanwhile.
    if (moves && saved().token === token) {
      const positions = moves.flatMap((move) => move.missed ?? []);
      storedProgress.update((progress) => collectMissed(progress, id, positions));
    }
  }
}
