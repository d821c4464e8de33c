import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { MountedBoard } from "./mount";
import type { Scenery } from "./painter";
import { SCROLLBARS } from "./scrollbars";
import type { BoardState } from "./state";

interface Props {
  board: BoardState;
  scenery?: Scenery;
}

/** The board's elements. `MountedBoard` updates them, so that a frame needs no rendering here. */
export function Board({ board, scenery = SCROLLBARS }: Props): JSX.Element {
  const root = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const grid = useRef<HTMLDivElement>(null);
  const holdRing = useRef<HTMLDivElement>(null);
  const speech = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!root.current || !context || !grid.current || !holdRing.current || !speech.current) {
      return undefined;
    }
    const mounted = new MountedBoard(
      board,
      {
        root: root.current,
        context,
        grid: grid.current,
        holdRing: holdRing.current,
        speech: speech.current,
      },
      scenery,
    );
    return () => mounted.remove();
  }, [board]);
  return (
    <div class="board" ref={root}>
      <canvas ref={canvas} aria-hidden="true" />
      <div ref={grid} role="grid" aria-label="Minefield" aria-describedby="board-keys" />
      <div ref={holdRing} class="hold-ring" />
      <div ref={speech} class="spoken" aria-live="polite" />
      <p id="board-keys" hidden>
        Arrow keys move, and the full stop reads the cells around you.
        {board.isPlayable && " Space opens, and F flags."}
      </p>
    </div>
  );
}
