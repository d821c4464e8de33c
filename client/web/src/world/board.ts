/** The world as a board, which can be zoomed out until it is a map. */

import { errorText } from "../api/errors";
import { MoveKind } from "../api/gen/sweepers/v1/game_pb";
import { DigKind } from "../api/gen/sweepers/v1/world_pb";
import { world } from "../api/world";
import type { Slot } from "../board/camera";
import type { Cell, Coordinates, Geometry } from "../board/cells";
import { moveResult } from "../board/describe";
import type { Highlight } from "../board/highlights";
import { BoardState, type Look, type Tool } from "../board/state";
import { MAX_WATCHED_SECTORS } from "./lookout";
import { area, REACH, SIDE, sectorOf, type Window, WORLD } from "./sectors";
import type { WorldEvent, WorldSession } from "./session";

/** The size of a cell for playing, and the smallest at which it shows its number. */
export const PLAYING_CELL = 34;
const MIN_SHOWN_CELL = 14;
/** The map button shows about this many sectors, and zooming out stops at this many. */
const SECTORS_ON_THE_MAP = 250;
const MAX_SECTORS_IN_VIEW = 6_000;
const FLIGHT_MS = 450;
/** What a cell of a sector that is locked, or not loaded yet, shows. */
const FOG = "~";

const DIG_KINDS: Partial<Record<MoveKind, DigKind>> = {
  [MoveKind.OPEN]: DigKind.OPEN,
  [MoveKind.FLAG]: DigKind.FLAG,
  [MoveKind.CHORD]: DigKind.CHORD,
};

export class WorldBoard extends BoardState {
  override readonly isDraggable = true;
  override readonly hasQuestionMarks = false;
  /** A hidden cell that the numbers decide, once the player has asked for one. */
  suggestion: Coordinates | undefined;
  /** The cells that have been suggested since the choices last ran out. */
  private suggested = new Set<Cell>();
  private pendingFlags = new Set<Cell>();
  private pendingOpens = new Set<Cell>();
  private flight: number | undefined;

  constructor(
    readonly session: WorldSession,
    start: Coordinates,
    cellSize: number,
  ) {
    super();
    this.camera.columns = WORLD.width;
    this.camera.rows = WORLD.height;
    this.camera.minCellSize = 0.01;
    this.cursor = WORLD.cellAt(start.x, start.y) ?? 0;
    this.camera.moveTo(middleOf(start), cellSize);
    session.subscribe((event) => this.onEvent(event));
  }

  get geometry(): Geometry {
    return WORLD;
  }

  /** The cell in the middle of the view. */
  get place(): Coordinates {
    const { column, row } = this.camera.centre;
    return { x: Math.floor(column) - REACH, y: Math.floor(row) - REACH };
  }

  get sectorsInView(): Window {
    const { first, end } = this.camera.visible();
    const { x, y } = sectorOf({ x: first.column - REACH, y: first.row - REACH });
    const last = sectorOf({ x: end.column - 1 - REACH, y: end.row - 1 - REACH });
    return { x, y, width: last.x - x + 1, height: last.y - y + 1 };
  }

  override get showsCells(): boolean {
    return (
      this.camera.cellSize >= MIN_SHOWN_CELL && area(this.sectorsInView) <= MAX_WATCHED_SECTORS
    );
  }

  override get canMove(): boolean {
    return this.showsCells && this.session.frozenUntil <= performance.now();
  }

  override get pendingCells(): ReadonlySet<Cell> {
    return this.pendingOpens;
  }

  tile(cell: Cell): string {
    const tile = this.session.terrain.tile(WORLD.xy(cell)) ?? FOG;
    return tile === "#" && this.pendingFlags.has(cell) ? "F" : tile;
  }

  override look(cell: Cell): Look | undefined {
    const tile = this.tile(cell);
    return tile === FOG ? undefined : { tile };
  }

  override highlights(): Highlight[] {
    const { suggestion, session } = this;
    const pings = session.nearby.pings.map((at) => ({
      at,
      colour: "--bad",
      radius: 0.4,
      badge: "!",
    }));
    return suggestion
      ? [...pings, { at: suggestion, colour: "--accent", radius: 0.1, badge: "?" }]
      : pings;
  }

  override ping(cell: Cell): void {
    world
      .pointInWorld({ place: WORLD.xy(cell), ping: true })
      .catch((error: unknown) => this.session.notify(errorText(error)));
  }

  override placeName(cell: Cell): string {
    const { x, y } = WORLD.xy(cell);
    return `at ${x}, ${y}`;
  }

  override changed(): void {
    if (this.camera.width > 0) {
      this.session.lookAt(this.sectorsInView);
    }
    super.changed();
  }

  /** Keeps the middle of the view where it is. */
  override resize(width: number, height: number): void {
    const { camera } = this;
    const { centre } = camera;
    camera.width = width;
    camera.height = height;
    camera.minCellSize = this.cellSizeFor(MAX_SECTORS_IN_VIEW);
    camera.moveTo(centre, camera.cellSize);
    this.changed();
  }

  override setPress(cell: Cell | undefined, isChord?: boolean): void {
    if (cell !== undefined) {
      this.land();
    }
    super.setPress(cell, isChord);
  }

  /** On the map, a tap goes to that place. */
  override useTool(cell: Cell, isChord: boolean, tool: Tool): void {
    if (!this.showsCells && tool !== "point") {
      this.flyTo(WORLD.xy(cell));
    } else if (this.tile(cell) === FOG && tool !== "point") {
      const isLocked = this.session.isLocked(sectorOf(WORLD.xy(cell)));
      this.session.notify(
        isLocked
          ? "This sector is locked until one beside it is half open."
          : "This sector is still loading.",
      );
    } else {
      super.useTool(cell, isChord, tool);
    }
  }

  /** Every flag is checked, so there are no question marks, and no flag is ever taken off. */
  protected override play(move: MoveKind, cell: Cell): void {
    const kind = DIG_KINDS[move];
    if (kind !== undefined) {
      this.session.dig({ kind, ...WORLD.xy(cell) });
    }
  }

  /** The cursor follows the view, so that a key does not jump back to where it was before a drag. */
  override get keyboardCursor(): Cell {
    const { x, y } = this.place;
    return this.camera.shows(this.cursor) ? this.cursor : (WORLD.cellAt(x, y) ?? this.cursor);
  }

  override goToNext(): void {
    this.findWork().catch((error: unknown) => this.session.notify(errorText(error)));
  }

  /** Shows a cell that the numbers decide. Asking again shows another. */
  private async findWork(): Promise<void> {
    const { cells } = await world.findWork({ near: WORLD.xy(this.keyboardCursor) });
    const choices = cells.flatMap(({ x, y }) => WORLD.cellAt(x, y) ?? []);
    if (
      choices.every((cell) => this.suggested.has(cell)) ||
      this.suggested.size > 2 * choices.length
    ) {
      this.suggested = new Set([this.cursor]);
    }
    const cell = choices.find((it) => !this.suggested.has(it)) ?? choices[0];
    if (cell === undefined) {
      this.session.notify("Somebody else has just finished the work nearby. Try again.");
    } else {
      this.suggested.add(cell);
      this.suggestion = WORLD.xy(cell);
      if (this.showsCells && this.camera.shows(cell)) {
        this.goTo(cell);
      } else {
        this.flyTo(this.suggestion);
      }
    }
  }

  /** Tells the others where the player looks, and lets their marks fade. Call it several times a second. */
  tick(): void {
    if (this.showsCells) {
      this.session.nearby.lookAt(WORLD.xy(this.keyboardCursor));
    }
    this.changed();
  }

  toggleMap(): void {
    this.flyTo(this.place, this.showsCells ? this.cellSizeFor(SECTORS_ON_THE_MAP) : PLAYING_CELL);
  }

  /** Moves and zooms smoothly. By default it ends close enough to play. */
  flyTo(
    place: Coordinates,
    cellSize = this.showsCells ? this.camera.cellSize : PLAYING_CELL,
  ): void {
    const { camera } = this;
    const from = { ...camera.centre, size: camera.cellSize };
    const to = middleOf(place);
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : FLIGHT_MS;
    const startedAt = performance.now();
    const frame = (): void => {
      const time = Math.min(1, (performance.now() - startedAt + 1) / (duration + 1));
      const eased = time * time * (3 - 2 * time);
      const size = from.size * (cellSize / from.size) ** eased;
      // The target moves evenly across the screen, however much the zoom changes.
      const left = ((1 - eased) * from.size) / size;
      const column = to.column + (from.column - to.column) * left;
      const row = to.row + (from.row - to.row) * left;
      camera.moveTo({ column, row }, size);
      this.flight = time < 1 ? requestAnimationFrame(frame) : undefined;
      this.changed();
    };
    this.land();
    this.cursor = WORLD.cellAt(place.x, place.y) ?? this.cursor;
    frame();
  }

  /** Ends a flight where it is. */
  land(): void {
    cancelAnimationFrame(this.flight ?? 0);
    this.flight = undefined;
  }

  /** The size of a cell at which the view holds this many sectors. */
  private cellSizeFor(sectors: number): number {
    return Math.sqrt(Math.max(1, this.camera.width * this.camera.height) / sectors) / SIDE;
  }

  private onEvent({ uncovered = [], mistake }: WorldEvent): void {
    const wasPending = new Set([...this.pendingOpens, ...this.pendingFlags]);
    const own = uncovered
      .flatMap(({ x, y }) => WORLD.cellAt(x, y) ?? [])
      .filter((cell) => wasPending.has(cell));
    this.updatePending();
    if (own.length > 0) {
      this.effects.flood(WORLD, own, own[0] ?? this.cursor, "--good");
      this.speech = { text: moveResult(own.map((cell) => this.tile(cell))) };
    }
    if (mistake) {
      this.effects.burst(WORLD, WORLD.cellAt(mistake.x, mistake.y) ?? this.cursor);
    }
    const suggested = this.suggestion && this.session.terrain.tile(this.suggestion);
    if (suggested !== undefined && suggested !== "#") {
      this.suggestion = undefined;
    }
    this.changed();
  }

  private updatePending(): void {
    this.pendingFlags = new Set();
    this.pendingOpens = new Set();
    for (const { kind, x, y } of this.session.pendingMoves) {
      const cell = WORLD.cellAt(x, y) ?? 0;
      const pending = kind === DigKind.FLAG ? this.pendingFlags : this.pendingOpens;
      this.targets(cell, kind === DigKind.CHORD).forEach((target) => pending.add(target));
    }
  }
}

function middleOf({ x, y }: Coordinates): Slot {
  return { column: x + REACH + 0.5, row: y + REACH + 0.5 };
}
