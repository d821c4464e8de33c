import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";

import { click, DESKTOP, PHONE, press } from "./browser";
import { createRoom, LAYOUT, server, untilText, visit, winSoloGames } from "./setup";

async function expectNoViolations(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
  const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`);
  expect.soft(found, page.url()).toEqual([]);
}

test.each([
  ["a dark phone", { ...PHONE, colorScheme: "dark" as const }],
  ["a light desktop", { ...DESKTOP, colorScheme: "light" as const }],
])("axe finds nothing on %s", { timeout: 240_000 }, async (_, device) => {
  const page = await visit("/", { ...device, reducedMotion: "reduce" });
  const check = async (text: string | RegExp, path?: string) => {
    if (path) {
      await page.goto(server.url + path);
    }
    await untilText(page, text);
    await expectNoViolations(page);
  };
  await check("Play solo");
  await check("Your name", `/room/${createRoom("--mode co-op", LAYOUT)}`);
  await press(page, "Join");
  await click(page, 4, 0);
  await check("You hit a mine.");
  await press(page, "Options");
  await check("Add a bot");
  await check("Open every cell", "/solo");
  await press(page, "Help");
  await page.getByRole("dialog").waitFor();
  await expectNoViolations(page);
  await check("Make the room", "/new");
  await press(page, "Make the room");
  await check("Invite your friends");
  await check("to start", new URL(page.url()).pathname.replace("room", "screen"));
  await check("lobby", "/rooms");
  await check("Looking for an opponent", "/match");
  await check("The day's best", "/daily");
  await check("Recovery link", "/settings");
  await check("There is no page", "/nowhere");

  await check("How the world works", "/world");
  await press(page, "Play");
  await check("% open");
  await press(page, "Map");
  await check("Choose a place");
  await check("Drill one pattern", "/learn");
  await check("Show me", "/drill");
  await check("Start with the highlighted cell.", "/tutorial");
  await winSoloGames(page, 2);
  await check("Your games", "/stats");
  await page.getByTitle("Open the review").first().click();
  await check(/^move \d+ of/);
  await check("Back", new URL(page.url()).pathname.replace("review", "replay"));
  await check("Whoever opens", new URL(page.url()).pathname.replace("replay", "challenge"));
  await check("Cleared in", "/player");
  await check("This week", "/scores");
  await check("Nobody is on the ladder", "/ladder");
});
