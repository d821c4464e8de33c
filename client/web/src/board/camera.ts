/** Which part of the board is in view, and how large. Positions are in CSS pixels. */

import type { Cell } from "./cells";

export interface Point {
  x: number;
  y: number;
}

/** A place on the board as it is shown, which may be turned. */
export interface Slot {
  column: number;
  row: number;
}

const MARGIN = 4;
const MAX_FITTED_CELL = 64;
const MAX_CELL = 96;
/** A board is fitted into the view if its cells can be at least this large. */
const MIN_FITTED_CELL = 11;
/** The size at which a larger board starts, and how far it can be zoomed out. */
const LARGE_BOARD_CELL = 30;
const MIN_LARGE_BOARD_CELL = 16;
/** A board is turned if that makes small cells larger by this factor. */
const GAIN_TO_TURN = 1.2;
const COMFORTABLE_CELL = 32;

export class Camera {
  cellSize = LARGE_BOARD_CELL;
  /** Where the board's top left corner is. */
  origin: Point = { x: 0, y: 0 };
  /** Whether rows and columns are swapped, as for expert on an upright phone. */
  isTurned = false;
  columns = 1;
  rows = 1;
  width = 0;
  height = 0;
  minCellSize = MIN_LARGE_BOARD_CELL;

  /** Shows all of a board in a view of this size, or the middle of one that is too large. */
  fit(board: { width: number; height: number }, width: number, height: number): void {
    const fitted = (columns: number, rows: number): number =>
      Math.min((width - 2 * MARGIN) / columns, (height - 2 * MARGIN) / rows, MAX_FITTED_CELL);
    const upright = fitted(board.width, board.height);
    const turned = fitted(board.height, board.width);
    this.isTurned =
      upright < COMFORTABLE_CELL && turned >= MIN_FITTED_CELL && turned > upright * GAIN_TO_TURN;
    this.columns = this.isTurned ? board.height : board.width;
    this.rows = this.isTurned ? board.width : board.height;
    this.width = width;
    this.height = height;
    const size = Math.floor(this.isTurned ? turned : upright);
    const fits = size >= MIN_FITTED_CELL;
    this.minCellSize = fits ? size : MIN_LARGE_BOARD_CELL;
    this.cellSize = fits ? size : LARGE_BOARD_CELL;
    this.origin = {
      x: (width - this.columns * this.cellSize) / 2,
      y: (height - this.rows * this.cellSize) / 2,
    };
  }

  /** The point in the middle of the view, in columns and rows. */
  get centre(): Slot {
    return {
      column: (this.width / 2 - this.origin.x) / this.cellSize,
      row: (this.height / 2 - this.origin.y) / this.cellSize,
    };
  }

  /** Puts `centre` in the middle of the view, with cells of this size. */
  moveTo(centre: Slot, cellSize: number): void {
    this.cellSize = Math.min(MAX_CELL, Math.max(this.minCellSize, cellSize));
    this.origin = {
      x: this.width / 2 - centre.column * this.cellSize,
      y: this.height / 2 - centre.row * this.cellSize,
    };
  }

  pan(dx: number, dy: number): void {
    this.origin = {
      x: confine(this.origin.x + dx, this.columns * this.cellSize, this.width),
      y: confine(this.origin.y + dy, this.rows * this.cellSize, this.height),
    };
  }

  /** Zooms, and keeps what is at `centre` there. */
  zoom(factor: number, centre: Point): void {
    const size = Math.min(MAX_CELL, Math.max(this.minCellSize, this.cellSize * factor));
    const growth = size / this.cellSize - 1;
    this.cellSize = size;
    this.pan((this.origin.x - centre.x) * growth, (this.origin.y - centre.y) * growth);
  }

  /** Pans as little as is needed to show `slot` and the cells around it. */
  reveal(slot: Slot): void {
    const { x, y } = this.corner(slot);
    const size = this.cellSize;
    const shift = (start: number, length: number): number =>
      Math.max(0, size - start) + Math.min(0, length - start - 2 * size);
    this.pan(shift(x, this.width), shift(y, this.height));
  }

  corner({ column, row }: Slot): Point {
    return { x: this.origin.x + column * this.cellSize, y: this.origin.y + row * this.cellSize };
  }

  slotAt({ x, y }: Point): Slot | undefined {
    const column = Math.floor((x - this.origin.x) / this.cellSize);
    const row = Math.floor((y - this.origin.y) / this.cellSize);
    const isInView = x >= 0 && y >= 0 && x < this.width && y < this.height;
    const isOnBoard = column >= 0 && row >= 0 && column < this.columns && row < this.rows;
    return isInView && isOnBoard ? { column, row } : undefined;
  }

  /** The index of the cell that is shown in `slot`. */
  cellIn({ column, row }: Slot): Cell {
    return this.isTurned ? column * this.rows + row : row * this.columns + column;
  }

  slotOf(cell: Cell): Slot {
    return this.isTurned
      ? { column: Math.floor(cell / this.rows), row: cell % this.rows }
      : { column: cell % this.columns, row: Math.floor(cell / this.columns) };
  }

  /** Whether any part of `cell` is in view. */
  shows(cell: Cell): boolean {
    const { column, row } = this.slotOf(cell);
    const { first, end } = this.visible();
    return column >= first.column && column < end.column && row >= first.row && row < end.row;
  }

  /** The first slot in view, and the one just past the last. */
  visible(): { first: Slot; end: Slot } {
    const { origin, cellSize } = this;
    return {
      first: {
        column: Math.max(0, Math.floor(-origin.x / cellSize)),
        row: Math.max(0, Math.floor(-origin.y / cellSize)),
      },
      end: {
        column: Math.min(this.columns, Math.ceil((this.width - origin.x) / cellSize)),
        row: Math.min(this.rows, Math.ceil((this.height - origin.y) / cellSize)),
      },
    };
  }
}

/** Centres a board that fits along one axis, and keeps any other from leaving the view. */
function confine(start: number, boardLength: number, viewLength: number): number {
  const spare = viewLength - boardLength;
  return spare >= 0 ? spare / 2 : Math.min(MARGIN, Math.max(spare - MARGIN, start));
}
