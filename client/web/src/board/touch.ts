/** Tells taps, holds, pans and pinches apart. Whatever is in doubt does nothing. */

import type { Point } from "./camera";

/** A finger may move this far and still be tapping. */
const SLOP = 10;
/** A touch that lasts longer than this part of a hold was probably meant as one, and is no tap. */
const MAX_TAP_SHARE = 0.7;

export interface TouchHandlers {
  holdMs: () => number;
  /** A finger has come down and may tap or hold. */
  press: (point: Point) => void;
  /** That finger no longer can. */
  release: () => void;
  tap: () => void;
  hold: () => void;
  pan: (dx: number, dy: number) => void;
  zoom: (factor: number, centre: Point) => void;
}

export class TouchGestures {
  private readonly fingers = new Map<number, Point>();
  private press: { start: Point; at: number; timer: ReturnType<typeof setTimeout> } | undefined;

  constructor(private readonly handlers: TouchHandlers) {}

  /** `time` is the event's own, so that a busy page does not take a tap for a longer touch. */
  down(id: number, point: Point, time: number): void {
    this.fingers.set(id, point);
    this.endPress();
    if (this.fingers.size === 1) {
      const hold = (): void => {
        this.handlers.hold();
        this.endPress();
      };
      this.press = { start: point, at: time, timer: setTimeout(hold, this.handlers.holdMs()) };
      this.handlers.press(point);
    }
  }

  move(id: number, point: Point): void {
    if (!this.fingers.has(id) || (this.press && distance(this.press.start, point) <= SLOP)) {
      return;
    }
    this.endPress();
    const before = this.shape();
    this.fingers.set(id, point);
    const after = this.shape();
    this.handlers.pan(after.centre.x - before.centre.x, after.centre.y - before.centre.y);
    if (before.spread > 0 && after.spread > 0) {
      this.handlers.zoom(after.spread / before.spread, after.centre);
    }
  }

  up(id: number, point: Point, time: number): void {
    const { press } = this;
    if (this.fingers.delete(id) && press) {
      const isShort = time - press.at <= MAX_TAP_SHARE * this.handlers.holdMs();
      if (isShort && distance(press.start, point) <= SLOP) {
        this.handlers.tap();
      }
      this.endPress();
    }
  }

  /** Forgets all fingers, as when the system takes over or the page is hidden. */
  cancel(): void {
    this.fingers.clear();
    this.endPress();
  }

  private endPress(): void {
    if (this.press) {
      clearTimeout(this.press.timer);
      this.press = undefined;
      this.handlers.release();
    }
  }

  /** The middle of the first two fingers, and how far apart they are. */
  private shape(): { centre: Point; spread: number } {
    const [first = { x: 0, y: 0 }, second = first] = this.fingers.values();
    const centre = { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2 };
    return { centre, spread: distance(first, second) };
  }
}

function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
