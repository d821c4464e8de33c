/** All boards of a race's replay side by side. Each racer's view is a replay of its own. */

import type { JSX } from "preact";

import type { ReplaySummary } from "../../api/gen/sweepers/v1/game_pb";
import { BoardWall } from "../../board/BoardWall";
import { loadReplay } from "../../replay/load";
import { Playback } from "../../replay/playback";
import { smallBoard } from "../../room/look";
import type { RoomView } from "../../room/view";
import { useLoad } from "../../ui/hooks";
import { WhenLoaded } from "../../ui/Page";

/** The wall has the best racers, as many as have this many cells together. */
const MAX_CELLS = 100_000;

async function loadRacers({
  id,
  members,
  settings,
}: ReplaySummary): Promise<Map<number, Playback>> {
  const cells = (settings?.width ?? 1) * (settings?.height ?? 1);
  const racers = new Map<number, Playback>();
  for (const { playerId } of members.slice(0, Math.max(2, MAX_CELLS / cells))) {
    racers.set(playerId, new Playback((await loadReplay(id, playerId)).frames));
  }
  return racers;
}

export function RaceWall({
  summary,
  view,
  atMs,
}: {
  summary: ReplaySummary;
  view: RoomView;
  atMs: number;
}): JSX.Element {
  return (
    <WhenLoaded loaded={useLoad(() => loadRacers(summary))}>
      {(racers) => {
        const boards = [...racers].flatMap(([id, playback]) => {
          playback.seek(atMs);
          return smallBoard(view, id, playback.view.tiles) ?? [];
        });
        return <BoardWall boards={boards} size={view} />;
      }}
    </WhenLoaded>
  );
}
