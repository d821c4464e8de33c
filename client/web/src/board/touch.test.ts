import { afterEach, beforeEach, expect, test, vi } from "vitest";

import { TouchGestures } from "./touch";

const HERE = { x: 100, y: 100 };
const THERE = { x: 200, y: 100 };

let gestures: TouchGestures;
let seen: { moves: string[]; panned: number; zoomed: number };

beforeEach(() => {
  vi.useFakeTimers();
  seen = { moves: [], panned: 0, zoomed: 1 };
  gestures = new TouchGestures({
    holdMs: () => 350,
    press: () => {},
    release: () => {},
    tap: () => seen.moves.push("tap"),
    hold: () => seen.moves.push("hold"),
    pan: (dx) => (seen.panned += dx),
    zoom: (factor) => (seen.zoomed *= factor),
  });
});
afterEach(() => void vi.useRealTimers());

test.each([
  [80, ["tap"]],
  // This was probably meant as a hold, so it must not open the cell.
  [300, []],
  [400, ["hold"]],
])("a touch of %i ms is %j", (duration, moves) => {
  gestures.down(1, HERE, 0);
  gestures.move(1, { x: 104, y: 103 });
  vi.advanceTimersByTime(duration);
  gestures.up(1, HERE, duration);
  vi.runAllTimers();
  expect(seen).toEqual({ moves, panned: 0, zoomed: 1 });
});

test("a drag pans, and is no tap even if it returns to its start", () => {
  gestures.down(1, HERE, 0);
  gestures.move(1, THERE);
  expect(seen.panned).toBe(100);
  gestures.move(1, HERE);
  gestures.up(1, HERE, 50);
  vi.runAllTimers();
  expect(seen.moves).toEqual([]);
});

test("a flick without a move event is no tap", () => {
  gestures.down(1, HERE, 0);
  gestures.up(1, THERE, 20);
  expect(seen.moves).toEqual([]);
});

test("a pinch zooms, and neither finger taps or holds", () => {
  gestures.down(1, HERE, 0);
  gestures.down(2, THERE, 10);
  gestures.move(2, { x: 300, y: 100 });
  gestures.up(2, THERE, 40);
  vi.advanceTimersByTime(1_000);
  gestures.up(1, HERE, 50);
  expect(seen).toMatchObject({ moves: [], zoomed: 2 });
});

test("a touch that the system takes over does nothing", () => {
  gestures.down(1, HERE, 0);
  gestures.cancel();
  vi.runAllTimers();
  gestures.up(1, HERE, 50);
  expect(seen.moves).toEqual([]);
});
