/** The map of the sectors around the view. It is fetched again as the view moves, and as time passes. */

import type { GetWorldMapResponse, SectorSummary } from "../api/gen/sweepers/v1/world_pb";
import { backoffMs, sleep } from "../api/retry";
import { world } from "../api/world";
import type { Coordinates } from "../board/cells";
import { contains, encloses, SIDE, sectorKey, widened, type Window, withMargin } from "./sectors";

/** The server's limit for one map. */
const MAX_MAPPED_SECTORS = 16_384;
/** A map takes in at least this many sectors on each side of the view. */
const MIN_MARGIN = 12;
const REFRESH_MS = 10_000;
const CHECK_MS = 150;
/** Earlier maps are kept for the parts that the latest does not have. */
const MAX_SHEETS = 4;

/** One answer from the server. */
export interface MapSheet {
  window: Window;
  sectors: Map<number, SectorSummary>;
  names: GetWorldMapResponse["names"];
}

/** How much of a sector's safe cells is open, from 0 to 1. */
export function openShare({ mines, safeLeft }: SectorSummary): number {
  return 1 - safeLeft / (SIDE * SIDE - mines);
}

export class WorldMap {
  /** Oldest first. */
  sheets: MapSheet[] = [];
  private inView: Window | undefined;
  private readonly closing = new AbortController();

  constructor(private readonly onLoad: (reply: GetWorldMapResponse) => void) {
    void this.run();
  }

  lookAt(inView: Window): void {
    this.inView = inView;
  }

  close(): void {
    this.closing.abort();
  }

  /** The latest that is known of a sector. A locked one has no summary. */
  summary(id: Coordinates): SectorSummary | undefined {
    return this.sheets.findLast(({ window }) => contains(window, id))?.sectors.get(sectorKey(id));
  }

  covers(sector: Coordinates): boolean {
    return this.sheets.some(({ window }) => contains(window, sector));
  }

  nameOf(diggerId: bigint): string | undefined {
    const key = String(diggerId);
    return this.sheets.findLast(({ names }) => key in names)?.names[key];
  }

  forgetName(diggerId: bigint): void {
    this.sheets.forEach(({ names }) => Reflect.deleteProperty(names, String(diggerId)));
  }

  private async run(): Promise<void> {
    const { signal } = this.closing;
    let loadedAt = 0;
    let failures = 0;
    while (!signal.aborted) {
      const { inView } = this;
      const latest = this.sheets.at(-1);
      const isCovered = inView && latest && encloses(latest.window, widened(inView, 2));
      const isStale = Date.now() - loadedAt > REFRESH_MS;
      try {
        if (inView && !document.hidden && (!isCovered || isStale)) {
          await this.load(inView);
          loadedAt = Date.now();
          failures = 0;
        }
      } catch (error) {
        // The feed tells the player about trouble with the connection.
        await sleep(backoffMs(++failures, error), signal);
      }
      await sleep(CHECK_MS, signal);
    }
  }

  private async load(inView: Window): Promise<void> {
    const margin = Math.max(MIN_MARGIN, inView.width >> 1, inView.height >> 1);
    const window = withMargin(inView, margin, MAX_MAPPED_SECTORS);
    const reply = await world.getWorldMap({ window }, { signal: this.closing.signal });
    const sectors = new Map(reply.sectors.map((sector) => [sectorKey(sector), sector]));
    const stillUseful = this.sheets.filter((sheet) => !encloses(window, sheet.window));
    this.sheets = [...stillUseful, { window, sectors, names: reply.names }].slice(-MAX_SHEETS);
    this.onLoad(reply);
  }
}
