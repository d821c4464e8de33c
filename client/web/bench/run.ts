/** Measures the page in Chromium against a real server. docs/performance.md has the method. */

import { create, toBinary } from "@bufbuild/protobuf";
import type { Page } from "playwright-core";

import { GetWorldMapResponseSchema } from "../src/api/gen/sweepers/v1/world_pb";
import { cell, centre, DESKTOP, fileBytes, launchChromium, PHONE, press } from "../tests/browser";
import { Server } from "../tests/server";

const ROUNDS = 5;
const CLICKS = 100;
const PAN_FRAMES = 120;
const FRAME_MS = 1000 / 60;
const SLOW_NETWORK = {
  offline: false,
  latency: 150,
  downloadThroughput: 1_600_000 / 8,
  uploadThroughput: 750_000 / 8,
};

const server = await Server.launch();
const browser = await launchChromium();
try {
  await measureLoading();
  await measureClicks();
  await measurePanning();
  await measureWorld();
} finally {
  await browser.close();
  await server.close();
}

function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? NaN;
}

/** The median and the range. */
function summary(values: number[]): string {
  const [low, middle, high] = [0, 0.5, 1].map((share) => percentile(values, share).toFixed(1));
  return `${middle} (${low}–${high})`;
}

async function play(page: Page, room: string, name: string): Promise<void> {
  await page.goto(`${server.url}/room/${room}?name=${name}`, { waitUntil: "commit" });
  await page.waitForFunction(() => document.querySelector("[role=gridcell]"));
}

/** From a link to a seat at a drawn board, with an empty cache. */
async function measureLoading(): Promise<void> {
  server.terminal(["create", "/load", "--mode", "co-op", "--preset", "expert"]);
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage(PHONE);
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Network.enable");
    await devtools.send("Network.emulateNetworkConditions", SLOW_NETWORK);
    await devtools.send("Emulation.setCPUThrottlingRate", { rate: 4 });
    await play(page, "load", `player${round}`);
    times.push(await page.evaluate(() => performance.now()));
    if (round === 0) {
      console.log(`The files of a room's link: ${((await fileBytes(page)) / 1000).toFixed(1)} kB`);
    }
    await page.close();
  }
  console.log(`From a link to a playable board, slowed down: ${summary(times)} ms`);
}

/** From the release of the button to the frame that paints the number, beside that move's call. */
async function measureClicks(): Promise<void> {
  // Each cell of the even rows is a number, so that a click opens only that cell.
  const layout = `${".".repeat(30)}\n${"*".repeat(30)}\n`.repeat(8);
  server.terminal(["create", "/click", "--mode", "co-op", "--board", "-"], layout);
  const page = await browser.newPage(DESKTOP);
  await play(page, "click", "player");
  const times: number[] = [];
  for (let index = 0; index < CLICKS; index++) {
    const [x, y] = [index % 30, 2 * Math.floor(index / 30)];
    const point = await centre(page, x, y);
    // A cell's attribute changes in the same animation frame that paints it.
    const timing = await cell(page, x, y).evaluateHandle((element) => ({
      result: new Promise<number>((resolve) => {
        let releasedAt = 0;
        addEventListener("mouseup", (event) => (releasedAt = event.timeStamp), { once: true });
        const observer = new MutationObserver(() => resolve(performance.now() - releasedAt));
        observer.observe(element, { attributeFilter: ["data-cell"] });
      }),
    }));
    await page.mouse.click(point.x, point.y, { delay: 40 });
    times.push(await timing.evaluate(({ result }) => result));
  }
  const calls = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => name.endsWith("/Play"))
      .map(({ duration }) => duration),
  );
  const [click, call] = [percentile(times, 0.95), percentile(calls, 0.95)];
  const ratio = click / (call + 2 * FRAME_MS);
  console.log(
    `From a click to its number, p95: ${click.toFixed(1)} ms; the round trip: ${call.toFixed(1)} ms;` +
      ` ratio to that and two frames: ${ratio.toFixed(2)}`,
  );
  await page.close();
}

/** The main thread's time for a frame while a phone pans, with cells of the same size. */
async function measurePanning(): Promise<void> {
  server.terminal(["create", "/expert", "--mode", "co-op", "--preset", "expert"]);
  server.terminal(["create", "/huge", "--mode", "co-op", "--size", "512x512", "--mines", "54000"]);
  const expert: number[] = [];
  const huge: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    expert.push(await panFrameMs("expert", `player${round}`));
    huge.push(await panFrameMs("huge", `player${round}`));
  }
  const ratio = percentile(huge, 0.5) / percentile(expert, 0.5);
  console.log(
    `Panning, a frame: 512×512 ${summary(huge)} ms; expert ${summary(expert)} ms;` +
      ` ratio ${ratio.toFixed(2)}`,
  );
}

async function panFrameMs(room: string, name: string): Promise<number> {
  const page = await browser.newPage(PHONE);
  await play(page, room, name);
  const board = page.locator(".board");
  const cellSize = (await page.getByRole("gridcell").first().boundingBox())?.width ?? NaN;
  const zoom = {
    ctrlKey: true,
    deltaY: -200 * Math.log(40 / cellSize),
    clientX: 195,
    clientY: 400,
  };
  await board.evaluate((it, event) => it.dispatchEvent(new WheelEvent("wheel", event)), zoom);
  return frameMsWhilePanning(page);
}

/** A frame of the world's map at its smallest scale, with 600 and with 6,000 cleared sectors in view. */
async function measureWorld(): Promise<void> {
  const small: number[] = [];
  const large: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    small.push(await worldFrameMs(600));
    large.push(await worldFrameMs(6_000));
  }
  const ratio = percentile(large, 0.5) / percentile(small, 0.5);
  console.log(
    `The world's map, a frame: 6,000 sectors ${summary(large)} ms; 600 ${summary(small)} ms;` +
      ` ratio ${ratio.toFixed(2)}`,
  );
}

/** Clearing that many sectors would take hours, so the map's reply is made up. */
async function worldFrameMs(sectorCount: number): Promise<number> {
  const width = Math.round(Math.sqrt(sectorCount / 2));
  const sectors = Array.from({ length: sectorCount }, (_, index) => ({
    x: (index % width) - (width >> 1),
    y: Math.floor(index / width) - width,
    mines: 150,
    creditedId: BigInt(1 + (index % 50)),
  }));
  const reply = toBinary(GetWorldMapResponseSchema, create(GetWorldMapResponseSchema, { sectors }));
  const body = Buffer.concat([grpcFrame(0, reply), grpcFrame(0x80, Buffer.from("grpc-status:0"))]);
  const page = await browser.newPage(PHONE);
  await page.route("**/GetWorldMap", (route) =>
    route.fulfill({ contentType: "application/grpc-web+proto", body }),
  );
  const mapLoaded = page.waitForResponse("**/GetWorldMap");
  await page.goto(`${server.url}/world?at=0,0&zoom=0.01`);
  await press(page, "Play");
  await mapLoaded;
  return frameMsWhilePanning(page);
}

function grpcFrame(flags: number, content: Uint8Array): Buffer {
  const header = Buffer.from([flags, 0, 0, 0, 0]);
  header.writeUInt32BE(content.length, 1);
  return Buffer.concat([header, content]);
}

/** It closes the page afterwards. */
async function frameMsWhilePanning(page: Page): Promise<number> {
  const board = page.locator(".board");
  await page.waitForTimeout(300);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const busySeconds = async (): Promise<number> => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return metrics.find((metric) => metric.name === "TaskDuration")?.value ?? NaN;
  };
  const before = await busySeconds();
  await board.evaluate(async (element, frames) => {
    for (let frame = 0; frame < frames; frame++) {
      const step = Math.floor(frame / 10) % 2 === 0 ? 7 : -7;
      element.dispatchEvent(new WheelEvent("wheel", { deltaX: step, deltaY: step }));
      await new Promise(requestAnimationFrame);
    }
  }, PAN_FRAMES);
  const busy = (await busySeconds()) - before;
  await page.close();
  return (1000 * busy) / PAN_FRAMES;
}
