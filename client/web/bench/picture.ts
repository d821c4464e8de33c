/** Makes docs/page.png from a real game against bots. Build the programs, and run `npm run picture`. */

import { launchChromium } from "../tests/browser";
import { Server } from "../tests/server";

const PLAYING_MS = 25_000;

const server = await Server.launch();
const browser = await launchChromium();
try {
  server.terminal(["create", "/friday", "--preset", "intermediate", "--stages", "3"]);
  const viewport = { width: 960, height: 560 };
  const page = await browser.newPage({ viewport, colorScheme: "dark" });
  server.terminal(["join", "/friday", "--name", "bob"], "bot medium\nbot hard\nsay good luck\n");
  await page.goto(`${server.url}/room/friday?name=ann`);
  await page.waitForTimeout(PLAYING_MS);
  await page.screenshot({ path: "../../docs/page.png" });
} finally {
  await browser.close();
  await server.close();
}
