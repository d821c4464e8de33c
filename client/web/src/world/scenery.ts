/**
 * Paints the world around its cells: the map, the fog, the borders, and the names of players.
 *
 * A map and a sector are each made into a small picture once. So a frame draws a few pictures,
 * however large the world is.
 */

import type { Point } from "../board/camera";
import { type Coordinates, isOpen } from "../board/cells";
import type { Scenery, Surface } from "../board/painter";
import { playerColour } from "../board/sprites";
import type { WorldBoard } from "./board";
import { type MapSheet, openShare } from "./map";
import { REACH, SIDE, type Window } from "./sectors";
import type { KnownSector } from "./terrain";

/** From these sizes of a sector on, it has borders, its cells as dots, and a label. */
const MIN_BORDERED_SECTOR = 14;
const MIN_DETAILED_SECTOR = 64;
const MIN_LABELLED_SECTOR = 48;
const CREDIT_OPACITY = 0.55;
const MAX_NAMED_PLAYERS = 30;

/** The name of the CSS variable for a digger's colour. */
export function diggerColour(id: bigint, ownId: bigint): string {
  return id === ownId ? "--accent-fill" : playerColour(Number(id));
}

export class WorldScenery implements Scenery {
  /** Each picture, with a text that changes when it must be made again. */
  private readonly pictures = new WeakMap<object, { canvas: HTMLCanvasElement; madeFor: string }>();

  constructor(private readonly board: WorldBoard) {}

  paintBehind(surface: Surface): void {
    const { context, camera, colour } = surface;
    const { session, showsCells, sectorsInView } = this.board;
    const side = SIDE * camera.cellSize;
    context.imageSmoothingEnabled = false;
    context.fillStyle = colour("--fog");
    context.fillRect(0, 0, camera.width, camera.height);
    for (const sheet of session.map.sheets) {
      this.paintSheet(surface, sheet, sectorsInView);
    }
    for (const id of side >= MIN_DETAILED_SECTOR ? sectorsIn(sectorsInView) : []) {
      const sector = session.terrain.sector(id);
      const { x, y } = this.corner(id);
      if (sector && showsCells) {
        context.clearRect(x, y, side, side);
      } else if (sector) {
        context.drawImage(this.sectorPicture(surface, sector), x, y, side, side);
      }
    }
  }

  paintInFront(surface: Surface): void {
    const side = SIDE * surface.camera.cellSize;
    if (side >= MIN_BORDERED_SECTOR) {
      this.paintBorders(surface);
    }
    if (side >= MIN_LABELLED_SECTOR) {
      sectorsIn(this.board.sectorsInView).forEach((id) => this.labelSector(surface, id));
    }
    this.paintPlayers(surface);
  }

  /** Where a sector's top left corner is. */
  private corner({ x, y }: Coordinates): Point {
    return this.board.camera.corner({ column: x * SIDE + REACH, row: y * SIDE + REACH });
  }

  private picture(
    of: object,
    madeFor: string,
    size: { width: number; height: number },
    paint: (context: CanvasRenderingContext2D) => void,
  ): HTMLCanvasElement {
    const known = this.pictures.get(of);
    if (known?.madeFor === madeFor) {
      return known.canvas;
    }
    const canvas = known?.canvas ?? document.createElement("canvas");
    canvas.width = size.width;
    canvas.height = size.height;
    const context = canvas.getContext("2d");
    if (context) {
      paint(context);
    }
    this.pictures.set(of, { canvas, madeFor });
    return canvas;
  }

  /** Paints the part of a map that is in view. Its picture has one pixel for each sector. */
  private paintSheet({ context, camera, colour }: Surface, sheet: MapSheet, inView: Window): void {
    const { window, sectors } = sheet;
    const picture = this.picture(sheet, colour("--fog"), window, (pixels) => {
      const fill = (name: string, alpha: number, { x, y }: Coordinates): void => {
        pixels.globalAlpha = alpha;
        pixels.fillStyle = colour(name);
        pixels.fillRect(x - window.x, y - window.y, 1, 1);
      };
      pixels.fillStyle = colour("--fog");
      pixels.fillRect(0, 0, window.width, window.height);
      for (const sector of sectors.values()) {
        fill("--hidden-1", 1, sector);
        fill("--surface-raised", openShare(sector), sector);
        if (sector.creditedId !== 0n) {
          fill(diggerColour(sector.creditedId, this.board.session.ownId), CREDIT_OPACITY, sector);
        }
      }
    });
    const first = { x: Math.max(window.x, inView.x), y: Math.max(window.y, inView.y) };
    const width = Math.min(window.x + window.width, inView.x + inView.width) - first.x;
    const height = Math.min(window.y + window.height, inView.y + inView.height) - first.y;
    if (width > 0 && height > 0) {
      const { x, y } = this.corner(first);
      const side = SIDE * camera.cellSize;
      context.drawImage(
        picture,
        first.x - window.x,
        first.y - window.y,
        width,
        height,
        x,
        y,
        width * side,
        height * side,
      );
    }
  }

  /** A sector with one pixel for each cell. */
  private sectorPicture({ colour }: Surface, sector: KnownSector): HTMLCanvasElement {
    const { session } = this.board;
    const creditedId = session.creditOf(sector);
    const madeFor = `${sector.version} ${creditedId} ${colour("--fog")}`;
    return this.picture(sector, madeFor, { width: SIDE, height: SIDE }, (pixels) => {
      sector.tiles.forEach((tile, index) => {
        const other = tile === "#" ? "--hidden-1" : tile === "X" ? "--bad" : "--flag";
        pixels.fillStyle = colour(isOpen(tile) ? "--surface-raised" : other);
        pixels.fillRect(index % SIDE, Math.floor(index / SIDE), 1, 1);
      });
      if (creditedId !== 0n) {
        pixels.globalAlpha = CREDIT_OPACITY;
        pixels.fillStyle = colour(diggerColour(creditedId, session.ownId));
        pixels.fillRect(0, 0, SIDE, SIDE);
      }
    });
  }

  private paintBorders({ context, camera, colour }: Surface): void {
    const { sectorsInView, showsCells } = this.board;
    const start = this.corner(sectorsInView);
    const side = SIDE * camera.cellSize;
    const thickness = showsCells ? 3 : 1;
    context.fillStyle = colour(showsCells ? "--number-6" : "--background");
    for (let x = start.x; x < camera.width; x += side) {
      context.fillRect(x - thickness / 2, 0, thickness, camera.height);
    }
    for (let y = start.y; y < camera.height; y += side) {
      context.fillRect(0, y - thickness / 2, camera.width, thickness);
    }
  }

  /** Writes who cleared a sector, or that it is locked, in the middle of its part that is in view. */
  private labelSector(surface: Surface, id: Coordinates): void {
    const { context, camera, colour } = surface;
    const { session, showsCells } = this.board;
    const side = SIDE * camera.cellSize;
    const { x, y } = this.corner(id);
    const middle = (start: number, length: number): number =>
      (Math.max(0, start) + Math.min(length, start + side)) / 2;
    const centre = showsCells
      ? { x: middle(x, camera.width), y: middle(y, camera.height) }
      : { x: x + side / 2, y: y + side / 2 };
    const creditedId = session.creditOf(id);
    const name = creditedId === 0n ? undefined : session.nameOf(creditedId);
    if (name !== undefined) {
      const text = showsCells ? `Cleared by ${name}` : name;
      paintLabel(surface, text, centre, diggerColour(creditedId, session.ownId), side - 6);
    } else if (showsCells && session.isLocked(id)) {
      context.font = "600 14px system-ui, sans-serif";
      context.textAlign = "center";
      context.fillStyle = colour("--dim");
      context.fillText("Locked", centre.x, centre.y);
    }
  }

  private paintPlayers(surface: Surface): void {
    const { context, camera, colour } = surface;
    const { session } = this.board;
    let named = 0;
    for (const { id, name, x, y } of session.neighbours.toReversed()) {
      const middle = camera.corner({ column: x + REACH + 0.5, row: y + REACH + 0.5 });
      if (middle.x < 0 || middle.y < 0 || middle.x > camera.width || middle.y > camera.height) {
        continue;
      }
      const radius = Math.max(4, camera.cellSize * 0.6);
      const own = diggerColour(id, session.ownId);
      context.lineWidth = 2.5;
      context.strokeStyle = colour(this.board.showsCells ? own : "--text");
      context.beginPath();
      context.arc(middle.x, middle.y, radius, 0, 2 * Math.PI);
      context.stroke();
      if (named++ < MAX_NAMED_PLAYERS) {
        paintLabel(surface, name, { x: middle.x, y: middle.y - radius - 10 }, own, 120);
      }
    }
  }
}

function sectorsIn({ x, y, width, height }: Window): Coordinates[] {
  return Array.from({ length: width * height }, (_, index) => ({
    x: x + (index % width),
    y: y + Math.floor(index / width),
  }));
}

/** Writes a text on a small plate with a coloured edge. A long one is squeezed to `maxWidth`. */
function paintLabel(
  { context, colour }: Surface,
  text: string,
  { x, y }: Point,
  edge: string,
  maxWidth: number,
): void {
  context.font = "600 12px system-ui, sans-serif";
  context.textAlign = "center";
  const width = Math.min(maxWidth, context.measureText(text).width + 10);
  context.globalAlpha = 0.85;
  context.fillStyle = colour("--background");
  context.fillRect(x - width / 2, y - 9, width, 18);
  context.globalAlpha = 1;
  context.fillStyle = colour(edge);
  context.fillRect(x - width / 2, y + 7, width, 2);
  context.fillStyle = colour("--text");
  context.fillText(text, x, y + 3, width - 6);
}
