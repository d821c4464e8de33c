/** Shows that there is more of a board than is in view, and where. */

import type { Scenery } from "./painter";

const THICKNESS = 4;
const MIN_THUMB = 16;

export const SCROLLBARS: Scenery = {
  paintInFront({ context, camera, colour }) {
    const { origin, cellSize, columns, rows, width, height } = camera;
    const thumb = (start: number, length: number, view: number): [number, number] | undefined =>
      length > view
        ? [(-start / length) * view, Math.max(MIN_THUMB, (view * view) / length)]
        : undefined;
    const across = thumb(origin.x, columns * cellSize, width);
    const down = thumb(origin.y, rows * cellSize, height);
    context.fillStyle = colour("--accent");
    if (across) {
      context.fillRect(across[0], height - THICKNESS, across[1], THICKNESS);
    }
    if (down) {
      context.fillRect(width - THICKNESS, down[0], THICKNESS, down[1]);
    }
  },
};
