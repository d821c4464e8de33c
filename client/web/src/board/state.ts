/**
 * What the player is doing on a board, and the moves that follow from it. It draws nothing.
 *
 * A room, the world, a replay and a diagram each extend it with where their cells come from, and
 * with where their moves go.
 */

import { MoveKind } from "../api/gen/sweepers/v1/game_pb";
import { Emitter } from "../emitter";
import { Camera } from "./camera";
import { type Cell, type Geometry, isCovered, isOpen } from "./cells";
import { Effects } from "./effects";
import type { Highlight } from "./highlights";

/** What a tap or a click on a hidden cell does. */
export type Tool = "dig" | "flag" | "bomb" | "point";

/** What a cell shows. */
export interface Look {
  /** A character as in `CellRun`, or a space for a cell that is pressed. */
  tile: string;
  /** The name of the CSS variable for the colour of the player whose cell it is. */
  tint?: string;
  /** Marks the viewer's own cells without relying on colour. */
  isOwn?: boolean;
  /** The chance of a mine. */
  percent?: number;
}

export abstract class BoardState extends Emitter {
  readonly camera = new Camera();
  readonly effects = new Effects();
  /** A board that is only looked at leaves the keys to its screen, unless a cell has the focus. */
  readonly isPlayable: boolean = true;
  /** Whether a drag with the mouse moves the board. Otherwise the press follows the pointer. */
  readonly isDraggable: boolean = false;
  readonly hasQuestionMarks: boolean = true;
  /** The position of the switch between digging and flagging. */
  isFlagging = false;
  /** A tool that is used once. It leaves the switch as it is. */
  protected special: "bomb" | "point" | undefined;
  cursor: Cell = 0;
  /** The cursor is only drawn for somebody who uses the keyboard. */
  showsCursor = false;
  /** The cell under a finger or a held button, and whether letting go would chord it. */
  press: { cell: Cell; isChord: boolean } | undefined;
  /** The latest thing for a screen reader to say. */
  speech: { text: string } | undefined;

  abstract get geometry(): Geometry;

  abstract tile(cell: Cell): string;

  /** Nothing is drawn for a cell that has no look. */
  look(cell: Cell): Look | undefined {
    return { tile: this.tile(cell) };
  }

  /** False while the board is seen from too far away for single cells. */
  get showsCells(): boolean {
    return true;
  }

  get canMove(): boolean {
    return this.isPlayable;
  }

  /** The cells that are being opened. */
  get pendingCells(): ReadonlySet<Cell> {
    return new Set();
  }

  highlights(): Highlight[] {
    return [];
  }

  /** Where a cell is, for a screen reader. Rows and columns count from 1, as they are shown. */
  placeName(cell: Cell): string {
    const { column, row } = this.camera.slotOf(cell);
    return `row ${row + 1}, column ${column + 1}`;
  }

  /** Makes a move. */
  protected play?(kind: MoveKind, cell: Cell): void;

  /** Asks the other players to look at a cell. */
  ping?(cell: Cell): void;

  changed(): void {
    this.emit();
  }

  /** Fits the board into a view of this size. */
  resize(width: number, height: number): void {
    this.camera.fit(this.geometry, width, height);
    this.camera.reveal(this.camera.slotOf(this.cursor));
  }

  get tool(): Tool {
    return this.special ?? (this.isFlagging ? "flag" : "dig");
  }

  /** Selects `tool`, or puts it away if it is selected already. */
  toggleTool(tool: Exclude<Tool, "dig">): void {
    if (tool === "flag") {
      this.isFlagging = !this.isFlagging;
    }
    this.special = tool === "flag" || tool === this.special ? undefined : tool;
    this.changed();
  }

  /**
   * Starts or moves a press. Whether it chords is decided now, so that a cell which somebody else opens
   * under it is not chorded by surprise.
   */
  setPress(cell: Cell | undefined, isChord = cell !== undefined && isOpen(this.tile(cell))): void {
    const isAllowed = this.canMove || this.tool === "point" || !this.showsCells;
    this.press = cell !== undefined && isAllowed ? { cell, isChord } : undefined;
    this.changed();
  }

  /** Ends a press with a tap or a click. */
  finishPress(): void {
    const { press } = this;
    this.press = undefined;
    if (press) {
      this.useTool(press.cell, press.isChord, this.tool);
    }
    this.changed();
  }

  useTool(cell: Cell, isChord: boolean, tool: Tool): void {
    if (tool === "point") {
      this.special = undefined;
      this.ping?.(cell);
    } else if (tool === "bomb") {
      this.special = undefined;
      this.move(MoveKind.BOMB, cell);
    } else if (isChord) {
      if (isOpen(this.tile(cell)) && this.tile(cell) !== "0") {
        this.move(MoveKind.CHORD, cell);
      }
    } else if (tool === "flag") {
      this.toggleMark(cell, "F");
    } else if (this.canOpen(cell)) {
      this.move(MoveKind.OPEN, cell);
    }
  }

  /** A flag protects its cell. */
  protected canOpen(cell: Cell): boolean {
    return ["#", "?"].includes(this.tile(cell));
  }

  /** The cells that opening or chording `cell` would try to open. */
  targets(cell: Cell, isChord: boolean): Cell[] {
    const cells = isChord ? this.geometry.neighbours(cell) : [cell];
    return cells.filter((target) => ["#", "?"].includes(this.tile(target)));
  }

  toggleMark(cell: Cell, mark: "F" | "?"): void {
    const tile = this.tile(cell);
    if (isCovered(tile) && !this.pendingCells.has(cell)) {
      const set = mark === "F" ? MoveKind.FLAG : MoveKind.QUESTION;
      this.move(tile === mark ? MoveKind.UNFLAG : set, cell);
    }
  }

  private move(kind: MoveKind, cell: Cell): void {
    if (this.canMove) {
      this.play?.(kind, cell);
    }
  }

  /** The cell that the next key acts on. */
  get keyboardCursor(): Cell {
    return this.cursor;
  }

  /** Moves the cursor. */
  pointAt(cell: Cell): void {
    this.cursor = cell;
  }

  /** Moves the cursor, and brings it into view. */
  goTo(cell: Cell): void {
    this.pointAt(cell);
    this.camera.reveal(this.camera.slotOf(cell));
    this.changed();
  }

  /** Goes to the next hidden cell that touches a number, or else to the next hidden one at all. */
  goToNext(step: 1 | -1): void {
    const { geometry } = this;
    const total = geometry.width * geometry.height;
    let fallback: Cell | undefined;
    for (let distance = 1; distance <= total; distance++) {
      const cell = (this.cursor + step * distance + total) % total;
      if (["#", "?"].includes(this.tile(cell))) {
        if (geometry.neighbours(cell).some((near) => isOpen(this.tile(near)))) {
          return this.goTo(cell);
        }
        fallback ??= cell;
      }
    }
    this.goTo(fallback ?? this.cursor);
  }
}
