/** Paints the cells in view, and whatever is highlighted among them, on a canvas. */

import { Mode, Phase } from "../api/gen/sweepers/v1/game_pb";
import { type Cell, isCovered, isOpen, type RoomView } from "../room/view";
import type { Slot } from "./camera";
import { Effects } from "./effects";
import { type CellLook, playerColour, Sprites } from "./sprites";
import type { BoardState } from "./state";

const BOMB_RADIUS = 2;
const FLASH_OPACITY = 0.55;
const PROOF_COLOURS = { number: "--accent", safe: "--good", mine: "--bad" };

export class Painter {
  readonly sprites = new Sprites();
  readonly effects = new Effects();
  /** Device pixels for each CSS pixel. */
  private ratio = 1;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly board: BoardState,
  ) {}

  /** Returns whether the picture will go on changing by itself. */
  paint(view: RoomView, now: number): boolean {
    const { context, board } = this;
    const { canvas } = context;
    this.ratio = devicePixelRatio;
    const width = Math.round(board.camera.width * this.ratio);
    const height = Math.round(board.camera.height * this.ratio);
    if (canvas.width !== width || canvas.height !== height) {
      canvas.width = width;
      canvas.height = height;
    }
    context.clearRect(0, 0, width, height);
    const isFlashing = this.effects.isRunning(now);
    this.paintCells(view, isFlashing ? now : undefined);
    this.paintHighlights(view);
    const isPinging = this.paintPointers(view, now);
    this.paintScrollbars();
    return isFlashing || isPinging;
  }

  /** A slot's corner and side in whole device pixels, so that every edge is sharp. */
  private box(slot: Slot): { x: number; y: number; size: number } {
    const { x, y } = this.board.camera.corner(slot);
    const size = Math.max(1, Math.round(this.board.camera.cellSize * this.ratio));
    return { x: Math.round(x * this.ratio), y: Math.round(y * this.ratio), size };
  }

  private pressedCells(): Set<Cell> {
    const { press, session, tool } = this.board;
    const previews = press && (press.isChord || tool === "dig");
    const held = previews ? (session.pending?.targets(press.cell, press.isChord) ?? []) : [];
    return new Set([...(session.pending?.pressed ?? []), ...held]);
  }

  /** `now` is given while effects are running. */
  private paintCells(view: RoomView, now: number | undefined): void {
    const { context, board } = this;
    const { first, end } = board.camera.visible();
    const pressed = this.pressedCells();
    for (let row = first.row; row < end.row; row++) {
      for (let column = first.column; column < end.column; column++) {
        const cell = board.camera.cellIn({ column, row });
        const { x, y, size } = this.box({ column, row });
        const look = this.look(view, cell, (column + row) % 2 === 1, pressed.has(cell));
        context.drawImage(this.sprites.get(look, size), x, y);
        const flash = now === undefined ? undefined : this.effects.flash(view, cell, now);
        if (flash) {
          context.globalAlpha = FLASH_OPACITY * flash.strength;
          context.fillStyle = this.sprites.colour(flash.colour);
          context.fillRect(x, y, size, size);
          context.globalAlpha = 1;
        }
      }
    }
  }

  private look(view: RoomView, cell: Cell, isOdd: boolean, isPressed: boolean): CellLook {
    const { mode, maxPlayers } = view.settings;
    let tile = this.board.tile(cell);
    let owner = 0;
    if (isPressed && isCovered(tile)) {
      tile = " ";
    } else if (tile === "*" && view.phase === Phase.CLEARED && view.progress.safeLeft === 0) {
      tile = mode === Mode.RACE || mode === Mode.FLAGS ? tile : "F";
    } else if (tile === "A" || tile === "B") {
      owner = [...view.players.values()].find((seat) => seat.side === tile)?.id ?? 0;
    } else if (isOpen(tile) && maxPlayers > 1 && (mode === Mode.VERSUS || mode === Mode.COOP)) {
      owner = view.openedBy[cell] ?? 0;
    }
    const isOwn = isOpen(tile) && owner !== 0 && owner === view.you;
    return {
      tile,
      isOdd,
      owner,
      isOwn,
      percent: tile === " " ? undefined : this.board.coach.percent(cell),
    };
  }

  /** Draws a frame around a cell, or around the square of cells within `radius` of it. */
  private outline(cell: Cell, colour: string, { radius = 0, isDashed = false } = {}): void {
    const { context } = this;
    const { x, y, size } = this.box(this.board.camera.slotOf(cell));
    const width = Math.max(2 * this.ratio, size / 12);
    const inset = width / 2 - radius * size;
    context.lineWidth = width;
    context.strokeStyle = this.sprites.colour(colour);
    context.setLineDash(isDashed ? [size / 6, size / 8] : []);
    context.beginPath();
    context.roundRect(x + inset, y + inset, size - 2 * inset, size - 2 * inset, size / 8);
    context.stroke();
  }

  /** Writes a short text in a cell's top right corner, which its number leaves free. */
  private badge(cell: Cell, text: string, colour: string): void {
    const { context } = this;
    const { x, y, size } = this.box(this.board.camera.slotOf(cell));
    const radius = Math.max(6 * this.ratio, size / 5);
    const centre = { x: x + size - radius / 2, y: y + radius / 2 };
    context.fillStyle = this.sprites.colour(colour);
    context.beginPath();
    context.arc(centre.x, centre.y, radius, 0, 2 * Math.PI);
    context.fill();
    context.fillStyle = this.sprites.colour("--background");
    context.font = `700 ${1.4 * radius}px system-ui, sans-serif`;
    context.textAlign = "center";
    context.fillText(text, centre.x, centre.y + radius / 2);
  }

  private paintHighlights(view: RoomView): void {
    const { coach, cursor, press, showsCursor, tool } = this.board;
    for (const [cell, mark] of coach.marks) {
      this.outline(cell, PROOF_COLOURS[mark], { isDashed: mark === "mine" });
    }
    if (coach.hint) {
      this.outline(coach.hint.cell, "--good");
      this.badge(coach.hint.cell, coach.hint.risk === 0 ? "✓" : "?", "--good");
    }
    if (tool === "bomb") {
      this.outline(press?.cell ?? cursor, "--bad", { radius: BOMB_RADIUS, isDashed: true });
    }
    if (showsCursor && view.phase !== Phase.WAITING) {
      this.outline(cursor, "--text");
    }
  }

  /** Returns whether a ping is showing. */
  private paintPointers(view: RoomView, now: number): boolean {
    let isPinging = false;
    for (const [id, { cell, pingUntil }] of this.board.session.pointers) {
      const player = view.players.get(id);
      const isPing = pingUntil > now;
      if (player && !player.away && view.takesMoves && (isPing || id !== view.you)) {
        this.outline(cell, playerColour(id));
        if (isPing) {
          this.outline(cell, playerColour(id), { radius: 0.35 });
        }
        this.badge(cell, isPing ? "!" : ([...player.name][0] ?? ""), playerColour(id));
        isPinging ||= isPing;
      }
    }
    return isPinging;
  }

  /** Shows that there is more of the board than is in view, and where. */
  private paintScrollbars(): void {
    const { context, ratio } = this;
    const { origin, cellSize, columns, rows, width, height } = this.board.camera;
    const thumb = (start: number, length: number, view: number): [number, number] | undefined =>
      length > view
        ? [(-start / length) * view * ratio, Math.max(16, (view * view) / length) * ratio]
        : undefined;
    const across = thumb(origin.x, columns * cellSize, width);
    const down = thumb(origin.y, rows * cellSize, height);
    const thickness = 4 * ratio;
    context.fillStyle = this.sprites.colour("--accent");
    if (across) {
      context.fillRect(across[0], context.canvas.height - thickness, across[1], thickness);
    }
    if (down) {
      context.fillRect(context.canvas.width - thickness, down[0], thickness, down[1]);
    }
  }
}
