/**
 * Sends a player's moves in order, one batch at a time. A batch is repeated with the same request id
 * until the server has answered it, so a move is neither lost nor played twice.
 */

import { isTemporary } from "../api/errors";
import type { MoveKind, PlayResponse } from "../api/gen/sweepers/v1/game_pb";
import { backoffMs, sleep } from "../api/retry";
import { randomHex } from "../random";

const MAX_BATCH = 100;
const MAX_WAITING = 1_000;

export interface QueuedMove {
  stage: number;
  kind: MoveKind;
  x: number;
  y: number;
}

/** All that is needed to go on after a reload. */
export interface QueueState {
  /** Oldest first. */
  moves: QueuedMove[];
  /** The batch that may have reached the server. It is the first `length` moves. */
  batch?: { requestId: string; length: number };
}

export interface QueueHandlers {
  send: (moves: QueuedMove[], requestId: string, signal: AbortSignal) => Promise<PlayResponse>;
  onPlayed: (moves: QueuedMove[], reply: PlayResponse) => void;
  onRefused: (error: unknown) => void;
  /** Is called after every change, and before a new batch is sent. */
  onChange: (state: QueueState) => void;
}

export class MoveQueue {
  private readonly closing = new AbortController();
  private isSending = false;

  constructor(
    private readonly handlers: QueueHandlers,
    private readonly state: QueueState = { moves: [] },
  ) {
    void this.sendAll();
  }

  /** The moves that the server has not answered yet. */
  get moves(): readonly QueuedMove[] {
    return this.state.moves;
  }

  /** Returns false if too many moves are waiting already. */
  add(move: QueuedMove): boolean {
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
    let reply: PlayResponse;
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
