/** How a room's cells look, in a game and in its replay. */

import { Mode, Phase } from "../api/gen/sweepers/v1/game_pb";
import type { SmallBoard } from "../board/BoardWall";
import { type Cell, isOpen } from "../board/cells";
import type { Effects } from "../board/effects";
import { playerColour } from "../board/sprites";
import type { Look } from "../board/state";
import { standing } from "./status";
import type { RoomView } from "./view";

/** `tile` is the cell's character, which may have a mark that the feed has not shown yet. */
export function cellLook(view: RoomView, cell: Cell, tile = view.tile(cell)): Look {
  const { mode, maxPlayers } = view.settings;
  const isSharedBoard = mode === Mode.VERSUS || mode === Mode.COOP;
  if (
    tile === "*" &&
    isSharedBoard &&
    view.phase === Phase.CLEARED &&
    view.progress.safeLeft === 0
  ) {
    return { tile: "F" };
  }
  if (tile === "A" || tile === "B") {
    const finder = [...view.players.values()].find((seat) => seat.side === tile);
    return { tile, tint: playerColour(finder?.id ?? 1) };
  }
  const opener = view.openedBy[cell];
  if (opener && isOpen(tile) && isSharedBoard && maxPlayers > 1) {
    return { tile, tint: playerColour(opener), isOwn: opener === view.you };
  }
  return { tile };
}

/** Starts the flash for cells that have just been uncovered. A flood spreads from `origin` if it has that. */
export function flashUncovered(
  effects: Effects,
  view: RoomView,
  cells: Cell[],
  origin: Cell,
): void {
  const mine = cells.find((cell) => view.tile(cell) === "X");
  const start = cells.includes(origin) ? origin : cells[0];
  if (mine !== undefined) {
    effects.burst(view, mine);
  } else if (start !== undefined) {
    effects.flood(view, cells, start, playerColour(view.openedBy[start] || 1));
  }
}

/** A racer's board for a wall of them, unless that player has left. */
export function smallBoard(
  view: RoomView,
  id: number,
  tiles: ArrayLike<string>,
): SmallBoard | undefined {
  const seat = view.players.get(id);
  return (
    seat && { id, name: seat.name, figure: standing(view, seat), colour: playerColour(id), tiles }
  );
}
