import { expect, test } from "vitest";

import { MouseButtons } from "./mouse";

/** Each button's number in `MouseEvent.button`, and its bit in `MouseEvent.buttons`. */
const BUTTONS: Record<string, [number, number]> = { l: [0, 1], m: [1, 4], r: [2, 2] };

/** A capital letter presses a button, and a small one releases it. */
test.each([
  ["L", []],
  ["Ll", ["click"]],
  ["R", ["flag"]],
  ["Rr", ["flag"]],
  ["Mm", ["chord"]],
  ["LRlr", ["chord"]],
  ["LRrl", ["chord"]],
  ["RLlr", ["flag", "chord"]],
  ["l", []],
])("%s does %j", (events, expected) => {
  const actions: string[] = [];
  const mouse = new MouseButtons({
    flag: () => actions.push("flag"),
    finish: (held) => actions.push(held),
  });
  let down = 0;
  for (const event of events) {
    const [button, bit] = BUTTONS[event.toLowerCase()]!;
    down ^= bit;
    if (event === event.toUpperCase()) {
      mouse.down(button, down);
    } else {
      mouse.up();
    }
  }
  expect(actions).toEqual(expected);
});
