import { create } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { afterEach, beforeEach, expect, test, vi } from "vitest";

import { MoveKind, PlayResponseSchema } from "./gen/sweepers/v1/game_pb";
import { MoveQueue, type QueueState } from "./moveQueue";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A queue whose calls the test answers by hand. */
function setUp(state?: QueueState<{ stage: number; kind: MoveKind; x: number; y: number }>) {
  const calls: {
    xs: number[];
    requestId: string;
    answer: (played?: number) => Promise<unknown>;
    fail: (code: Code) => Promise<unknown>;
  }[] = [];
  const seen = { refusals: 0, stored: "" };
  const queue = new MoveQueue(
    {
      send: (moves, requestId) =>
        new Promise((resolve, reject) => {
          calls.push({
            xs: moves.map(({ x }) => x),
            requestId,
            answer(played = moves.length) {
              const reply = create(PlayResponseSchema);
              reply.outcomes.length = played;
              resolve(reply);
              return vi.runAllTimersAsync();
            },
            fail(code) {
              reject(new ConnectError("failed", code));
              return vi.runAllTimersAsync();
            },
          });
        }),
      onPlayed: () => {},
      onRefused: () => seen.refusals++,
      onChange: (state) => (seen.stored = JSON.stringify(state)),
    },
    state,
  );
  const add = (x: number, stage = 1) => queue.add({ stage, kind: MoveKind.OPEN, x, y: 0 });
  return { queue, calls, seen, add };
}

test("moves that are made during a call follow it in one batch, in order", async () => {
  const { queue, calls, add } = setUp();
  [1, 2, 3].forEach((x) => add(x));
  await calls[0]!.answer();
  await calls[1]!.answer();
  expect(calls.map(({ xs }) => xs)).toEqual([[1], [2, 3]]);
  expect(calls[0]!.requestId).not.toBe(calls[1]!.requestId);
  expect(queue.moves).toEqual([]);
});

test("a failed batch is repeated unchanged, with the same request id", async () => {
  const { calls, add } = setUp();
  add(1);
  add(2);
  await calls[0]!.fail(Code.Unavailable);
  expect(calls[1]).toMatchObject({ xs: [1], requestId: calls[0]!.requestId });
});

test("after a reload, the batch that was on its way keeps its request id", () => {
  const before = setUp();
  before.add(1);
  before.add(2);
  const after = setUp(JSON.parse(before.seen.stored));
  expect(after.calls[0]).toMatchObject({ xs: [1], requestId: before.calls[0]!.requestId });
  expect(after.queue.moves).toHaveLength(2);
});

test("a refused batch is reported, and the next one is sent", async () => {
  const { calls, seen, add } = setUp();
  add(1);
  add(2);
  await calls[0]!.fail(Code.PermissionDenied);
  expect([seen.refusals, calls[1]!.xs]).toEqual([1, [2]]);
});

test("the moves after a mine are sent again, and no batch spans two stages", async () => {
  const { calls, add } = setUp();
  [1, 2, 3].forEach((x) => add(x));
  add(4, 2);
  await calls[0]!.answer();
  await calls[1]!.answer(1);
  await calls[2]!.answer();
  expect(calls.map(({ xs }) => xs)).toEqual([[1], [2, 3], [3], [4]]);
});

test("the queue and its batches are bounded", async () => {
  const { calls, add } = setUp();
  const accepted = Array.from({ length: 1_001 }, (_, x) => add(x));
  expect(accepted.indexOf(false)).toBe(1_000);
  await calls[0]!.answer();
  expect(calls[1]!.xs).toHaveLength(100);
});
