/** The board in words, for screen readers. */

import { count } from "../words";
import { type Cell, isOpen } from "./cells";
import type { BoardState } from "./state";

const TILE_NAMES: Record<string, string | undefined> = {
  "#": "hidden",
  "~": "locked",
  "0": "empty",
  F: "flag",
  "?": "question mark",
  X: "exploded mine",
  "*": "mine",
  "!": "wrong flag",
  A: "mine found by side A",
  B: "mine found by side B",
};

/** The neighbours of a cell, clockwise from the top. */
const AROUND: [name: string, dx: number, dy: number][] = [
  ["above", 0, -1],
  ["above right", 1, -1],
  ["right", 1, 0],
  ["below right", 1, 1],
  ["below", 0, 1],
  ["below left", -1, 1],
  ["left", -1, 0],
  ["above left", -1, -1],
];

function tileName(tile: string): string {
  return TILE_NAMES[tile] ?? tile;
}

/** Such as "3, row 2, column 5". */
export function cellLabel(board: BoardState, cell: Cell): string {
  const percent = board.look(cell)?.percent;
  const risk = percent === undefined ? "" : `, ${percent}% chance of a mine`;
  return `${tileName(board.tile(cell))}${risk}, ${board.placeName(cell)}`;
}

export function surroundings(board: BoardState): string {
  const { camera } = board;
  const here = camera.slotOf(board.cursor);
  const parts = AROUND.flatMap(([name, dx, dy]) => {
    const slot = { column: here.column + dx, row: here.row + dy };
    const isOnBoard =
      slot.column >= 0 && slot.row >= 0 && slot.column < camera.columns && slot.row < camera.rows;
    return isOnBoard ? [`${name} ${tileName(board.tile(camera.cellIn(slot)))}`] : [];
  });
  return `${cellLabel(board, board.cursor)}. Around it: ${parts.join(", ")}.`;
}

/** What a move has uncovered. */
export function moveResult(tiles: string[]): string {
  const [first = "#"] = tiles;
  if (tiles.length > 1) {
    return `Opened ${count(tiles.length, "cell")}.`;
  }
  return isOpen(first) ? `Opened: ${tileName(first)}.` : `${tileName(first)}.`;
}
