import type { JSX } from "preact";

import type { RoomView } from "../../room/view";
import { rules } from "../../words";

export type Entry = [control: string, effect: string];

const TOUCH: Entry[] = [
  ["Tap", "Open a cell"],
  ["Hold", "Set or remove a flag"],
  ["Tap a number", "Open the cells around it, once it has all its flags"],
  ["Pinch, drag", "Zoom, and move the board"],
];
const MOUSE: Entry[] = [
  ["Click", "Open a cell"],
  ["Right click", "Set or remove a flag"],
  ["Click a number", "Open the cells around it, once it has all its flags"],
  ["Wheel", "Move a large board; with Ctrl, zoom"],
];
const KEYS: Entry[] = [
  ["Arrows, hjkl, wasd", "Move; with Shift, by 5 cells"],
  ["Space", "Open a cell, or the cells around a number"],
  ["f, e", "Flag, question mark"],
  ["n, N", "The next or the previous hidden cell beside a number"],
  [".", "Have a screen reader say the cells around the cursor"],
  ["r, Enter", "Play again, start"],
  ["i, o, p", "Hint and odds, in solo and co-op; pause"],
  ["i", "After a game, its review"],
  ["t, g, b", "Chat, point at a cell, aim the bomb"],
  ["+, -", "Zoom"],
];

export function Entries({ entries }: { entries: Entry[] }): JSX.Element {
  return (
    <dl class="entries">
      {entries.map(([control, effect]) => (
        <div key={control}>
          <dt>{control}</dt>
          <dd>{effect}</dd>
        </div>
      ))}
    </dl>
  );
}

/** The controls of the device's own pointer. */
export function BasicControls(): JSX.Element {
  return <Entries entries={matchMedia("(pointer: coarse)").matches ? TOUCH : MOUSE} />;
}

export function Help({ view }: { view: RoomView }): JSX.Element {
  return (
    <div class="form" tabIndex={0}>
      <p>
        Some cells hide a mine. A number counts the mines in the eight cells around it.{" "}
        {rules(view.settings).join(" ")}
      </p>
      <BasicControls />
      <h3>Keys</h3>
      <Entries entries={KEYS} />
    </div>
  );
}
