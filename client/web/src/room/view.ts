/** A room as its feed has shown it so far. Times are in milliseconds, on `performance.now()`. */

import { create } from "@bufbuild/protobuf";

import {
  type CellRun,
  type Delta,
  LogKind,
  type LogLine,
  Phase,
  type Player,
  type PlayerResult,
  type Progress,
  ProgressSchema,
  type RoomTable,
  type Settings,
  SettingsSchema,
  type Snapshot,
} from "../api/gen/sweepers/v1/game_pb";
import { type Cell, Geometry, isCovered } from "../board/cells";

const LOG_LINES = 30;

/** A player, with the times at which their countdowns end. */
export interface Seat extends Player {
  waitsUntil: number;
  forfeitsAt: number;
}

export class RoomView extends Geometry {
  version: bigint;
  readonly settings: Settings;
  readonly nextSettings: Settings | undefined;
  readonly you: number;
  readonly isLocked: boolean;
  /** Each cell's character, as in `CellRun`. */
  readonly tiles: string[];
  readonly openedBy: Uint32Array;
  readonly players = new Map<number, Seat>();
  progress: Progress;
  /** Events and chat. */
  log: LogLine[];
  /** The chat alone, which reaches further back. */
  chat: LogLine[];
  table: RoomTable | undefined;
  readonly showsBoards: boolean;
  /** In a challenge, the time to beat. */
  readonly challengeMs: bigint | undefined;
  results: PlayerResult[];
  /** The cells that count against the number of mines: flags, and mines that are known. */
  private minesMarked = 0;
  private progressAt: number;

  constructor(snapshot: Snapshot, now: number) {
    super(snapshot.settings?.width ?? 0, snapshot.settings?.height ?? 0);
    this.version = snapshot.version;
    this.settings = snapshot.settings ?? create(SettingsSchema);
    this.nextSettings = snapshot.nextSettings;
    this.you = snapshot.you;
    this.isLocked = snapshot.locked;
    this.tiles = Array.from(snapshot.rows.join(""));
    this.minesMarked = this.tiles.filter(countsAsMine).length;
    this.openedBy = new Uint32Array(this.tiles.length);
    this.openedBy.set(snapshot.openedBy.slice(0, this.tiles.length));
    this.progress = snapshot.progress ?? create(ProgressSchema);
    this.progressAt = now;
    this.log = snapshot.log;
    this.chat = snapshot.chat;
    this.table = snapshot.table;
    this.showsBoards = snapshot.showsBoards;
    this.challengeMs = snapshot.challengeMs;
    this.results = snapshot.results;
    this.updatePlayers(snapshot.players, now);
  }

  /** Applies a delta, and returns the cells that it has uncovered. */
  apply(delta: Delta, now: number): Cell[] {
    this.version = delta.version;
    const uncovered = this.setCells(delta.cells, () => true);
    this.updatePlayers(delta.players, now);
    for (const id of delta.leftPlayerIds) {
      this.players.delete(id);
    }
    if (delta.progress) {
      this.progress = delta.progress;
      this.progressAt = now;
    }
    if (delta.log.length > 0) {
      this.log = [...this.log, ...delta.log].slice(-LOG_LINES);
    }
    const said = delta.log.filter(({ kind }) => kind === LogKind.CHAT);
    if (said.length > 0) {
      this.chat = [...this.chat, ...said].slice(-LOG_LINES);
    }
    this.table = delta.table ?? this.table;
    if (delta.results.length > 0) {
      this.results = delta.results;
    }
    return uncovered;
  }

  /**
   * Shows the cells that a reply has uncovered before the feed does, and returns them. Marks are left
   * to the feed, because they can change again and must keep their order.
   */
  uncoverEarly(runs: CellRun[]): Cell[] {
    return this.setCells(runs, (tile) => !isCovered(tile));
  }

  private setCells(runs: CellRun[], accepts: (tile: string) => boolean): Cell[] {
    const uncovered: Cell[] = [];
    for (const run of runs) {
      const start = this.cellAt(run.x, run.y);
      const length = Math.min(run.cells.length, this.width - run.x);
      for (let offset = 0; start !== undefined && offset < length; offset++) {
        const cell = start + offset;
        const before = this.tile(cell);
        const tile = run.cells.charAt(offset);
        // A mark that arrives late must not cover a cell that a reply has uncovered.
        if (!accepts(tile) || (isCovered(tile) && !isCovered(before))) {
          continue;
        }
        this.tiles[cell] = tile;
        this.minesMarked += Number(countsAsMine(tile)) - Number(countsAsMine(before));
        if (isCovered(before) && !isCovered(tile) && run.playerId !== 0) {
          this.openedBy[cell] = run.playerId;
          uncovered.push(cell);
        }
      }
    }
    return uncovered;
  }

  private updatePlayers(players: Player[], now: number): void {
    for (const player of players) {
      const forfeitsAt = player.forfeitMs > 0 ? now + player.forfeitMs : 0;
      this.players.set(player.id, { ...player, waitsUntil: now + player.waitMs, forfeitsAt });
    }
  }

  get me(): Seat | undefined {
    return this.players.get(this.you);
  }

  get phase(): Phase {
    return this.progress.phase;
  }

  get takesMoves(): boolean {
    return this.phase === Phase.READY || this.phase === Phase.PLAYING;
  }

  get isOver(): boolean {
    return this.phase === Phase.CLEARED || this.phase === Phase.LOST;
  }

  /** Whether the game is over, and no further stage follows by itself. */
  get isFinished(): boolean {
    return this.isOver && this.progress.countdownMs === 0;
  }

  get minesLeft(): number {
    return this.settings.mines - this.minesMarked;
  }

  tile(cell: Cell): string {
    return this.tiles[cell] ?? "#";
  }

  canMove(now: number): boolean {
    return this.me !== undefined && this.me.mayMove && this.me.waitsUntil <= now;
  }

  elapsedMs(now: number): number {
    const running = this.phase === Phase.PLAYING ? now - this.progressAt : 0;
    return Number(this.progress.elapsedMs) + Math.max(0, running);
  }

  countdownMs(now: number): number {
    const passed = this.progress.awaitingPlayers ? 0 : now - this.progressAt;
    return Math.max(0, this.progress.countdownMs - passed);
  }

  /** The time until the stage ends because nobody moves, or 0 if it has no such limit. */
  idleLeftMs(now: number): number {
    return Math.max(0, this.progress.idleLeftMs - (now - this.progressAt));
  }

  /** The players who are not absent, in the order in which they joined. */
  get company(): Seat[] {
    return [...this.players.values()].filter((seat) => !seat.absent);
  }

  /** The same players, best first. A very large room has no ranks, and goes by places and points. */
  standings(): Seat[] {
    const place = (seat: Seat): number => seat.place || Number.MAX_SAFE_INTEGER;
    return this.company.sort(
      (a, b) =>
        a.rank - b.rank || place(a) - place(b) || Number(b.points ?? 0) - Number(a.points ?? 0),
    );
  }
}

function countsAsMine(tile: string): boolean {
  return "FX!AB".includes(tile);
}
