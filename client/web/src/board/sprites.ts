/** Draws each kind of cell once, at the screen's own resolution, and keeps the picture. */

import { isCovered, isOpen } from "./cells";
import type { Look } from "./state";

/** Pinching makes pictures of ever new sizes, so the cache starts again past this many. */
const MAX_SPRITES = 600;
const PLAYER_COLOURS = 12;

/** The name of the CSS variable for a player's colour. */
export function playerColour(id: number): string {
  return `--player-${((id - 1) % PLAYER_COLOURS) + 1}`;
}

export class Sprites {
  private readonly pictures = new Map<string, HTMLCanvasElement>();
  private readonly colours = new Map<string, string>();

  /** Call this when the theme has changed. */
  clear(): void {
    this.pictures.clear();
    this.colours.clear();
  }

  /** The value of a CSS variable, such as `--good`. */
  colour(name: string): string {
    let value = this.colours.get(name);
    if (value === undefined) {
      value = getComputedStyle(document.documentElement).getPropertyValue(name);
      this.colours.set(name, value);
    }
    return value;
  }

  /** The picture of a cell of `size` device pixels. `isOdd` picks its shade in the chequered pattern. */
  get(look: Look, isOdd: boolean, size: number): HTMLCanvasElement {
    const key = `${size} ${look.tile}${+isOdd}${look.isOwn ? 1 : 0}${look.tint ?? ""} ${look.percent ?? ""}`;
    let picture = this.pictures.get(key);
    if (!picture) {
      if (this.pictures.size >= MAX_SPRITES) {
        this.pictures.clear();
      }
      picture = document.createElement("canvas");
      picture.width = size;
      picture.height = size;
      const context = picture.getContext("2d");
      if (context) {
        this.drawSurface(context, look, isOdd, size);
        // The symbols are drawn in a square of 100 by 100.
        context.scale(size / 100, size / 100);
        this.drawSymbol(context, look);
      }
      this.pictures.set(key, picture);
    }
    return picture;
  }

  private drawSurface(
    context: CanvasRenderingContext2D,
    look: Look,
    isOdd: boolean,
    size: number,
  ): void {
    const gap = Math.max(1, Math.round(size / 22));
    const fill = (colour: string, alpha = 1, lift = 0): void => {
      context.globalAlpha = alpha;
      context.fillStyle = this.colour(colour);
      context.beginPath();
      context.roundRect(gap >> 1, gap >> 1, size - gap, size - gap - lift, size / 8);
      context.fill();
      context.globalAlpha = 1;
    };
    const { tile, tint, percent } = look;
    const shade = isOdd ? 2 : 1;
    if (isCovered(tile) || tile === "*" || tile === "!") {
      fill("--hidden-edge");
      fill(
        percent === undefined ? `--hidden-${shade}` : riskColour(percent),
        1,
        Math.round(size / 14),
      );
    } else if (tile === "X") {
      fill("--bad");
    } else if (tile === "A" || tile === "B") {
      fill(tint ?? "--text");
    } else {
      fill(`--open-${shade}`);
      if (tint) {
        fill(tint, 0.15);
      }
    }
  }

  private drawSymbol(context: CanvasRenderingContext2D, look: Look): void {
    const { tile, percent } = look;
    const shape = (path: string, colour: string): void => {
      context.fillStyle = this.colour(colour);
      context.fill(new Path2D(path));
    };
    const text = (content: string, colour: string, height: number): void => {
      context.font = `700 ${height}px system-ui, sans-serif`;
      context.textAlign = "center";
      context.fillStyle = this.colour(colour);
      context.fillText(content, 50, 50 + height * 0.35);
    };
    if (tile === "F" || tile === "!") {
      shape("M32 20h7v56h-7z", "--text");
      shape("M39 20l38 16-38 16z", "--flag");
      if (tile === "!") {
        shape("M20 26l6-6 54 50-6 6zM74 20l6 6-54 50-6-6z", "--bad");
      }
    } else if (tile === "*" || tile === "X") {
      const colour = tile === "X" ? "--background" : "--text";
      shape("M29 49a21 21 0 1 0 42 0a21 21 0 1 0-42 0", colour);
      shape("M47 18h6v62h-6zM19 46h62v6H19z", colour);
      shape("M27 30l4-4 42 42-4 4zM69 26l4 4-42 42-4-4z", colour);
    } else if (percent === 0 || percent === 100) {
      text(percent === 0 ? "✓" : "◆", "--text", 56);
    } else if (percent !== undefined) {
      text(`${percent}%`, "--text", 33);
    } else if (tile === "A" || tile === "B") {
      text(tile, "--background", 58);
    } else if (tile === "?") {
      text(tile, "--text", 58);
    } else if (isOpen(tile) && tile !== "0") {
      text(tile, `--number-${tile}`, 62);
    }
    if (look.isOwn && look.tint) {
      shape("M10 10h16l-16 16z", look.tint);
    }
  }
}

function riskColour(percent: number): string {
  const grade = [1, 20, 50, 100].filter((limit) => percent >= limit).length;
  return `--risk-${grade}`;
}
