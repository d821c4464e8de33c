/** A live connection to the world: what is in view, who is around, and the player's moves. */

import { errorText, reason } from "../api/errors";
import {
  type Digger,
  type DigKind,
  DigOutcome,
  type DigResponse,
  type JoinWorldResponse,
  type WatchWorldResponse,
} from "../api/gen/sweepers/v1/world_pb";
import { MoveQueue, storedQueue, storeQueue } from "../api/moveQueue";
import type { Connection } from "../api/stream";
import { world } from "../api/world";
import type { Coordinates } from "../board/cells";
import { Emitter } from "../emitter";
import { announcement, type Notice, notice } from "../ui/status";
import { NearbyPlayers } from "./nearby";
import { Lookout } from "./lookout";
import { WorldMap } from "./map";
import type { Window } from "./sectors";
import { Terrain } from "./terrain";

const QUEUE_NAME = "@world";
const MAX_DIGGERS = 200;
/** A player is shown for this long after their last move. */
const SHOWN_FOR_MS = 120_000;
/** A move that the server has played is drawn as on its way until the feed shows it, or for this long. */
const MAX_FEED_DELAY_MS = 3_000;

export interface Dig extends Coordinates {
  kind: DigKind;
}

/** Another player, and where they are. */
export interface Neighbour extends Coordinates {
  id: bigint;
  name: string;
  bot?: boolean;
}

/** Every event also means that the state has changed. */
export interface WorldEvent {
  uncovered?: Coordinates[];
  /** The player's own move that was a mistake. */
  mistake?: Dig;
}

export class WorldSession extends Emitter<WorldEvent> {
  readonly terrain = new Terrain();
  readonly map = new WorldMap(({ diggers }) => {
    diggers.forEach((digger) => this.notePlayer(digger));
    this.emit({});
  });
  readonly ownId: bigint;
  readonly nearby: NearbyPlayers;
  score: bigint;
  /** The end of the freeze that follows a mistake. */
  frozenUntil = 0;
  connection: Connection = { state: "connecting" };
  notice: Notice | undefined;

  private readonly ownName: string;
  /** Each with the time at which this page first heard of their latest move. */
  private readonly diggers = new Map<bigint, Digger & { seenAt: number }>();
  private readonly queue: MoveQueue<Dig, DigResponse>;
  private answered: { move: Dig; until: number }[] = [];
  private announcedAtMs = 0n;
  private readonly lookout = new Lookout({
    onMessage: (message) => this.onMessage(message),
    onConnection: (connection) => {
      this.connection = connection;
      if (connection.state === "refused") {
        this.close();
      }
      this.emit({});
    },
  });

  constructor({ you, score }: JoinWorldResponse) {
    super();
    this.ownId = you?.id ?? 0n;
    this.nearby = new NearbyPlayers(this.ownId);
    this.ownName = you?.name ?? "";
    this.score = score;
    this.queue = new MoveQueue<Dig, DigResponse>(
      {
        send: (moves, requestId, signal) => world.dig({ moves, requestId }, { signal }),
        onPlayed: (moves, reply) => this.onPlayed(moves, reply),
        // A move that came just after a mistake is not worth a message.
        onRefused: (error) => reason(error) === "TOO_SOON" || this.notify(errorText(error)),
        onChange: (state) => {
          storeQueue(QUEUE_NAME, state);
          this.emit({});
        },
      },
      storedQueue(QUEUE_NAME),
    );
  }

  close(): void {
    this.lookout.close();
    this.map.close();
    this.queue.close();
  }

  /** Tells the session which sectors are in view. It is cheap to call for every frame. */
  lookAt(inView: Window): void {
    this.lookout.lookAt(inView);
    this.map.lookAt(inView);
  }

  dig(move: Dig): void {
    if (!this.queue.add(move)) {
      this.notify("That move was not made, because too many are waiting for the server.");
    }
  }

  notify(text: string): void {
    this.notice = notice(text);
    this.emit({});
  }

  /** The player's moves that the feed may not have shown yet, oldest first. */
  get pendingMoves(): Dig[] {
    this.answered = this.answered.filter(({ until }) => until > performance.now());
    return [...this.answered.map(({ move }) => move), ...this.queue.moves];
  }

  /** The other players: where they look now, or else where they have lately moved. */
  get neighbours(): Neighbour[] {
    const since = performance.now() - SHOWN_FOR_MS;
    const diggers = [...this.diggers.values()].filter(({ seenAt }) => seenAt > since);
    const byId = new Map<bigint, Neighbour>(
      [...diggers, ...this.nearby.visitors].map((it) => [it.id, it]),
    );
    return [...byId.values()];
  }

  /** An erased player has no name. */
  nameOf(id: bigint): string | undefined {
    return id === this.ownId ? this.ownName : (this.diggers.get(id)?.name ?? this.map.nameOf(id));
  }

  /** Whether a sector is known to be locked. One that has not been loaded yet is not. */
  isLocked(sector: Coordinates): boolean {
    const isKnown = this.lookout.covers(sector) || this.map.covers(sector);
    return isKnown && !this.terrain.sector(sector) && !this.map.summary(sector);
  }

  /** The id of the digger whom a sector is credited to, or 0 if it is not cleared. */
  creditOf(sector: Coordinates): bigint {
    return this.terrain.sector(sector)?.creditedId || (this.map.summary(sector)?.creditedId ?? 0n);
  }

  private notePlayer(digger: Digger): void {
    const known = this.diggers.get(digger.id);
    if (digger.id === this.ownId || (known && known.dugAtMs >= digger.dugAtMs)) {
      return;
    }
    // A map keeps its order of insertion, so the first entry is the one that was heard of longest ago.
    this.diggers.delete(digger.id);
    this.diggers.set(digger.id, { ...digger, seenAt: performance.now() });
    const [oldest] = this.diggers.keys();
    if (this.diggers.size > MAX_DIGGERS && oldest !== undefined) {
      this.diggers.delete(oldest);
    }
  }

  private onMessage(message: WatchWorldResponse): void {
    const uncovered = this.terrain.apply(message);
    const pinger = this.nearby.apply(message);
    if (pinger) {
      this.notice = notice(`${pinger.name} points at ${pinger.place?.x}, ${pinger.place?.y}.`);
    }
    message.diggers.forEach((digger) => this.notePlayer(digger));
    for (const id of message.erasedIds) {
      this.diggers.delete(id);
      this.map.forgetName(id);
    }
    const creditedId = message.changes.find((change) => change.creditedId !== 0n)?.creditedId;
    if (creditedId) {
      const who = creditedId === this.ownId ? "you" : (this.nameOf(creditedId) ?? "another player");
      this.notice = notice(`A sector is cleared, and credited to ${who}.`);
    }
    // Every new feed repeats the announcement that stands.
    if (message.announcement && message.announcement.madeAtMs !== this.announcedAtMs) {
      this.announcedAtMs = message.announcement.madeAtMs;
      this.notice = announcement(message.announcement.text);
    }
    this.emit({ uncovered });
  }

  private onPlayed(moves: Dig[], { outcomes, score, frozenMs }: DigResponse): void {
    const now = performance.now();
    const withOutcome = (outcome: DigOutcome): Dig[] =>
      moves.filter((_, index) => outcomes[index] === outcome);
    this.score = score;
    this.frozenUntil = now + frozenMs;
    this.answered.push(
      ...withOutcome(DigOutcome.RIGHT).map((move) => ({ move, until: now + MAX_FEED_DELAY_MS })),
    );
    if (withOutcome(DigOutcome.OUT_OF_REACH).length > 0) {
      this.notice = notice("You can only play cells that touch an open one.");
    }
    this.emit({ mistake: withOutcome(DigOutcome.MISTAKE)[0] });
  }
}
