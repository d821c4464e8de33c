import { readFileSync } from "node:fs";

import type { Page } from "playwright-core";
import { expect, test } from "vitest";

import { fileBytes, press } from "./browser";
import { server, untilText, visit, winSoloGames } from "./setup";

async function named(name: string): Promise<Page> {
  const page = await visit("/settings");
  await page.getByLabel("Your name").fill(name);
  await press(page, "Save");
  await page.getByRole("button", { name: "Saved" }).waitFor();
  return page;
}

test("statistics have a table that sorts, and an export in which a name stays text", async () => {
  const page = await named('=1+1,"x"');
  await winSoloGames(page, 3);
  await page.goto(`${server.url}/stats`);
  await untilText(page, "Won 3 of 3");
  await page.getByRole("img", { name: /^From .* s to/ }).waitFor();
  const times = async () => (await page.locator("td:nth-child(3)").allInnerTexts()).map(parseFloat);
  await press(page, "Time");
  await page.waitForURL(/sort=time$/);
  const fastestFirst = await times();
  expect(fastestFirst).toEqual(fastestFirst.toSorted((a, b) => a - b));
  await press(page, "Time");
  await page.waitForURL(/sort=-time$/);
  await page.reload();
  await page.locator("th[aria-sort=descending]", { hasText: "Time" }).waitFor();
  expect(await times()).toEqual(fastestFirst.toReversed());

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    press(page, "Export as CSV"),
  ]);
  const lines = readFileSync(await download.path(), "utf8")
    .trim()
    .split("\n");
  expect(lines).toHaveLength(4);
  expect(lines[1]).toContain(`beginner, no-guess","'=1+1,""x""",`);
  const token = await page.evaluate(() => JSON.parse(localStorage.getItem("sweepers.1")!).token);
  const fromTerminal = server.terminal(["stats", "--csv", "--token", token]).trim().split("\n");
  expect(lines).toEqual(fromTerminal.map((line) => line.replaceAll(/\.0(?=,)/g, "")));
});

test("a high score leads to its player and its replay, until they erase themselves", async () => {
  const page = await named("<i>Quillon");
  await winSoloGames(page, 1);
  const visitor = await visit("/scores");
  const row = visitor.getByRole("listitem").filter({ hasText: "<i>Quillon" });
  await row.getByTitle("Watch the replay").click();
  await untilText(visitor, "Cleared in");
  await visitor.goBack();
  await row.getByText("<i>Quillon").click();
  await visitor.getByRole("heading", { name: "<i>Quillon" }).waitFor();
  await untilText(visitor, "Solo beginner no guess");

  const stored = () => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  const otherTab = await page.context().newPage();
  await otherTab.goto(`${server.url}/drill`);
  await press(otherTab, "Show me");
  const token = /[0-9a-f]{64}/.exec(await stored())![0];
  await page.goto(`${server.url}/settings`);
  await press(page, "Erase me…");
  await press(page, "Erase me for good");
  await untilText(page, "You have been erased");
  await press(otherTab, "Next");
  await press(otherTab, "Show me");
  await otherTab.getByLabel("Home").click();
  await untilText(otherTab, "Play solo");
  expect(await stored()).not.toMatch(new RegExp(`${token}|Quillon`));
  expect(await stored()).toContain('answered\\":1');
  await visitor.reload();
  await visitor.getByRole("alert").waitFor();
  expect(await visitor.content()).not.toContain("Quillon");
});

test.each([
  ["/replay/0123456789abcdef", /no such replay|no replay/i],
  ["/review/nonsense", /replay/i],
  ["/player/00000000", /no such player/],
  ["/player/x", /tag/i],
  ["/ladder?page=x", /page token/i],
  ["/world?at=12", /names no place/],
  ["/world?at=999999999999,0", /names no place/],
  ["/drill?pattern=99", /no such pattern/],
  ["/replay", /no page at this address/],
])("the bad link %s says what is wrong, and leads home", async (path, text) => {
  const page = await visit(path);
  expect(await page.getByRole("alert").innerText()).toMatch(text);
  await page.getByText("Go to the home page").click();
  await untilText(page, "Play solo");
});

test("a part whose file is gone after an upgrade asks for a reload", async () => {
  const page = await visit("/");
  await page.route("**/assets/Statistics-*", (route) => route.fulfill({ status: 404 }), {
    times: 1,
  });
  await page.getByText("Statistics").click();
  await untilText(page, "Sweepers has been updated");
  await press(page, "Try again");
  await untilText(page, "There are no statistics yet.");
});

test("a room's link loads under 100 kB, and the page can go on a home screen", async () => {
  const page = await visit("/room/lobby?name=ann");
  await page.getByRole("grid").waitFor();
  const bytes = await fileBytes(page);
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(100_000);
  const devtools = await page.context().newCDPSession(page);
  const { errors, data } = await devtools.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  for (const { src } of JSON.parse(data!).icons) {
    expect((await fetch(server.url + src)).headers.get("content-type")).toBe("image/png");
  }
});
