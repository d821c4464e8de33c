import { expect, test } from "vitest";

import { click, PHONE, press, untilShown } from "./browser";
import { createRoom, join, LAYOUT, server, untilText, visit } from "./setup";

test("one tap starts a solo game, which has hints, a pause and other boards", async () => {
  const page = await visit("/");
  await page.getByText("Play solo").click();
  await press(page, "Options");
  await page.getByRole("radio", { name: "Expert" }).check();
  await page.getByLabel(/No guessing/).check();
  await press(page, "Start a new game");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await click(page, 29, 15);
  await page.locator('[data-cell="0"]').first().waitFor();
  await press(page, "Hint");
  await untilText(page, "This cell is safe.");
  await press(page, "Odds");
  await page
    .getByLabel(/ 100% chance of a mine/)
    .first()
    .waitFor({ state: "attached" });
  await press(page, "Pause");
  await untilText(page, "Paused");
  await press(page, "Resume");
  await page.getByText("Paused", { exact: true }).waitFor({ state: "detached" });
});

test("one tap starts a game against a bot, which plays", async () => {
  const page = await visit("/");
  await page.getByText("Play a bot").click();
  await page.locator(".standings li", { hasText: /easy bot\s*[1-9]/ }).waitFor();
});

test("a host makes a room, a friend follows its link, and the host removes them", async () => {
  const host = await visit("/new");
  await press(host, "Make the room");
  const link = await host.getByLabel("The link to this room").inputValue();
  const friend = await join(link.split("/").at(-1)!, "bob", PHONE);
  await untilText(friend, /Waiting for .* to start/);
  await host.getByLabel("Home").click();
  await host.getByText("Back to your last room").click();
  await press(host, "Start");
  await friend.locator('[data-cell="0"]').first().waitFor();
  await press(host, "Options");
  await press(host, "Remove bob");
  await untilText(friend, /You are watching|removed/);
});

test("a browser and a terminal share a board, and chat stays text", async () => {
  const room = createRoom("--mode co-op", LAYOUT);
  const page = await join(room, "<b>ann");
  const markup = "<img src=x onerror=alert(1)>";
  server.terminal(["join", `/${room}`, "--name", "bob"], `open 0 0\nsay ${markup}\n`);
  await untilShown(page, 3, 0, "1");
  await untilText(page, markup);
  await page.getByLabel("Say something").fill("well done");
  await press(page, "Send");
  await untilText(page, "<b>ann: well done");
  expect(await page.locator("img, b").count()).toBe(0);
});

test("a race ends in the same results for the racers and a spectator", async () => {
  const room = createRoom("--mode race --wait", "..*.\n");
  const ann = await join(room, "ann");
  const bob = await join(room, "bob");
  const spectator = await visit(`/watch/${room}`);
  await press(ann, "Start");
  for (const page of [ann, bob]) {
    await page.locator(".phase-card").waitFor({ state: "detached" });
    await click(page, 0, 0);
    await click(page, 3, 0);
    await untilText(page, /You finished|wins/);
  }
  await untilText(ann, "You win!");
  await untilText(spectator, "ann wins.");
  await press(ann, "Play again");
  await press(bob, "Play again");
  await untilShown(bob, 3, 0, "#");
});

test("in Flags, the player whose turn it is finds a mine", async () => {
  const room = createRoom("--mode flags", LAYOUT);
  const pages = [await join(room, "ann"), await join(room, "bob")];
  const mover = await Promise.any(
    pages.map((page) => untilText(page, "Your turn.").then(() => page)),
  );
  await click(mover, 4, 0);
  await click(mover, 0, 3);
  await untilText(mover, "You win!");
});

test("a mine freezes a player in a match", async () => {
  const room = createRoom("--stages 2 --wait", LAYOUT);
  const page = await join(room, "ann");
  await join(room, "bob");
  await press(page, "Start");
  await page.locator(".phase-card").waitFor({ state: "detached" });
  await click(page, 4, 0);
  await untilText(page, "You are frozen for");
});

test("two searchers meet in a rated race", async () => {
  for (const page of [await visit("/match"), await visit("/match")]) {
    await page.getByRole("button", { name: "Leave the race" }).waitFor();
  }
});

test("a try at the daily board ends in a line to share", async () => {
  const page = await visit("/daily");
  await press(page, "Play today's board");
  await page.locator('[data-cell="0"]').first().waitFor();
  const table = page.getByRole("button", { name: "See the day's table" });
  while (!(await table.isVisible())) {
    await page.keyboard.press("n");
    await page.keyboard.press("Space");
  }
  await table.click();
  expect(await page.getByLabel("A line to share").inputValue()).toContain(`${server.url}/daily`);
});

test("a recovery link moves a player to another browser, and reaches no log", async () => {
  const room = createRoom("--mode co-op", LAYOUT);
  const first = await join(room, "ann");
  await first.goto(`${server.url}/settings`);
  await press(first, "Show my recovery link");
  const { pathname, hash } = new URL(
    await first.getByLabel("Your recovery link").first().inputValue(),
  );
  const second = await visit(pathname + hash.slice(0, 30), PHONE);
  await untilText(second, "not complete");
  await second.goto(server.url + pathname + hash);
  await untilText(second, "This link belongs to ann.");
  expect(second.url()).not.toContain("#");
  await press(second, "Use it in this browser");
  await second.goto(`${server.url}/room/${room}`);
  await second.getByRole("grid").waitFor();
  expect(await second.locator(".standings li").count()).toBe(1);
  expect(server.log).not.toContain(hash.slice(1));
});

test("a link to a room that does not exist says so", async () => {
  await untilText(await visit("/room/nowhere"), /no such room|no room/i);
});

test("what the first release of the page stored still opens", async () => {
  const token = "ab".repeat(32);
  const stored = { token, name: "ann", theme: "light", holdMs: 350, hasResults: true };
  const localStorage = [{ name: "sweepers.1", value: JSON.stringify(stored) }];
  const page = await visit("/", {
    colorScheme: "dark",
    storageState: { cookies: [], origins: [{ origin: server.url, localStorage }] },
  });
  await page.getByText("Save your recovery link").click();
  await press(page, "Show my recovery link");
  expect(await page.getByLabel("Your name").inputValue()).toBe("ann");
  expect(await page.locator("html").getAttribute("data-theme")).toBe("light");
  expect(await page.getByLabel("Your recovery link").first().inputValue()).toContain(token);
});
