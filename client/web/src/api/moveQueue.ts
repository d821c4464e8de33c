/**
 * Sends a player's moves in order, one batch at a time. A batch is repeated with the same request id
 * until the server has answered it, so a move is neither lost nor played twice.
 */

import { randomHex } from "../random";
import { isTemporary } from "./errors";
import { backoffMs, sleep } from "./retry";

const MAX_BATCH = 100;
const MAX_WAITING = 1_000;

interface AnyMove {
  x: number;
  y: number;
  /** The world has no stages. */
  stage?: number;
}

/** All that is needed to go on after a reload. */
export interface QueueState<Move> {
  /** Oldest first. */
  moves: Move[];
  /** The batch that may have reached the server. It is the first `length` moves. */
  batch?: { requestId: string; length: number };
}

export interface QueueHandlers<Move, Reply> {
  send: (moves: Move[], requestId: string, signal: AbortSignal) => Promise<Reply>;
  onPlayed: (moves: Move[], reply: Reply) => void;
  onRefused: (error: unknown) => void;
  /** Is called after every change, and before a new batch is sent. */
  onChange: (state: QueueState<Move>) => void;
}

export class MoveQueue<Move extends AnyMove, Reply extends { outcomes: unknown[] }> {
  private readonly closing = new AbortController();
  private isSending = false;

  constructor(
    private readonly handlers: QueueHandlers<Move, Reply>,
    private readonly state: QueueState<Move> = { moves: [] },
  ) {
    void this.sendAll();
  }

  /** The moves that the server has not answered yet. */
  get moves(): readonly Move[] {
    return this.state.moves;
  }

  /** Returns false if too many moves are waiting already. */
  add(move: Move): boolean {
    if (this.state.moves.length >= MAX_WAITING) {
      return false;
    }
    this.state.moves.push(move);
    this.handlers.onChange(this.state);
    void this.sendAll();
    return true;
  }

  close(): void {
    this.closing.abort();
  }

  private async sendAll(): Promise<void> {
    if (this.isSending) {
      return;
    }
    this.isSending = true;
    let failures = 0;
    while (this.state.moves.length > 0 && !this.closing.signal.aborted) {
      try {
        await this.sendBatch();
        failures = 0;
      } catch (error) {
        await sleep(backoffMs(++failures, error), this.closing.signal);
      }
    }
    this.isSending = false;
  }

  /** Throws if the batch must be sent again. */
  private async sendBatch(): Promise<void> {
    const { state, handlers } = this;
    if (!state.batch) {
      state.batch = { requestId: randomHex(12), length: this.nextBatchLength() };
      handlers.onChange(state);
    }
    const moves = state.moves.slice(0, state.batch.length);
    let reply: Reply;
    try {
      reply = await handlers.send(moves, state.batch.requestId, this.closing.signal);
    } catch (error) {
      if (isTemporary(error)) {
        throw error;
      }
      this.finishBatch(moves.length);
      handlers.onRefused(error);
      return handlers.onChange(state);
    }
    // The server stops after a mine. The rest goes into the next batch, which it may refuse.
    const played = moves.slice(0, Math.max(1, reply.outcomes.length));
    this.finishBatch(played.length);
    handlers.onPlayed(played, reply);
    handlers.onChange(state);
  }

  private finishBatch(answered: number): void {
    this.state.moves.splice(0, answered);
    delete this.state.batch;
  }

  /** A batch is for one stage. */
  private nextBatchLength(): number {
    const candidates = this.state.moves.slice(0, MAX_BATCH);
    const end = candidates.findIndex((move) => move.stage !== candidates[0]?.stage);
    return end === -1 ? candidates.length : end;
  }
}

/** `place` is the name of a room, or `@world`. */
function queueKey(place: string): string {
  return `sweepers.1.moves.${place}`;
}

/** Unanswered moves are kept for this tab, so that a reload loses none. */
export function storeQueue<Move>(place: string, state: QueueState<Move>): void {
  try {
    if (state.moves.length === 0) {
      sessionStorage.removeItem(queueKey(place));
    } else {
      sessionStorage.setItem(queueKey(place), JSON.stringify(state));
    }
  } catch {
    // Storage is blocked. The moves are still sent while the page is open.
  }
}

export function storedQueue<Move>(place: string): QueueState<Move> | undefined {
  try {
    const text = sessionStorage.getItem(queueKey(place));
    return text === null ? undefined : (JSON.parse(text) as QueueState<Move>);
  } catch {
    return undefined;
  }
}
