/** How the world is cut into sectors. */

import { type Coordinates, Geometry } from "../board/cells";

/** The cells along each side of a sector. */
export const SIDE = 32;

/**
 * The page reaches this many cells each way from the origin. The world is larger, but a cell's index
 * must stay an exact number.
 */
export const REACH = 2 ** 25;

export const WORLD = new Geometry(2 * REACH, 2 * REACH, -REACH);

/** A rectangle of sectors, as the API's `Window`. */
export interface Window extends Coordinates {
  width: number;
  height: number;
}

export function sectorOf({ x, y }: Coordinates): Coordinates {
  return { x: Math.floor(x / SIDE), y: Math.floor(y / SIDE) };
}

/** A number that stands for one sector, for use as a key. */
export function sectorKey({ x, y }: Coordinates): number {
  return y * REACH + x;
}

export function area({ width, height }: Window): number {
  return width * height;
}

/** `window`, with `margin` more sectors on each side. */
export function widened({ x, y, width, height }: Window, margin: number): Window {
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}

export function encloses(outer: Window, inner: Window): boolean {
  return (
    inner.x >= outer.x &&
    inner.y >= outer.y &&
    inner.x + inner.width <= outer.x + outer.width &&
    inner.y + inner.height <= outer.y + outer.height
  );
}

export function contains(window: Window, sector: Coordinates): boolean {
  return encloses(window, { x: sector.x, y: sector.y, width: 1, height: 1 });
}

/** Widens `window` by up to `margin` sectors on each side, as far as `maxArea` allows. */
export function withMargin(window: Window, margin: number, maxArea: number): Window {
  let fitting = margin;
  while (fitting > 0 && area(widened(window, fitting)) > maxArea) {
    fitting--;
  }
  return widened(window, fitting);
}

/** Reads a place such as `120,-45`. A link may have gained punctuation at its end. */
export function parsePlace(text: string): Coordinates | undefined {
  const [, x, y] = /^\s*(-?\d+)\s*[,;\s]\s*(-?\d+)[\s.,!)]*$/.exec(text.replaceAll("−", "-")) ?? [];
  const place = { x: Number(x), y: Number(y) };
  return x !== undefined && WORLD.cellAt(place.x, place.y) !== undefined ? place : undefined;
}
