/** Small pictures of several boards side by side, as large as their space allows. */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { Sprites } from "./sprites";

const GAP = 10;
const CAPTION_HEIGHT = 30;

export interface SmallBoard {
  id: number;
  name: string;
  /** Its player's progress or time. */
  figure: string;
  /** The name of a CSS variable. */
  colour: string;
  /** Each cell's character, row by row. */
  tiles: ArrayLike<string>;
}

interface Props {
  boards: SmallBoard[];
  /** Of each board, in cells. */
  size: { width: number; height: number };
}

/** The number of columns that makes the boards largest, and the width that each then has. */
function arrange(
  { boards, size }: Props,
  space: { width: number; height: number },
): { columns: number; width: number } {
  const choices = boards.map((_, index) => {
    const columns = index + 1;
    const rows = Math.ceil(boards.length / columns);
    const byHeight = ((space.height / rows - GAP - CAPTION_HEIGHT) * size.width) / size.height;
    return {
      columns,
      width: Math.max(1, Math.floor(Math.min(space.width / columns - GAP, byHeight))),
    };
  });
  return choices.reduce((best, choice) => (choice.width > best.width ? choice : best), {
    columns: 1,
    width: 0,
  });
}

export function BoardWall(props: Props): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const [space, setSpace] = useState({ width: 0, height: 0 });
  const { theme } = document.documentElement.dataset;
  const sprites = useMemo(() => new Sprites(), [theme]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setSpace(entry.contentRect));
    if (element.current) {
      observer.observe(element.current);
    }
    return () => observer.disconnect();
  }, []);
  const { columns, width } = arrange(props, space);
  return (
    <div
      ref={element}
      class="board-wall"
      style={{ gridTemplateColumns: `repeat(${columns}, ${width}px)` }}
    >
      {props.boards.map((board) => (
        <Picture key={board.id} {...{ board, width, sprites }} size={props.size} />
      ))}
    </div>
  );
}

interface PictureProps {
  board: SmallBoard;
  size: Props["size"];
  /** In CSS pixels. */
  width: number;
  sprites: Sprites;
}

function Picture({
  board: { name, figure, colour, tiles },
  size,
  width,
  sprites,
}: PictureProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const cellSize = Math.max(1, Math.round((width * devicePixelRatio) / size.width));
  const shown = useMemo<string[]>(() => [], [cellSize, sprites, size.width, size.height]);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    for (let cell = 0; context && cell < tiles.length; cell++) {
      const tile = tiles[cell] ?? "#";
      if (shown[cell] !== tile) {
        const column = cell % size.width;
        const row = Math.floor(cell / size.width);
        context.clearRect(column * cellSize, row * cellSize, cellSize, cellSize);
        context.drawImage(
          sprites.get({ tile }, (column + row) % 2 === 1, cellSize),
          column * cellSize,
          row * cellSize,
        );
        shown[cell] = tile;
      }
    }
  });
  return (
    <figure style={{ "--player": `var(${colour})` }}>
      <figcaption>
        <bdi class="who name">{name}</bdi> <strong>{figure}</strong>
      </figcaption>
      <canvas
        ref={canvas}
        width={cellSize * size.width}
        height={cellSize * size.height}
        role="img"
        aria-label={`The board of ${name}`}
      />
    </figure>
  );
}
