/** A board that shows whatever position it is given, as in a review or a drill. */

import type { MoveKind } from "../api/gen/sweepers/v1/game_pb";
import { type Cell, type Coordinates, Geometry } from "./cells";
import type { Highlight } from "./highlights";
import { BoardState } from "./state";

export interface Picture {
  width: number;
  /** Each cell's character, row by row. */
  tiles: string[];
  highlights: Highlight[];
  /** A cell to bring into view. */
  focus?: Coordinates;
}

export class Diagram extends BoardState {
  override readonly isPlayable: boolean;
  /** A diagram has no question marks, so their key is left to its screen. */
  override readonly hasQuestionMarks = false;
  private picture: Picture = { width: 1, tiles: ["#"], highlights: [] };
  private size = new Geometry(1, 1);

  /** With `onChoose`, the player can choose a cell by opening or flagging it. */
  constructor(private readonly onChoose?: (at: Coordinates, kind: MoveKind) => void) {
    super();
    this.isPlayable = onChoose !== undefined;
  }

  get geometry(): Geometry {
    return this.size;
  }

  show(picture: Picture): void {
    this.picture = picture;
    this.size = new Geometry(picture.width, picture.tiles.length / picture.width);
    const focus = picture.focus && this.size.cellAt(picture.focus.x, picture.focus.y);
    this.goTo(focus ?? Math.min(this.cursor, picture.tiles.length - 1));
  }

  tile(cell: Cell): string {
    return this.picture.tiles[cell] ?? "#";
  }

  override highlights(): Highlight[] {
    return this.picture.highlights;
  }

  protected override play(kind: MoveKind, cell: Cell): void {
    this.onChoose?.(this.size.xy(cell), kind);
  }
}
