/** How the player's own moves look until the feed shows them. */

import { MoveKind } from "../api/gen/sweepers/v1/game_pb";
import { type Cell, isCovered } from "../board/cells";
import type { RoomView } from "./view";

export interface QueuedMove {
  stage: number;
  kind: MoveKind;
  x: number;
  y: number;
}

const MARKS: Partial<Record<MoveKind, string>> = {
  [MoveKind.FLAG]: "F",
  [MoveKind.QUESTION]: "?",
  [MoveKind.UNFLAG]: "#",
};

export class PendingMoves {
  private readonly marks = new Map<Cell, string>();
  /** The cells that are being opened. */
  readonly pressed = new Set<Cell>();

  /**
   * `answered` are the moves that the server has played but the feed has not shown, and `waiting`
   * those that it has not answered. Both are oldest first.
   */
  constructor(
    private readonly view: RoomView,
    answered: readonly QueuedMove[],
    waiting: readonly QueuedMove[],
  ) {
    answered.forEach((move) => this.add(move, false));
    waiting.forEach((move) => this.add(move, true));
  }

  /** The cell's character, with the marks that are on their way. */
  tile(cell: Cell): string {
    const tile = this.view.tile(cell);
    return isCovered(tile) ? (this.marks.get(cell) ?? tile) : tile;
  }

  /** The cells that opening or chording `cell` would try to open. */
  private targets(cell: Cell, isChord: boolean): Cell[] {
    const cells = isChord ? this.view.neighbours(cell) : [cell];
    return cells.filter((target) => ["#", "?"].includes(this.tile(target)));
  }

  private add(move: QueuedMove, isWaiting: boolean): void {
    const cell = this.view.cellAt(move.x, move.y);
    if (cell === undefined || move.stage !== this.view.progress.stage) {
      return;
    }
    const mark = MARKS[move.kind];
    if (mark) {
      this.marks.set(cell, mark);
    } else if (isWaiting) {
      for (const target of this.targets(cell, move.kind === MoveKind.CHORD)) {
        this.pressed.add(target);
      }
    }
  }
}
