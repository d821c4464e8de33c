/** What the player is doing on the board, and the moves that follow from it. It draws nothing. */

import { game } from "../api/client";
import { Mode, MoveKind, Phase } from "../api/gen/sweepers/v1/game_pb";
import { Coach } from "../room/coach";
import type { RoomSession } from "../room/session";
import { type Cell, isCovered, isOpen } from "../room/view";
import { Camera } from "./camera";

/** Partners are told of the cursor at most this often. */
const POINT_INTERVAL_MS = 150;

/** What a tap or a click on a hidden cell does. */
export type Tool = "dig" | "flag" | "bomb" | "point";

export class BoardState {
  readonly camera = new Camera();
  readonly coach: Coach;
  /** The position of the switch between digging and flagging. */
  isFlagging = false;
  /** A tool that is used once. It leaves the switch as it is. */
  private special: "bomb" | "point" | undefined;
  cursor: Cell = 0;
  /** The cursor is only drawn for somebody who uses the keyboard. */
  showsCursor = false;
  /** The cell under a finger or a held button, and whether letting go would chord it. */
  press: { cell: Cell; isChord: boolean } | undefined;
  private readonly listeners = new Set<() => void>();
  private pointTimer: number | undefined;

  constructor(readonly session: RoomSession) {
    this.coach = new Coach(session, () => this.changed());
    this.beginStage();
    session.subscribe((event) => {
      if (event.kind === "stage") {
        this.beginStage();
      }
      this.changed();
    });
  }

  /** Returns a function that ends the subscription. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  changed(): void {
    this.listeners.forEach((listener) => listener());
  }

  private beginStage(): void {
    const { view } = this.session;
    this.press = undefined;
    this.special = undefined;
    // The first move on a covered board can only be to open a cell.
    this.isFlagging &&= view?.phase !== Phase.READY || view.tiles.some(isOpen);
    this.cursor = view?.cellAt(view.width >> 1, view.height >> 1) ?? 0;
  }

  tile(cell: Cell): string {
    return this.session.pending?.tile(cell) ?? "#";
  }

  get canMove(): boolean {
    return this.session.view?.canMove(performance.now()) ?? false;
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
    const isAllowed = this.canMove || this.tool === "point";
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
      this.ping(cell);
    } else if (tool === "bomb") {
      this.special = undefined;
      this.play(MoveKind.BOMB, cell);
    } else if (isChord) {
      if (isOpen(this.tile(cell)) && this.tile(cell) !== "0") {
        this.play(MoveKind.CHORD, cell);
      }
    } else if (tool === "flag") {
      this.toggleMark(cell, "F");
    } else if (this.canOpen(cell)) {
      this.play(MoveKind.OPEN, cell);
    }
  }

  /** A flag protects its cell, except in Flags, where the mines are what one looks for. */
  private canOpen(cell: Cell): boolean {
    const tile = this.tile(cell);
    return isCovered(tile) && (tile !== "F" || this.session.view?.settings.mode === Mode.FLAGS);
  }

  toggleMark(cell: Cell, mark: "F" | "?"): void {
    const tile = this.tile(cell);
    if (isCovered(tile) && !this.session.pending?.pressed.has(cell)) {
      const set = mark === "F" ? MoveKind.FLAG : MoveKind.QUESTION;
      this.play(tile === mark ? MoveKind.UNFLAG : set, cell);
    }
  }

  private play(kind: MoveKind, cell: Cell): void {
    if (this.canMove) {
      this.session.play(kind, cell);
    }
  }

  get hasPartners(): boolean {
    const { view } = this.session;
    return view?.settings.mode === Mode.COOP && view.me !== undefined && view.players.size > 1;
  }

  ping(cell: Cell): void {
    const { view } = this.session;
    if (view && this.hasPartners) {
      const cursor = { ...view.xy(cell), ping: true };
      this.session.showPointer({ ...cursor, playerId: view.you });
      this.session.request(({ room }) => game.point({ room, ...cursor }));
    }
  }

  /** Moves the cursor, and tells any partners. */
  pointAt(cell: Cell): void {
    if (cell !== this.cursor && this.hasPartners) {
      this.pointTimer ??= window.setTimeout(() => {
        this.pointTimer = undefined;
        const { room, view } = this.session;
        game.point({ room, ...view?.xy(this.cursor) }).catch(() => {});
      }, POINT_INTERVAL_MS);
    }
    this.cursor = cell;
  }

  /** Moves the cursor, and brings it into view. */
  goTo(cell: Cell): void {
    this.pointAt(cell);
    this.camera.reveal(this.camera.slotOf(cell));
    this.changed();
  }

  async askForHint(): Promise<void> {
    const cell = await this.coach.askForHint(this.cursor);
    if (cell !== undefined) {
      this.goTo(cell);
    }
  }
}
