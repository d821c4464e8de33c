/** Paints the cells in view, and whatever is highlighted among them, on a canvas. */

import type { Camera, Slot } from "./camera";
import { type Cell, isCovered } from "./cells";
import type { Highlight } from "./highlights";
import { Sprites } from "./sprites";
import type { BoardState } from "./state";

const FLASH_OPACITY = 0.55;
/** On a map, the frame around a cell is this large, however small the cell is. */
const MIN_FRAME = 11;

/** What scenery is painted with. Lengths are in CSS pixels. */
export interface Surface {
  context: CanvasRenderingContext2D;
  camera: Camera;
  /** The value of a CSS variable. */
  colour: (name: string) => string;
}

/** Whatever a board shows beside its cells. */
export interface Scenery {
  paintBehind?: (surface: Surface) => void;
  paintInFront?: (surface: Surface) => void;
}

/** A square in whole device pixels, so that every edge is sharp. */
interface Box {
  x: number;
  y: number;
  size: number;
}

export class Painter {
  readonly sprites = new Sprites();
  /** Device pixels for each CSS pixel. */
  private ratio = 1;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly board: BoardState,
    private readonly scenery: Scenery,
  ) {}

  /** Returns whether the picture will go on changing by itself. */
  paint(now: number): boolean {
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
    const isFlashing = board.effects.isRunning(now);
    this.paintScenery("paintBehind");
    if (board.showsCells) {
      this.paintCells(isFlashing ? now : undefined);
    }
    this.paintScenery("paintInFront");
    board.highlights().forEach((highlight) => this.paintHighlight(highlight));
    if (board.showsCursor) {
      this.paintHighlight({ at: board.geometry.xy(board.cursor), colour: "--text" });
    }
    return isFlashing;
  }

  private paintScenery(layer: keyof Scenery): void {
    const { context, board, sprites } = this;
    context.save();
    context.scale(this.ratio, this.ratio);
    this.scenery[layer]?.({
      context,
      camera: board.camera,
      colour: (name) => sprites.colour(name),
    });
    context.restore();
  }

  private box(slot: Slot): Box {
    const { x, y } = this.board.camera.corner(slot);
    const size = Math.max(1, Math.round(this.board.camera.cellSize * this.ratio));
    return { x: Math.round(x * this.ratio), y: Math.round(y * this.ratio), size };
  }

  private pressedCells(): Set<Cell> {
    const { board } = this;
    const { press } = board;
    const previews = press && (press.isChord || board.tool === "dig");
    const held = previews ? board.targets(press.cell, press.isChord) : [];
    return new Set([...board.pendingCells, ...held]);
  }

  /** `now` is given while effects are running. */
  private paintCells(now: number | undefined): void {
    const { context, board } = this;
    const { first, end } = board.camera.visible();
    const pressed = this.pressedCells();
    for (let row = first.row; row < end.row; row++) {
      for (let column = first.column; column < end.column; column++) {
        const cell = board.camera.cellIn({ column, row });
        const look = board.look(cell);
        if (!look) {
          continue;
        }
        const { x, y, size } = this.box({ column, row });
        const shown = pressed.has(cell) && isCovered(look.tile) ? { tile: " " } : look;
        context.drawImage(this.sprites.get(shown, (column + row) % 2 === 1, size), x, y);
        const flash =
          now === undefined ? undefined : board.effects.flash(board.geometry, cell, now);
        if (flash) {
          context.globalAlpha = FLASH_OPACITY * flash.strength;
          context.fillStyle = this.sprites.colour(flash.colour);
          context.fillRect(x, y, size, size);
          context.globalAlpha = 1;
        }
      }
    }
  }

  private paintHighlight({ at, colour, radius = 0, isDashed, badge }: Highlight): void {
    const { context, board } = this;
    const cell = board.geometry.cellAt(at.x, at.y);
    if (cell === undefined) {
      return;
    }
    const box = this.box(board.camera.slotOf(cell));
    const size = Math.max(box.size, MIN_FRAME * this.ratio);
    const x = box.x + (box.size - size) / 2;
    const y = box.y + (box.size - size) / 2;
    const width = Math.max(2 * this.ratio, size / 12);
    const inset = width / 2 - radius * size;
    context.lineWidth = width;
    context.strokeStyle = this.sprites.colour(colour);
    context.setLineDash(isDashed ? [size / 6, size / 8] : []);
    context.beginPath();
    context.roundRect(x + inset, y + inset, size - 2 * inset, size - 2 * inset, size / 8);
    context.stroke();
    context.setLineDash([]);
    if (badge) {
      this.paintBadge({ x, y, size }, badge, colour);
    }
  }

  /** Writes a character in a cell's top right corner, which its number leaves free. */
  private paintBadge({ x, y, size }: Box, text: string, colour: string): void {
    const { context } = this;
    const radius = Math.max(6 * this.ratio, size / 5);
    const centre = { x: x + size - radius * 0.7, y: y + radius * 0.7 };
    context.fillStyle = this.sprites.colour(colour);
    context.beginPath();
    context.arc(centre.x, centre.y, radius, 0, 2 * Math.PI);
    context.fill();
    context.fillStyle = this.sprites.colour("--background");
    context.font = `700 ${1.4 * radius}px system-ui, sans-serif`;
    context.textAlign = "center";
    context.fillText(text, centre.x, centre.y + radius / 2);
  }
}
