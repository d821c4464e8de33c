/** Plays a replay, which is a recorded feed, by applying its frames to a view as a live feed is. */

import type { ReplayFrame, ReplayMove } from "../api/gen/sweepers/v1/game_pb";
import type { Cell } from "../board/cells";
import { RoomView } from "../room/view";

/** Playing begins this long before the first move, however long the player took to make it. */
const LEAD_IN_MS = 600;

export class Playback {
  view: RoomView;
  /** The time that is shown, counted as the frames' `atMs`. */
  atMs: number;
  readonly startMs: number;
  readonly endMs: number;
  /** Each player's latest move. */
  readonly lastMoves = new Map<number, ReplayMove>();
  /** The times at which moves were made, in order and without repeats. */
  private readonly moveTimes: number[];
  /** How many frames the view has been given. */
  private applied = 0;

  /** The first frame must be a snapshot. */
  constructor(private readonly frames: ReplayFrame[]) {
    this.moveTimes = [...new Set(frames.filter(isMove).map(({ atMs }) => Number(atMs)))];
    this.startMs = Math.max(0, (this.moveTimes[0] ?? 0) - LEAD_IN_MS);
    this.endMs = Number(frames.at(-1)?.atMs ?? 0);
    this.view = this.rewind();
    this.atMs = 0;
    this.seek(this.startMs);
  }

  get isAtEnd(): boolean {
    return this.atMs >= this.endMs;
  }

  /** Shows the game as it was at this time, and returns the cells that were uncovered on the way. */
  seek(ms: number): Cell[] {
    const target = Math.min(this.endMs, Math.max(this.startMs, ms));
    if (target < this.atMs) {
      this.view = this.rewind();
    }
    this.atMs = target;
    const uncovered: Cell[][] = [];
    let frame = this.frames[this.applied];
    while (frame && frame.atMs <= target) {
      uncovered.push(this.apply(frame));
      frame = this.frames[++this.applied];
    }
    return uncovered.flat();
  }

  /** Goes to the next move, or to the one before. */
  step(direction: 1 | -1): Cell[] {
    if (direction === 1) {
      return this.seek(this.moveTimes.find((time) => time > this.atMs) ?? this.endMs);
    }
    const made = this.moveTimes.filter((time) => time <= this.atMs);
    this.seek(made.at(-2) ?? this.startMs);
    return [];
  }

  private rewind(): RoomView {
    const event = this.frames[0]?.event?.event;
    if (event?.case !== "snapshot") {
      throw new Error("a replay must begin with a snapshot");
    }
    this.applied = 1;
    this.lastMoves.clear();
    return new RoomView(event.value, 0);
  }

  private apply({ atMs, event, moves }: ReplayFrame): Cell[] {
    moves.forEach((move) => this.lastMoves.set(move.playerId, move));
    if (event?.event.case === "snapshot") {
      this.view = new RoomView(event.event.value, Number(atMs));
    }
    return event?.event.case === "delta" ? this.view.apply(event.event.value, Number(atMs)) : [];
  }
}

/** An older server stored only the cells of an open. A spectator of a race sees only its progress. */
function isMove({ moves, event }: ReplayFrame): boolean {
  const delta = event?.event.case === "delta" ? event.event.value : undefined;
  const hasProgress = delta?.players.some((player) => player.opened > 0);
  return moves.length > 0 || !!hasProgress || !!delta?.cells.some((run) => run.playerId !== 0);
}
