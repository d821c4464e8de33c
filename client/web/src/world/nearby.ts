/** The other people in the world: where they look, what they point at, and what they say. */

import type { Visitor, WatchWorldResponse, WorldChatLine } from "../api/gen/sweepers/v1/world_pb";
import { world } from "../api/world";
import type { Coordinates } from "../board/cells";

const VISITOR_MS = 12_000;
const PING_MS = 4_000;
const MAX_VISITORS = 200;
const MAX_LINES = 50;
/** The server is told the player's place this soon after it changes, and this often otherwise. */
const MOVED_INTERVAL_MS = 700;
const STILL_INTERVAL_MS = 5_000;

/** Somebody at a place, until a time on `performance.now()`. */
export interface Sighting extends Coordinates {
  id: bigint;
  name: string;
  until: number;
}

export class NearbyPlayers {
  /** Oldest first. */
  chat: WorldChatLine[] = [];
  /** The players whose chat and pings the viewer does not want. */
  readonly hidden = new Set<number>();
  private readonly looking = new Map<bigint, Sighting>();
  private readonly pointing = new Map<bigint, Sighting>();
  private told = { place: "", at: 0 };

  constructor(private readonly ownId: bigint) {}

  get visitors(): Sighting[] {
    return current(this.looking).filter(({ id }) => id !== this.ownId);
  }

  get pings(): Sighting[] {
    return current(this.pointing).filter(({ id }) => !this.hidden.has(Number(id)));
  }

  /** Applies a feed's message, and returns whoever has just asked the viewer to look. */
  apply({ visitors, chat, deletedChatIds, erasedIds }: WatchWorldResponse): Visitor | undefined {
    for (const { id, name, place, ping } of visitors) {
      const sightings = ping ? this.pointing : this.looking;
      const until = performance.now() + (ping ? PING_MS : VISITOR_MS);
      if (sightings.size < MAX_VISITORS || sightings.has(id)) {
        sightings.set(id, { id, name, x: place?.x ?? 0, y: place?.y ?? 0, until });
      }
    }
    for (const id of erasedIds) {
      this.looking.delete(id);
      this.pointing.delete(id);
    }
    if (chat.length + deletedChatIds.length + erasedIds.length > 0) {
      // Each new feed repeats the latest lines.
      const lines = new Map([...this.chat, ...chat].map((line) => [line.id, line]));
      this.chat = [...lines.values()]
        .filter(({ id, diggerId }) => !deletedChatIds.includes(id) && !erasedIds.includes(diggerId))
        .sort((a, b) => Number(a.id - b.id))
        .slice(-MAX_LINES);
    }
    return visitors.findLast(
      ({ id, ping }) => ping && id !== this.ownId && !this.hidden.has(Number(id)),
    );
  }

  /** Lets the others see where the player looks. Call it several times a second. */
  lookAt({ x, y }: Coordinates): void {
    const place = `${x},${y}`;
    const interval = place === this.told.place ? STILL_INTERVAL_MS : MOVED_INTERVAL_MS;
    if (!document.hidden && performance.now() - this.told.at >= interval) {
      this.told = { place, at: performance.now() };
      world.pointInWorld({ place: { x, y } }).catch(() => {});
    }
  }
}

/** Drops the sightings that have run out, and returns the rest. */
function current(sightings: Map<bigint, Sighting>): Sighting[] {
  for (const [id, { until }] of sightings) {
    if (until < performance.now()) {
      sightings.delete(id);
    }
  }
  return [...sightings.values()];
}
