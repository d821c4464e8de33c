/** Gives a file of tests a server and a browser, and fails a test whose page reports an error. */

import { randomBytes } from "node:crypto";

import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";

import { DESKTOP, launchChromium, press } from "./browser";
import { ApiPlayer } from "./player";
import { Server } from "./server";

const WAIT_MS = 20_000;

/** Opening its top left cell leaves the right edge and the bottom row hidden. */
export const LAYOUT = "....*.\n......\n......\n*...*.\n";

export let server: Server;
let browser: Browser;
let errors: string[] = [];
let roomCount = 0;

beforeAll(async () => {
  [server, browser] = await Promise.all([Server.launch(), launchChromium()]);
});

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  const reported = errors;
  errors = [];
  expect(reported).toEqual([]);
});

afterAll(async () => {
  await browser.close();
  await server.close();
});

/** Opens a path in a browser that has never been to the server. */
export async function visit(path: string, device: BrowserContextOptions = DESKTOP): Promise<Page> {
  const context = await browser.newContext(device);
  context.setDefaultTimeout(WAIT_MS);
  const page = await context.newPage();
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) {
      errors.push(message.text());
    }
  });
  await page.goto(server.url + path);
  return page;
}

/** Makes a room with the terminal client's flags, and returns its name. */
export function createRoom(flags: string, layout?: string): string {
  const room = `room-${++roomCount}`;
  const board = layout ? ["--board", "-"] : [];
  server.terminal(["create", `/${room}`, ...flags.split(" "), ...board], layout);
  return room;
}

/** Follows a room's link as a newcomer does. */
export async function join(room: string, name: string, device = DESKTOP): Promise<Page> {
  const page = await visit(`/room/${room}`, device);
  await page.getByLabel("Your name").fill(name);
  await press(page, "Join");
  await page.getByRole("grid").waitFor();
  return page;
}

export function untilText(page: Page, text: string | RegExp): Promise<void> {
  return page.getByText(text).filter({ visible: true }).first().waitFor();
}

/** Opens the page in a room on a fixed layout, as the player who made it and so may see its replays. */
export async function playLayout(layout: string, flags = "--mode co-op"): Promise<Page> {
  const token = randomBytes(32).toString("hex");
  const room = createRoom(`${flags} --token ${token}`, layout);
  const localStorage = [{ name: "sweepers.1", value: JSON.stringify({ token, name: "ann" }) }];
  const storageState = { cookies: [], origins: [{ origin: server.url, localStorage }] };
  return visit(`/room/${room}`, { ...DESKTOP, storageState });
}

/** Has the page's player win ranked beginner games, through the API. */
export async function winSoloGames(page: Page, games: number): Promise<void> {
  const { token, name } = await page.evaluate(() =>
    JSON.parse(localStorage.getItem("sweepers.1")!),
  );
  const player = new ApiPlayer(server.url, token, name);
  for (let won = 0; won < games; won++) {
    await player.winSoloGame();
  }
}
