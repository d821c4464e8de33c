/** The keys that play the board. They are those of the terminal client. */

import { type Cell, isOpen } from "../room/view";
import type { BoardState } from "./state";

const JUMP_CELLS = 5;
const ZOOM_STEP = 1.25;

const DIRECTIONS: [keys: string[], dx: number, dy: number][] = [
  [["arrowleft", "h", "a"], -1, 0],
  [["arrowdown", "j", "s"], 0, 1],
  [["arrowup", "k", "w"], 0, -1],
  [["arrowright", "l", "d"], 1, 0],
];

/** Returns whether the key is one of the board's. */
export function playKey(board: BoardState, event: KeyboardEvent): boolean {
  const { camera, cursor } = board;
  const key = event.key.toLowerCase();
  const direction = DIRECTIONS.find(([keys]) => keys.includes(key));
  if (direction) {
    const steps = event.shiftKey ? JUMP_CELLS : 1;
    const { column, row } = camera.slotOf(cursor);
    const slot = {
      column: Math.min(camera.columns - 1, Math.max(0, column + steps * direction[1])),
      row: Math.min(camera.rows - 1, Math.max(0, row + steps * direction[2])),
    };
    board.goTo(camera.cellIn(slot));
    return true;
  }
  const centre = { x: camera.width / 2, y: camera.height / 2 };
  const actions: Record<string, (() => void) | undefined> = {
    " ": () =>
      board.useTool(cursor, isOpen(board.tile(cursor)), board.tool === "bomb" ? "bomb" : "dig"),
    f: () => board.toggleMark(cursor, "F"),
    e: () => board.toggleMark(cursor, "?"),
    g: () => board.ping(cursor),
    n: () => board.goTo(nextUndecided(board, event.shiftKey ? -1 : 1)),
    "+": () => camera.zoom(ZOOM_STEP, centre),
    "=": () => camera.zoom(ZOOM_STEP, centre),
    "-": () => camera.zoom(1 / ZOOM_STEP, centre),
  };
  const action = actions[key];
  // A held key may go on moving or zooming, but it must not play again.
  if (!event.repeat || !" feg".includes(key)) {
    action?.();
  }
  return action !== undefined;
}

/** The next hidden cell without a flag that touches a number, or else the next hidden one at all. */
function nextUndecided(board: BoardState, step: 1 | -1): Cell {
  const { view } = board.session;
  const total = view?.tiles.length ?? 0;
  let fallback: Cell | undefined;
  for (let distance = 1; view && distance <= total; distance++) {
    const cell = (board.cursor + step * distance + total) % total;
    if (["#", "?"].includes(board.tile(cell))) {
      if (view.neighbours(cell).some((near) => isOpen(view.tile(near)))) {
        return cell;
      }
      fallback ??= cell;
    }
  }
  return fallback ?? board.cursor;
}
