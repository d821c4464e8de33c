import type { JSX } from "preact";

import { BasicControls, Entries, type Entry } from "../room/Help";

const KEYS: Entry[] = [
  ["Arrows, Space, f", "Move, open and flag"],
  ["n, m", "The next cell to work on; the map"],
  ["t, g", "Chat with those nearby; point at a cell"],
  ["+, -", "Zoom"],
];

export function WorldHelp({ onDone }: { onDone: () => void }): JSX.Element {
  return (
    <div class="form">
      <p>
        Everybody clears this endless board together, and it never needs a guess. Each right cell or
        flag gives a point. Flags are checked too: a mistake costs points, and freezes you for a
        moment.
      </p>
      <p>
        When a sector is half open, those beside it are unlocked. <strong>Next</strong> finds a cell
        to work on. Drag to move, and zoom out for the map.
      </p>
      <BasicControls />
      {matchMedia("(pointer: fine)").matches && <Entries entries={KEYS} />}
      <button class="primary" autofocus onClick={onDone}>
        Play
      </button>
    </div>
  );
}
