import type { Page } from "playwright-core";
import { expect, test, vi } from "vitest";

import { cell, click, DESKTOP, PHONE, press } from "./browser";
import { server, untilText, visit } from "./setup";

async function enter(path: string, device = DESKTOP): Promise<Page> {
  const page = await visit(path, device);
  await press(page, "Play");
  return page;
}

/** Asks for a cell to work on, and opens it. It may be a mine. */
async function openNext(page: Page): Promise<{ x: number; y: number }> {
  await page.keyboard.press("n");
  await untilText(page, "The numbers decide the marked cell.");
  const cursor = page.locator(":focus[data-cell='#']");
  const [x, y] = [await cursor.getAttribute("data-x"), await cursor.getAttribute("data-y")];
  await page.keyboard.press("Space");
  return { x: Number(x), y: Number(y) };
}

test("a link leads a friend to the same place, where they see a move and who made it", async () => {
  const ann = await enter("/world?at=16,16&zoom=18");
  await press(ann, "Invite");
  const link = new URL(await ann.getByLabel("The link to this place").inputValue());
  await press(ann, "Close");
  const bob = await enter(link.pathname + link.search, PHONE);
  await untilText(bob, "at 16, 16");

  await ann.locator("[data-cell='0']").first().waitFor();
  const { x, y } = await openNext(ann);
  await cell(ann, x, y).and(ann.locator(":not([data-cell='#'])")).waitFor();
  // The list has the place where Ann looked before, until her page has sent the new one.
  const goToAnn = async (): Promise<void> => {
    await press(bob, "Players");
    await bob.getByRole("button", { name: /cells? away/ }).click();
    await bob
      .getByText(`at ${x}, ${y}`)
      .filter({ visible: true })
      .first()
      .waitFor({ timeout: 1_000 });
  };
  await vi.waitFor(goToAnn, { timeout: 20_000 });
  await cell(bob, x, y).and(bob.locator(":not([data-cell='#'], [data-cell='~'])")).waitFor();
});

test("a drag moves the world and plays nothing, and the address follows it", async () => {
  const page = await enter("/world?at=16,16");
  let digs = 0;
  page.on("request", (request) => (digs += Number(request.url().endsWith("/Dig"))));
  await page.mouse.move(300, 300);
  await page.mouse.down();
  await page.mouse.move(300 + 34 * 10, 300 + 34 * 5, { steps: 8 });
  await page.mouse.up();
  await page.waitForURL("**/world?at=6,11");
  expect(digs).toBe(0);

  await page.getByLabel("Home").click();
  await page.goBack();
  await untilText(page, "at 6, 11");
  await page.reload();
  await untilText(page, "at 6, 11");
});

test("the map leads back to the cells, and a locked sector says so", async () => {
  const page = await enter("/world?at=16,16");
  await press(page, "Map");
  await page.waitForURL(/zoom=1\.\d$/);
  expect(await page.getByRole("grid").count()).toBe(0);
  await page.mouse.click(100, 150);
  await untilText(page, /Sector -\d, -\d is locked/);
  await page.getByLabel("Go to coordinates").fill("500, -500");
  await press(page, "Go");
  await page.waitForURL("**/world?at=500,-500");
  await click(page, 500, -500);
  await untilText(page, "This sector is locked until");
});

test("the cells stay in view while the feed moves", async () => {
  const page = await enter("/world?at=16,16");
  const open = page.locator("[data-cell='0']").first();
  await open.waitFor();
  await page.route("**/WatchWorld", () => {});
  for (const place of ["900, 900", "16, 16"]) {
    await page.getByLabel("Go to coordinates").fill(place);
    await press(page, "Go");
    await page.waitForURL(`**/world?at=${place.replace(" ", "")}`);
  }
  await open.waitFor();
});

test("a move in the world survives a restart of the server", async () => {
  const page = await enter("/world?at=16,16&zoom=18");
  await page.locator("[data-cell='0']").first().waitFor();
  await page.route(
    "**/Dig",
    async (route) => {
      await server.kill();
      await route.abort();
      await server.start();
    },
    { times: 1 },
  );
  const { x, y } = await openNext(page);
  await cell(page, x, y).and(page.locator(":not([data-cell='#'])")).waitFor();
});
