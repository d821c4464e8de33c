/** Cells, what they show, and where they lie. */

/** A cell's index, row by row. */
export type Cell = number;

export interface Coordinates {
  x: number;
  y: number;
}

/** A tile is a cell's character, as in the API's `CellRun`. */
export function isOpen(tile: string): boolean {
  return tile >= "0" && tile <= "8";
}

/** Whether the cell is hidden, with or without a mark. */
export function isCovered(tile: string): boolean {
  return tile === "#" || tile === "F" || tile === "?";
}

/** Converts between the indices and the coordinates of a rectangle of cells. */
export class Geometry {
  /** `first` is both the x and the y of the top left cell. */
  constructor(
    readonly width: number,
    readonly height: number,
    private readonly first = 0,
  ) {}

  cellAt(x: number, y: number): Cell | undefined {
    const column = x - this.first;
    const row = y - this.first;
    const isOnBoard = column >= 0 && row >= 0 && column < this.width && row < this.height;
    return isOnBoard ? row * this.width + column : undefined;
  }

  xy(cell: Cell): Coordinates {
    return { x: (cell % this.width) + this.first, y: Math.floor(cell / this.width) + this.first };
  }

  neighbours(cell: Cell): Cell[] {
    const { x, y } = this.xy(cell);
    const around = [-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => this.cellAt(x + dx, y + dy)));
    return around.filter((other): other is Cell => other !== undefined && other !== cell);
  }
}
