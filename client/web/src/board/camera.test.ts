import { expect, test } from "vitest";

import { Camera } from "./camera";

function fitted(columns: number, rows: number, width: number, height: number): Camera {
  const camera = new Camera();
  camera.fit({ width: columns, height: rows }, width, height);
  return camera;
}

test("expert is turned to fit an upright phone, and not on a desktop", () => {
  expect(fitted(30, 16, 390, 620)).toMatchObject({ isTurned: true, cellSize: 20, rows: 30 });
  expect(fitted(30, 16, 1100, 700).isTurned).toBe(false);
});

test.each([
  [390, 620],
  [1100, 700],
])("at %i×%i, each cell is found where it is drawn", (width, height) => {
  const camera = fitted(30, 16, width, height);
  for (let cell = 0; cell < 30 * 16; cell++) {
    const corner = camera.corner(camera.slotOf(cell));
    for (const inset of [0.01, camera.cellSize - 0.01]) {
      expect(camera.cellIn(camera.slotAt({ x: corner.x + inset, y: corner.y + inset })!)).toBe(
        cell,
      );
    }
  }
});

test("zooming keeps the cell under the fingers", () => {
  const camera = fitted(512, 512, 390, 620);
  const point = { x: 101, y: 203 };
  const before = camera.slotAt(point);
  camera.zoom(2.5, point);
  expect([camera.cellSize, camera.slotAt(point)]).toEqual([75, before]);
});

test("the board cannot be panned out of view", () => {
  const camera = fitted(512, 512, 390, 620);
  camera.pan(1e6, -1e6);
  const { first, end } = camera.visible();
  expect([first.column, end.row]).toEqual([0, 512]);
});
