import type { Page } from "playwright-core";
import { expect, test } from "vitest";

import { cell, centre, click, DESKTOP, PHONE, press, untilShown } from "./browser";
import { createRoom, join, LAYOUT, server, untilText } from "./setup";

function coop(device = DESKTOP): Promise<Page> {
  return join(createRoom("--mode co-op", LAYOUT), "ann", device);
}

test("a mouse opens, flags on the press and chords in three ways", async () => {
  const page = await coop();
  await click(page, 0, 0);
  await untilShown(page, 3, 0, "1");
  const mine = await centre(page, 4, 0);
  await page.mouse.move(mine.x, mine.y);
  await page.mouse.down({ button: "right" });
  await untilShown(page, 4, 0, "F");
  await page.mouse.up({ button: "right" });
  await click(page, 3, 0);
  await untilShown(page, 4, 1, "1");
  await click(page, 4, 1, "middle");
  await untilShown(page, 5, 2, "1");
  await click(page, 4, 3, "right");
  const number = await centre(page, 5, 2);
  await page.mouse.move(number.x, number.y);
  await page.mouse.down();
  await page.mouse.down({ button: "right" });
  await page.mouse.up();
  await page.mouse.up({ button: "right" });
  await untilShown(page, 5, 3, "1");
});

test("a finger taps and holds, and a drag over a mine opens nothing", async () => {
  const page = await coop(PHONE);
  const devtools = await page.context().newCDPSession(page);
  const touch = (type: "touchStart" | "touchMove" | "touchEnd", ...touchPoints: Point[]) =>
    devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  const tap = async (x: number, y: number) => {
    const point = await centre(page, x, y);
    await page.touchscreen.tap(point.x, point.y);
  };
  await tap(0, 0);
  await untilShown(page, 3, 0, "1");
  const [mine, other] = [await centre(page, 4, 3), await centre(page, 0, 3)];
  await Promise.all([touch("touchStart", mine), touch("touchMove", other), touch("touchEnd")]);
  await touch("touchStart", await centre(page, 4, 0));
  await untilShown(page, 4, 0, "F");
  await touch("touchEnd");
  await tap(3, 0);
  await untilShown(page, 4, 1, "1");
  expect(await cell(page, 4, 3).getAttribute("data-cell")).toBe("#");
  await page.getByRole("switch").tap();
  await tap(0, 3);
  await untilShown(page, 0, 3, "F");
});

type Point = Awaited<ReturnType<typeof centre>>;

test("a game can be won by keys alone, and is put into words", async () => {
  const page = await join(createRoom("--mode co-op", "..*.\n"), "ann");
  await page.keyboard.press("Shift+ArrowLeft");
  await page.keyboard.press("Space");
  await untilText(page, "Opened 2 cells.");
  await page.keyboard.press("n");
  await page.keyboard.press("f");
  await page.locator(':focus[aria-label="flag, row 1, column 3"]').waitFor();
  await page.keyboard.press(".");
  await untilText(page, "Around it: right hidden, left 1.");
  await page.keyboard.press("l");
  await page.keyboard.press("Space");
  await untilText(page, /Cleared in/);
});

test("moves that are made while the server is down survive it, and a reload", async () => {
  const page = await coop();
  await click(page, 0, 0);
  await untilShown(page, 3, 0, "1");
  await server.kill();
  await untilText(page, "Reconnecting…");
  await click(page, 4, 0, "right");
  await untilShown(page, 4, 0, "F");
  await click(page, 4, 1);
  const link = page.url();
  await page.goto("about:blank");
  await server.start();
  await page.goto(link);
  await untilShown(page, 4, 1, "1");
  await untilShown(page, 4, 0, "F");
});

test("an open page reconnects by itself", async () => {
  const page = await coop();
  await server.kill();
  await click(page, 0, 0);
  await server.start();
  await untilShown(page, 3, 0, "1");
  await page.getByText("Reconnecting…").waitFor({ state: "detached" });
});

test("moves that a pause overtakes are played after it", async () => {
  const page = await coop();
  await click(page, 0, 0);
  await untilShown(page, 3, 0, "1");
  await page.route(
    "**/Play",
    async (route) => {
      await untilText(page, "Paused");
      await route.continue();
    },
    { times: 1 },
  );
  const refusal = page.waitForResponse("**/Play");
  await click(page, 4, 1);
  await press(page, "Pause");
  await refusal;
  await press(page, "Resume");
  await untilShown(page, 4, 1, "1");
});

test("pointing at a cell leaves the switch on flags", async () => {
  const room = createRoom("--mode co-op", LAYOUT);
  const page = await join(room, "ann");
  const partner = await join(room, "bob");
  await page.getByRole("switch").click();
  await press(page, "Point");
  await click(page, 4, 0);
  await untilText(partner, "ann points at a cell.");
  await click(page, 4, 0);
  await untilShown(partner, 4, 0, "F");
});

test("a tab that is reloaded often does not put another on hold", async () => {
  const page = await coop();
  const other = await page.context().newPage();
  for (let load = 0; load < 4; load++) {
    await other.goto(page.url());
    await other.getByRole("grid").waitFor();
  }
  await click(other, 0, 0);
  await untilShown(page, 3, 0, "1");
});
