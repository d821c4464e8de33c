/** Draws each kind of cell once, at the screen's own resolution, and keeps the picture. */

import { isCovered, isOpen } from "../room/view";

/** Pinching makes pictures of ever new sizes, so the cache starts again past this many. */
const MAX_SPRITES = 600;
const PLAYER_COLOURS = 6;

export interface CellLook {
  /** A character as in `CellRun`, or a space for a cell that is pressed. */
  tile: string;
  /** Picks the shade in the chequered pattern. */
  isOdd: boolean;
  /** The player whose colour it has, or 0. */
  owner: number;
  /** Marks the viewer's own cells without relying on colour. */
  isOwn: boolean;
  percent: number | undefined;
}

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

  /** The picture of a cell whose sides are `size` device pixels long. */
  get(look: CellLook, size: number): HTMLCanvasElement {
    const key = `${size} ${look.tile}${+look.isOdd}${+look.isOwn}${look.owner} ${look.percent}`;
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
        this.drawSurface(context, look, size);
        // The symbols are drawn in a square of 100 by 100.
        context.scale(size / 100, size / 100);
        this.drawSymbol(context, look);
      }
      this.pictures.set(key, picture);
    }
    return picture;
  }

  private drawSurface(context: CanvasRenderingContext2D, look: CellLook, size: number): void {
    const gap = Math.max(1, Math.round(size / 22));
    const fill = (colour: string, alpha = 1, lift = 0): void => {
      context.globalAlpha = alpha;
      context.fillStyle = this.colour(colour);
      context.beginPath();
      context.roundRect(gap >> 1, gap >> 1, size - gap, size - gap - lift, size / 8);
      context.fill();
      context.globalAlpha = 1;
    };
    const { tile, owner, percent } = look;
    const shade = look.isOdd ? 2 : 1;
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
      fill(playerColour(owner || 1));
    } else {
      fill(`--open-${shade}`);
      if (owner !== 0) {
        fill(playerColour(owner), 0.15);
      }
    }
  }

  private drawSymbol(context: CanvasRenderingContext2D, look: CellLook): void {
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
    if (look.isOwn) {
      shape("M10 10h16l-16 16z", playerColour(look.owner));
    }
  }
}

function riskColour(percent: number): string {
  const grade = [1, 20, 50, 100].filter((limit) => percent >= limit).length;
  return `--risk-${grade}`;
}
