import type { JSX } from "preact";

import type { ReviewedMove } from "../../api/gen/sweepers/v1/coach_pb";
import { MARK_SYMBOLS, markOf, verdictName } from "../../coach/review";

/** A longer game has more moves than a bar has room for. */
const MAX_BARS = 240;

interface Props {
  moves: ReviewedMove[];
  index: number;
  onChoose: (index: number) => void;
}

/** A slider over the moves. A bar's height is the time that its move took, and a symbol marks a guess or a mistake. */
export function Timeline({ moves, index, onChoose }: Props): JSX.Element {
  const movesPerBar = Math.ceil(moves.length / MAX_BARS);
  const bars = Array.from({ length: Math.ceil(moves.length / movesPerBar) }, (_, bar) => {
    const group = moves.slice(bar * movesPerBar, (bar + 1) * movesPerBar);
    const marks = group.flatMap((move) => markOf(move) ?? []);
    return {
      ms: Math.max(...group.map(({ thoughtMs }) => Number(thoughtMs))),
      mark: marks.includes("mistake") ? "mistake" : marks[0],
    };
  });
  const longest = Math.max(1, ...bars.map(({ ms }) => ms));
  const current = moves[index];
  return (
    <div class="timeline" style={{ "--bars": String(bars.length) }}>
      <div class="bars" aria-hidden="true">
        {bars.map(({ ms, mark }, bar) => (
          <span
            key={bar}
            class={`${mark ?? ""} ${bar === Math.floor(index / movesPerBar) ? "current" : ""}`}
            style={{ "--share": String(Math.sqrt(ms / longest)) }}
          >
            {mark && MARK_SYMBOLS[mark]}
          </span>
        ))}
      </div>
      <input
        type="range"
        aria-label="Move"
        aria-valuetext={`${index + 1}, ${current && verdictName(current)}`}
        min={0}
        max={moves.length - 1}
        value={index}
        onInput={(event) => onChoose(event.currentTarget.valueAsNumber)}
      />
    </div>
  );
}
