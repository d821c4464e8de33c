import type { Page } from "playwright-core";
import { expect, test } from "vitest";

import { click, PHONE, press, untilShown } from "./browser";
import { createRoom, join, LAYOUT, server, untilText, visit, winSoloGames } from "./setup";

async function finishRace(page: Page): Promise<void> {
  await page.locator(".phase-card").waitFor({ state: "detached" });
  await click(page, 0, 0);
  await click(page, 3, 0);
  await untilText(page, /You finished|wins|You win/);
}

test("a projector shows the link, a pause, the boards if the host agrees, and the table", async () => {
  const room = createRoom("--mode race --wait", "..*.\n");
  const ann = await join(room, "ann");
  const bob = await join(room, "bob", PHONE);
  await press(ann, "Options");
  const opened = ann.context().waitForEvent("page");
  await ann.getByText("Open the big screen").click();
  const screen = await opened;
  await screen.getByRole("img", { name: "QR code of the link" }).waitFor();
  await press(ann, "Close");
  await press(ann, "Start");
  await untilText(screen, "0%");
  expect(await screen.locator("canvas").count()).toBe(0);

  await press(ann, "Pause");
  await untilText(bob, "Paused by ann");
  await untilText(screen, "Paused by ann");
  await press(ann, "Resume");
  await press(ann, "Options");
  await ann.getByLabel(/Show the racers' boards/).click();
  await screen.getByRole("img", { name: "The board of bob" }).waitFor();
  await press(ann, "Close");

  await finishRace(bob);
  await finishRace(ann);
  await untilText(bob, "Table: 1st (+2)");
  await server.kill();
  await server.start();
  await screen.reload();
  await screen.locator(".room-table li", { hasText: /^1 bob 1 win\+2 2$/ }).waitFor();
  await press(ann, "Options");
  await press(ann, "Reset the table");
  await press(ann, "Really reset the table");
  await screen.locator(".room-table").waitFor({ state: "detached" });
});

test("a player hides and reports chat, and the host mutes its author", async () => {
  const room = createRoom("--mode co-op", LAYOUT);
  const ann = await join(room, "ann");
  const bob = await join(room, "bob");
  await untilText(bob, "You win by opening every cell");
  const say = async (text: string) => {
    await bob.getByLabel("Say something").fill(text);
    await press(bob, "Send");
  };
  await say("rude");
  await press(ann, "bob");
  await press(ann, "Report and hide");
  await untilText(ann, "Show the 1 hidden player again");
  expect(await ann.getByText("rude").count()).toBe(0);

  await press(ann, "Options");
  await press(ann, "Mute bob");
  await untilText(bob, "muted");
  await say("ruder");
  await untilText(bob, "The host has muted you");
});

test("after a rated race, one offers a rematch and the other accepts it", async () => {
  const pages = [await visit("/match"), await visit("/match", PHONE)] as const;
  await pages[0].locator('[data-cell="0"]').first().waitFor();
  // A restart calls the race off, which is the quickest way to its end.
  await server.kill();
  await server.start();
  await press(pages[0], "Rematch");
  await untilText(pages[1], "offers a rematch, which is not rated.");
  await press(pages[1], "Accept");
  await pages[0].getByRole("heading", { name: "Race", exact: true }).waitFor();
  await pages[0].locator('[data-cell="0"]').first().waitFor();
});

test("a challenge leads to a race, or to the board of a win", async () => {
  const ann = await visit("/challenge");
  const link = await ann.getByLabel("The link to this room").inputValue();
  const bob = await join(link.split("/").at(-1)!, "bob");
  await bob.locator('[data-cell="0"]').first().waitFor();

  await winSoloGames(ann, 1);
  await ann.goto(`${server.url}/player`);
  const replay = await ann.getByRole("link", { name: "Solo · beginner" }).getAttribute("href");
  await ann.goto(server.url + replay!.replace("replay", "challenge"));
  await bob.goto(await ann.getByLabel("The link to this challenge").inputValue());
  await press(bob, "Try to beat it");
  await untilText(bob, "The time to beat is");
  await untilShown(bob, 4, 4, "0");
});

test("in the world, players see each other before they dig, and can point and talk", async () => {
  const [ann, bob] = [await visit("/world?at=16,16"), await visit("/world?at=18,16")];
  await press(ann, "Play");
  await press(bob, "Play");
  await ann.getByRole("button", { name: /cells? away/ }).waitFor();
  await press(bob, "Point");
  await click(bob, 20, 17);
  await untilText(ann, "points at 20, 17.");
  await bob.getByLabel("Say something").fill("<b>here");
  await press(bob, "Send");
  await untilText(ann, "<b>here");
});
