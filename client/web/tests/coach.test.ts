import type { Page } from "playwright-core";
import { expect, test } from "vitest";

import { cell, click, PHONE, press, untilShown } from "./browser";
import { createRoom, join, LAYOUT, playLayout, untilText, visit } from "./setup";

/** Opens the safe corner, and then a cell that the numbers show to be a mine. */
async function blunder(): Promise<Page> {
  const page = await playLayout("...*.\n.....\n...*.\n..*..\n");
  await click(page, 0, 0);
  await untilShown(page, 2, 0, "1");
  await click(page, 2, 3);
  await untilText(page, "You hit a mine.");
  return page;
}

test("one tap reviews a lost game, with its proof, and plays on from before the mine", async () => {
  const page = await blunder();
  await press(page, "Review");
  await untilText(page, "move 2 of 2");
  await untilText(page, "Certain mine");
  await untilShown(page, 2, 3, "#");
  await press(page, "Why?");
  await page.locator(".tool[aria-pressed=true]").waitFor();

  await page.keyboard.press("ArrowLeft");
  await page.waitForURL(/move=1$/);
  await page.reload();
  await untilText(page, "First move");
  await untilShown(page, 0, 0, "#");
  await press(page, "Marked");
  await press(page, "Play on");
  await page.waitForURL(/\/room\//);
  await untilShown(page, 2, 0, "1");
  await click(page, 2, 3, "right");
  await untilShown(page, 2, 3, "F");
  await page.goBack();
  await untilText(page, "move 2 of 2");
});

test("a mistake from a game comes back as a drill", async () => {
  const page = await blunder();
  await page.goto(new URL("/drill", page.url()).href);
  await page.waitForFunction(() => localStorage.getItem("sweepers.1.drills")?.includes('"board"'));
  for (const answered of [1, 2]) {
    await press(page, "Show me");
    await untilText(page, `0 of ${answered} right`);
    await press(page, "Next");
  }
  await untilText(page, "You missed this one in a game.");
});

test("a drill judges an answer, and explains it", async () => {
  const page = await visit("/learn", PHONE);
  await page.getByRole("link", { name: "1-2-1", exact: true }).click();
  await untilText(page, "The mines lie beside the two 1s");
  const { x, y } = await page
    .locator("[data-cell='#']")
    .first()
    .evaluate((it) => ({ ...it.dataset }));
  await click(page, Number(x), Number(y));
  await untilText(page, /^(Right|Wrong)\.$/);
  await press(page, "Why?");
  await page.locator(".tool[aria-pressed=true]").waitFor();
  await page.goBack();
  await untilText(page, /^[01] of 1$/);
});

test("a newcomer is offered the tutorial, which survives a reload and leads to their friends", async () => {
  const room = createRoom("--mode co-op", LAYOUT);
  const page = await visit("/");
  await untilText(page, "Learn it in a minute.");
  await page.goto(new URL(`/room/${room}`, page.url()).href);
  await page.getByText("Learn it first").click();
  await untilText(page, /^1\/\d+: .* Click it\.$/);
  await click(page, 4, 3);
  await untilText(page, /^2\/\d+: /);
  await page.reload();
  await untilText(page, /^2\/\d+: .* with the right button\.$/);
  await click(page, 5, 5, "right");
  await click(page, 6, 5);
  await untilText(page, "That is called a chord.");
  await click(page, 6, 5);
  await untilText(page, /^5\/\d+: /);
  await click(page, 4, 6, "right");
  await untilText(page, "Now clear the rest.");
  const layout = [
    "......*..",
    ".........",
    ".......*.",
    "*......*.",
    ".........",
    ".....*..*",
    "....*....",
  ];
  for (const [y, row] of layout.entries()) {
    for (const [x, truth] of [...row].entries()) {
      if (truth === "." && (await cell(page, x, y).getAttribute("data-cell")) === "#") {
        await click(page, x, y);
      }
    }
  }
  await press(page, "Join your friends");
  await page.waitForURL(`**/room/${room}`);
  await page.getByLabel("Home").click();
  await untilText(page, "Play solo");
  expect(await page.getByText("Learn it in a minute.").count()).toBe(0);
});

test("a replay plays, steps, seeks, and shows another player's view", async () => {
  const ann = await playLayout("..*..\n", "--mode race --wait");
  const bob = await join(new URL(ann.url()).pathname.split("/").at(-1)!, "bob");
  await press(ann, "Start");
  for (const [page, first, second] of [
    [ann, 0, 4],
    [bob, 4, 0],
  ] as const) {
    await page.locator(".phase-card").waitFor({ state: "detached" });
    await untilShown(page, first, 0, "#");
    await click(page, first, 0);
    await untilShown(page, first, 0, "0");
    await click(page, second, 0);
    await untilText(page, /You finished|wins/);
  }
  await press(ann, "Review");
  await ann.getByText("Watch the replay").click();
  await ann.waitForURL(/\/replay\/.*t=\d+/);
  await untilShown(ann, 4, 0, "0");

  await ann.getByLabel("Time", { exact: true }).fill("0");
  await untilShown(ann, 0, 0, "#");
  await press(ann, "Step");
  await untilShown(ann, 0, 0, "0");
  await untilShown(ann, 4, 0, "#");
  await ann.getByLabel("Seen as").selectOption({ label: "bob" });
  await untilText(ann, "Race · bob");
  await untilShown(ann, 0, 0, "#");
  await press(ann, "1×");
  await press(ann, "Play");
  await untilShown(ann, 0, 0, "0");
  await ann.getByLabel("Seen as").selectOption({ label: "All boards" });
  await ann.getByRole("img", { name: "The board of bob" }).waitFor();
  await ann.getByRole("img", { name: "The board of ann" }).waitFor();
});
