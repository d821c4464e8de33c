/** The keys that play the board. They are those of the terminal client. */

import { isOpen } from "./cells";
import type { BoardState } from "./state";

const JUMP_CELLS = 5;
/** How far an arrow moves the cursor on a map that shows no cells. */
const FAR_STEP_PIXELS = 24;
const ZOOM_STEP = 1.25;

const DIRECTIONS: [keys: string[], dx: number, dy: number][] = [
  [["arrowleft", "h", "a"], -1, 0],
  [["arrowdown", "j", "s"], 0, 1],
  [["arrowup", "k", "w"], 0, -1],
  [["arrowright", "l", "d"], 1, 0],
];

type Actions = Record<string, (() => void) | undefined>;

/** Returns whether the key is one of the board's. */
export function playKey(board: BoardState, event: KeyboardEvent): boolean {
  const { camera, keyboardCursor: cursor } = board;
  const key = event.key.toLowerCase();
  const direction = DIRECTIONS.find(([keys]) => keys.includes(key));
  if (direction) {
    const stride = board.showsCells ? 1 : Math.round(FAR_STEP_PIXELS / camera.cellSize);
    const steps = event.shiftKey ? JUMP_CELLS * stride : stride;
    const { column, row } = camera.slotOf(cursor);
    const slot = {
      column: Math.min(camera.columns - 1, Math.max(0, column + steps * direction[1])),
      row: Math.min(camera.rows - 1, Math.max(0, row + steps * direction[2])),
    };
    board.goTo(camera.cellIn(slot));
    return true;
  }
  const centre = { x: camera.width / 2, y: camera.height / 2 };
  const moves: Actions = {
    " ": () =>
      board.useTool(cursor, isOpen(board.tile(cursor)), board.tool === "bomb" ? "bomb" : "dig"),
    f: () => board.toggleMark(cursor, "F"),
    e: board.hasQuestionMarks ? () => board.toggleMark(cursor, "?") : undefined,
    g: () => board.ping?.(cursor),
    n: () => board.goToNext(event.shiftKey ? -1 : 1),
  };
  const actions: Actions = {
    ...(board.isPlayable && moves),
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
