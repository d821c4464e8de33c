/** A live connection to one room: its feed, the player's moves, and what is not part of its state. */

import { Code, ConnectError } from "@connectrpc/connect";

import { game } from "../api/client";
import { errorText, reason } from "../api/errors";
import {
  type Cursor,
  MoveKind,
  Phase,
  type PlayResponse,
  type Record as BestRecord,
  type WatchResponse,
} from "../api/gen/sweepers/v1/game_pb";
import { MoveQueue, storedQueue, storeQueue } from "../api/moveQueue";
import { sleep } from "../api/retry";
import { type Connection, LiveStream } from "../api/stream";
import type { Cell } from "../board/cells";
import { Emitter } from "../emitter";
import { announcement, type Notice, notice } from "../ui/status";
import { PendingMoves, type QueuedMove } from "./pending";
import { RoomView } from "./view";

const PAUSE_CHECK_MS = 100;
const PING_MS = 3_000;
const MAX_ANSWERED = 1_000;

/** What listeners are told. Every event also means that the state has changed. */
export type SessionEvent =
  | { kind: "changed" }
  /** A new stage has begun, or the first one has arrived. */
  | { kind: "stage" }
  | { kind: "uncovered"; cells: Cell[] };

/** A call to the server about a room and its current stage. */
export type RoomCall = (about: { room: string; stage: number }) => Promise<unknown>;

export interface Pointer {
  cell: Cell;
  /** Whether the partner asks the others to look. */
  isPing: boolean;
}

export class RoomSession extends Emitter<SessionEvent> {
  view: RoomView | undefined;
  pending: PendingMoves | undefined;
  connection: Connection = { state: "connecting" };
  spectators = 0;
  record: BestRecord | undefined;
  notice: Notice | undefined;
  /** The players whose chat the viewer does not want to read. */
  readonly hiddenPlayers = new Set<number>();
  /** The partners' cursors, by player. */
  readonly pointers = new Map<number, Pointer>();

  private readonly stream: LiveStream<WatchResponse>;
  private readonly queue: MoveQueue<QueuedMove, PlayResponse>;
  private answered: { move: QueuedMove; version: bigint }[] = [];

  /** With `headers` that have another token, the feed shows what that viewer sees. */
  constructor(
    readonly room: string,
    headers?: HeadersInit,
  ) {
    super();
    this.queue = new MoveQueue<QueuedMove, PlayResponse>(
      {
        send: (moves, requestId, signal) => this.send(moves, requestId, signal),
        onPlayed: (moves, reply) => this.onPlayed(moves, reply),
        onRefused: (error) => this.onMovesRefused(error),
        onChange: (state) => {
          storeQueue(room, state);
          this.changed();
        },
      },
      storedQueue(room),
    );
    this.stream = new LiveStream({
      open: (signal) =>
        game.watch({ room, heartbeats: true, countSpectators: true }, { signal, headers }),
      heartbeatOf: ({ event }) => (event.case === "heartbeat" ? event.value : undefined),
      onMessage: (message) => this.onMessage(message),
      onConnection: (connection) => {
        this.connection = connection;
        this.spectators = 0;
        this.changed();
      },
    });
  }

  close(): void {
    this.stream.close();
    this.queue.close();
  }

  /** Whether the feed shows all of the player's moves. */
  get isInSync(): boolean {
    return this.queue.moves.length === 0 && this.answered.length === 0;
  }

  play(kind: MoveKind, cell: Cell): void {
    const { view } = this;
    if (view && !this.queue.add({ stage: view.progress.stage, kind, ...view.xy(cell) })) {
      this.notify("That move was not made, because too many are waiting for the server.");
    }
  }

  /** Makes a call about this room and its current stage, and shows the player any refusal. */
  request(call: RoomCall): void {
    call({ room: this.room, stage: this.view?.progress.stage ?? 0 }).catch((error: unknown) => {
      // Somebody else has moved on to the next stage already.
      if (ConnectError.from(error).code !== Code.Aborted) {
        this.notify(errorText(error));
      }
    });
  }

  changed(): void {
    this.emit({ kind: "changed" });
  }

  notify(text: string): void {
    this.notice = notice(text);
    this.changed();
  }

  /** Shows where a partner points, or the player's own ping. */
  showPointer({ playerId, x, y, ping }: Omit<Cursor, "$typeName">): void {
    const cell = this.view?.cellAt(x, y);
    if (cell !== undefined && (ping || !this.pointers.get(playerId)?.isPing)) {
      const pointer = { cell, isPing: ping };
      this.pointers.set(playerId, pointer);
      if (ping) {
        setTimeout(() => {
          pointer.isPing = false;
          this.changed();
        }, PING_MS);
      }
    }
    const player = this.view?.players.get(playerId);
    if (ping && player && playerId !== this.view?.you) {
      this.notify(`${player.name} points at a cell.`);
    } else {
      this.changed();
    }
  }

  protected override emit(event: SessionEvent): void {
    const { view } = this;
    if (view) {
      this.answered = this.answered.filter(({ version }) => version > view.version);
      const answered = this.answered.map(({ move }) => move);
      this.pending = new PendingMoves(view, answered, this.queue.moves);
    }
    super.emit(event);
  }

  private onMessage({ event }: WatchResponse): void {
    const now = performance.now();
    switch (event.case) {
      case "snapshot":
        return this.replaceView(new RoomView(event.value, now));
      case "delta":
        event.value.leftPlayerIds.forEach((id) => this.pointers.delete(id));
        return this.emit({ kind: "uncovered", cells: this.view?.apply(event.value, now) ?? [] });
      case "cursors":
        return event.value.cursors.forEach((cursor) => this.showPointer(cursor));
      case "announcement":
        this.notice = announcement(event.value.text);
        break;
      case "record":
        this.record = event.value;
        break;
      case "spectators":
        this.spectators = event.value.count;
        break;
    }
    this.changed();
  }

  private replaceView(view: RoomView): void {
    const old = this.view;
    const isSameBoard =
      old?.progress.stage === view.progress.stage &&
      old.width === view.width &&
      old.height === view.height;
    this.view = view;
    if (!isSameBoard) {
      this.pointers.clear();
      this.record = undefined;
    }
    this.emit({ kind: isSameBoard ? "changed" : "stage" });
  }

  /** Moves that a pause has overtaken wait for its end. */
  private async send(
    moves: QueuedMove[],
    requestId: string,
    signal: AbortSignal,
  ): Promise<PlayResponse> {
    const isPaused = (): boolean => this.view?.phase === Phase.PAUSED && !signal.aborted;
    for (;;) {
      while (isPaused()) {
        await sleep(PAUSE_CHECK_MS, signal);
      }
      try {
        return await game.play(
          { room: this.room, moves, stage: moves[0]?.stage, requestId },
          { signal },
        );
      } catch (error) {
        if (reason(error) !== "WRONG_PHASE" || !isPaused()) {
          throw error;
        }
      }
    }
  }

  private onPlayed(moves: QueuedMove[], { version, cells }: PlayResponse): void {
    const { view } = this;
    if (view && version > view.version && moves[0]?.stage === view.progress.stage) {
      this.answered = [...this.answered, ...moves.map((move) => ({ move, version }))];
      this.answered = this.answered.slice(-MAX_ANSWERED);
      this.emit({ kind: "uncovered", cells: view.uncoverEarly(cells) });
    }
  }

  private onMovesRefused(error: unknown): void {
    // A move that came just after a mine, a turn or a stage is not worth a message.
    const { code } = ConnectError.from(error);
    if (code !== Code.Aborted && code !== Code.FailedPrecondition) {
      this.notify(errorText(error));
    }
  }
}
