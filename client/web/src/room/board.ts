/** The board of a live room. */

import { game } from "../api/client";
import { Mode, MoveKind, Phase } from "../api/gen/sweepers/v1/game_pb";
import { type Cell, isCovered, isOpen } from "../board/cells";
import { moveResult } from "../board/describe";
import type { Highlight } from "../board/highlights";
import { playerColour } from "../board/sprites";
import { BoardState, type Look } from "../board/state";
import { initial } from "../words";
import { Coach } from "./coach";
import { cellLook, flashUncovered } from "./look";
import type { RoomSession, SessionEvent } from "./session";
import { hasWon } from "./status";
import type { RoomView } from "./view";

/** Partners are told of the cursor at most this often. */
const POINT_INTERVAL_MS = 150;
const BOMB_RADIUS = 2;

/** What the tutorial adds to a game. */
export interface Guide {
  text: (view: RoomView) => string;
  highlights: (view: RoomView) => Highlight[];
  /** Where a win leads. */
  next: { label: string; run: () => Promise<void> };
}

export class RoomBoard extends BoardState {
  readonly coach: Coach;
  private hadWon: boolean;
  private hasFoundStart = false;
  private pointTimer: number | undefined;

  constructor(
    readonly session: RoomSession,
    private view: RoomView,
    readonly guide?: Guide,
  ) {
    super();
    this.coach = new Coach(session, () => this.changed());
    this.hadWon = hasWon(view);
    this.onEvent({ kind: "stage" });
    session.subscribe((event) => this.onEvent(event));
  }

  get geometry(): RoomView {
    return this.view;
  }

  private onEvent(event: SessionEvent): void {
    this.view = this.session.view ?? this.view;
    const { view } = this;
    if (event.kind === "stage") {
      this.beginStage();
    } else if (event.kind === "uncovered") {
      this.onUncovered(event.cells);
    }
    if (hasWon(view) && !this.hadWon) {
      this.effects.victory(view, this.cursor);
    }
    this.hadWon = hasWon(view);
    // On a large board, the area that is open at the start may be out of view.
    if (!this.hasFoundStart && view.takesMoves) {
      this.hasFoundStart = true;
      const start = view.tiles.findIndex(isOpen);
      if (start !== -1) {
        this.goTo(start);
      }
    }
    this.changed();
  }

  private beginStage(): void {
    const { view } = this;
    this.effects.clear();
    this.hasFoundStart = false;
    this.press = undefined;
    this.special = undefined;
    // The first move on a covered board can only be to open a cell.
    this.isFlagging &&= view.phase !== Phase.READY || view.tiles.some(isOpen);
    this.cursor = view.cellAt(view.width >> 1, view.height >> 1) ?? 0;
  }

  private onUncovered(cells: Cell[]): void {
    const { view } = this;
    flashUncovered(this.effects, view, cells, this.cursor);
    const own = cells.filter((cell) => view.openedBy[cell] === view.you);
    if (own.length > 0) {
      this.speech = { text: moveResult(own.map((cell) => view.tile(cell))) };
    }
  }

  tile(cell: Cell): string {
    return this.session.pending?.tile(cell) ?? "#";
  }

  override look(cell: Cell): Look {
    const look = cellLook(this.view, cell, this.tile(cell));
    look.percent = this.coach.percent(cell);
    return look;
  }

  override get canMove(): boolean {
    return this.view.canMove(performance.now());
  }

  override get pendingCells(): ReadonlySet<Cell> {
    return this.session.pending?.pressed ?? new Set();
  }

  override highlights(): Highlight[] {
    const { view } = this;
    const highlights = [...this.coach.highlights, ...(this.guide?.highlights(view) ?? [])];
    if (this.tool === "bomb") {
      const at = view.xy(this.press?.cell ?? this.cursor);
      highlights.push({ at, colour: "--bad", radius: BOMB_RADIUS, isDashed: true });
    }
    for (const [id, { cell, isPing }] of this.session.pointers) {
      const player = view.players.get(id);
      if (player && !player.away && view.takesMoves && (isPing || id !== view.you)) {
        const frame = { at: view.xy(cell), colour: playerColour(id) };
        highlights.push({ ...frame, badge: isPing ? "!" : initial(player.name) });
        if (isPing) {
          highlights.push({ ...frame, radius: 0.35 });
        }
      }
    }
    return highlights;
  }

  /** In Flags, a flag does not protect its cell, since the mines are what one looks for. */
  protected override canOpen(cell: Cell): boolean {
    return this.view.settings.mode === Mode.FLAGS
      ? isCovered(this.tile(cell))
      : super.canOpen(cell);
  }

  protected override play(kind: MoveKind, cell: Cell): void {
    this.session.play(kind, cell);
  }

  get hasPartners(): boolean {
    const { view } = this;
    return view.settings.mode === Mode.COOP && view.me !== undefined && view.players.size > 1;
  }

  override ping(cell: Cell): void {
    if (this.hasPartners) {
      const cursor = { ...this.view.xy(cell), ping: true };
      this.session.showPointer({ ...cursor, playerId: this.view.you });
      this.session.request(({ room }) => game.point({ room, ...cursor }));
    }
  }

  /** Moves the cursor, and tells any partners. */
  override pointAt(cell: Cell): void {
    if (cell !== this.cursor && this.hasPartners) {
      this.pointTimer ??= window.setTimeout(() => {
        this.pointTimer = undefined;
        game.point({ room: this.session.room, ...this.view.xy(this.cursor) }).catch(() => {});
      }, POINT_INTERVAL_MS);
    }
    super.pointAt(cell);
  }

  async askForHint(): Promise<void> {
    const cell = await this.coach.askForHint(this.cursor);
    if (cell !== undefined) {
      this.goTo(cell);
    }
  }
}
