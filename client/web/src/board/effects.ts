/** Short flashes of colour for floods, mines and wins. None hides what a cell shows. */

import type { Cell, Geometry } from "./cells";

const MAX_RUNNING = 8;
const FLASH_MS = 260;
/** However far a wave has to go, it gets there within this time. */
const MAX_SPREAD_MS = { flood: 300, burst: 300, victory: 900 };
const MS_PER_CELL = 45;
const BURST_RADIUS = 3;

interface Wave {
  kind: keyof typeof MAX_SPREAD_MS;
  origin: { x: number; y: number };
  /** The cells that it passes over. Without them, it passes over all within `reach`. */
  cells?: Set<Cell>;
  reach: number;
  /** The name of a CSS variable. */
  colour: string;
  startedAt: number;
}

export class Effects {
  private waves: Wave[] = [];

  flood(geometry: Geometry, cells: Cell[], start: Cell, colour: string): void {
    const origin = geometry.xy(start);
    const farthest = (reach: number, cell: Cell): number =>
      Math.max(reach, distance(origin, geometry.xy(cell)));
    this.start({
      kind: "flood",
      origin,
      cells: new Set(cells),
      reach: cells.reduce(farthest, 0),
      colour,
    });
  }

  burst(geometry: Geometry, mine: Cell): void {
    this.start({ kind: "burst", origin: geometry.xy(mine), reach: BURST_RADIUS, colour: "--bad" });
  }

  victory(geometry: Geometry, start: Cell): void {
    const reach = Math.hypot(geometry.width, geometry.height);
    this.start({ kind: "victory", origin: geometry.xy(start), reach, colour: "--good" });
  }

  clear(): void {
    this.waves = [];
  }

  private start(wave: Omit<Wave, "startedAt">): void {
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) {
      this.waves = [...this.waves, { ...wave, startedAt: performance.now() }].slice(-MAX_RUNNING);
    }
  }

  /** Forgets the waves that are over, and returns whether any is left. */
  isRunning(now: number): boolean {
    this.waves = this.waves.filter((wave) => now < wave.startedAt + spreadMs(wave) + FLASH_MS);
    return this.waves.length > 0;
  }

  /** The colour that lies over a cell now, and how strong it is, from 0 to 1. */
  flash(
    geometry: Geometry,
    cell: Cell,
    now: number,
  ): { colour: string; strength: number } | undefined {
    for (const wave of this.waves.toReversed()) {
      const away = distance(wave.origin, geometry.xy(cell));
      const arrivesAt = wave.startedAt + (spreadMs(wave) * away) / Math.max(1, wave.reach);
      const age = (now - arrivesAt) / FLASH_MS;
      if (age >= 0 && age < 1 && (wave.cells?.has(cell) ?? away <= wave.reach)) {
        return { colour: wave.colour, strength: 1 - age };
      }
    }
    return undefined;
  }
}

function spreadMs(wave: Wave): number {
  return Math.min(MAX_SPREAD_MS[wave.kind], wave.reach * MS_PER_CELL);
}

function distance(a: { x: number; y: number }, b: { x: number; y: number }): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
