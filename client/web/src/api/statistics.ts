/** Fetches the player's statistics. */

import { players } from "./client";
import type { Settings } from "./gen/sweepers/v1/game_pb";
import type { GetStatisticsResponse } from "./gen/sweepers/v1/player_pb";
import { retry } from "./retry";

/** A server counts a second's worth of new games in each call. */
const MAX_COUNTING_CALLS = 60;

/** Asks until the server has counted every game. If it gives up, `moreToCount` is still set. */
export async function loadStatistics(board?: Settings): Promise<GetStatisticsResponse> {
  for (let calls = 1; ; calls++) {
    const statistics = await retry(() => players.getStatistics({ board }));
    if (!statistics.moreToCount || calls === MAX_COUNTING_CALLS) {
      return statistics;
    }
  }
}
