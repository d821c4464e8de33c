/** Chromium, and the steps that a player takes in it. */

import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  type Locator,
  type Page,
} from "playwright-core";

export const DESKTOP: BrowserContextOptions = { viewport: { width: 1440, height: 900 } };
export const PHONE: BrowserContextOptions = {
  viewport: { width: 390, height: 844 },
  deviceScaleFactor: 3,
  hasTouch: true,
  isMobile: true,
};

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
}

export function cell(page: Page, x: number, y: number): Locator {
  return page.locator(`[role=gridcell][data-x="${x}"][data-y="${y}"]`);
}

/** The middle of a cell on the screen. */
export async function centre(page: Page, x: number, y: number): Promise<{ x: number; y: number }> {
  const box = await cell(page, x, y).boundingBox();
  if (!box) {
    throw new Error(`the cell ${x}, ${y} is not in view`);
  }
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

export async function click(
  page: Page,
  x: number,
  y: number,
  button: "left" | "middle" | "right" = "left",
): Promise<void> {
  const point = await centre(page, x, y);
  await page.mouse.click(point.x, point.y, { button });
}

/** Waits until a cell shows `tile`, a character as in the API. */
export function untilShown(page: Page, x: number, y: number, tile: string): Promise<void> {
  return cell(page, x, y)
    .and(page.locator(`[data-cell="${tile}"]`))
    .waitFor();
}

export function press(page: Page, name: string | RegExp): Promise<void> {
  return page.getByRole("button", { name, exact: true }).first().click();
}

/** The bytes of all the files that a page has loaded, as they were sent. */
export function fileBytes(page: Page): Promise<number> {
  return page.evaluate(() =>
    performance
      .getEntries()
      .filter((entry) => entry instanceof PerformanceResourceTiming)
      .filter(({ name }) => !name.includes("/sweepers.v1."))
      .reduce((sum, file) => sum + file.encodedBodySize, 0),
  );
}
