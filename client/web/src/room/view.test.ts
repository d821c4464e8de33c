import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { expect, test } from "vitest";

import {
  CellRunSchema,
  DeltaSchema,
  LogKind,
  MoveKind,
  Phase,
  SnapshotSchema,
} from "../api/gen/sweepers/v1/game_pb";
import { PendingMoves } from "./pending";
import { RoomView } from "./view";

function view(rows = ["####", "####"]): RoomView {
  const snapshot = create(SnapshotSchema, {
    rows,
    you: 1,
    settings: { width: 4, height: 2, mines: 2 },
    progress: { stage: 1, phase: Phase.PLAYING, elapsedMs: 500n },
    players: [
      { id: 1, name: "ann", mayMove: true, rank: 2 },
      { id: 2, name: "bob", rank: 1 },
    ],
  });
  return new RoomView(snapshot, 1_000);
}

function apply(room: RoomView, delta: MessageInitShape<typeof DeltaSchema>, now = 2_000) {
  return room.apply(create(DeltaSchema, delta), now);
}

test("a delta sets runs of cells, and credits them to their player", () => {
  const room = view();
  const uncovered = apply(room, { cells: [{ x: 1, y: 1, cells: "012", playerId: 2 }] });
  expect(room.tiles.join("")).toBe("#####012");
  expect(uncovered).toEqual([5, 6, 7]);
  expect([...room.openedBy]).toEqual([0, 0, 0, 0, 0, 2, 2, 2]);
});

test("a run that leaves the board changes nothing outside its row", () => {
  const room = view();
  apply(room, {
    cells: [
      { x: 3, y: 0, cells: "111" },
      { x: 0, y: 9, cells: "2" },
    ],
  });
  expect(room.tiles.join("")).toBe("###1####");
});

test("flags and exploded mines count against the mines left", () => {
  const room = view(["F###", "####"]);
  expect(room.minesLeft).toBe(1);
  apply(room, { cells: [{ cells: "#XF" }] });
  expect(room.minesLeft).toBe(0);
});

test("a late flag does not cover a cell that a reply has uncovered", () => {
  const room = view();
  room.uncoverEarly([create(CellRunSchema, { cells: "1F", playerId: 1 })]);
  apply(room, { cells: [{ cells: "F" }] });
  expect(room.tiles.join("")).toBe("1#######");
});

test("players are replaced, removed and ordered by the server's rank", () => {
  const room = view();
  expect(room.standings().map(({ name }) => name)).toEqual(["bob", "ann"]);
  apply(room, { players: [{ id: 3, name: "cy", rank: 3 }], leftPlayerIds: [2] });
  expect(room.standings().map(({ name }) => name)).toEqual(["ann", "cy"]);
});

test("a freeze counts from the moment at which it arrived", () => {
  const room = view();
  apply(room, { players: [{ id: 1, mayMove: true, waitMs: 5_000 }] });
  expect([room.canMove(6_999), room.canMove(7_000)]).toEqual([false, true]);
});

test("the clock runs only during play", () => {
  const room = view();
  expect(room.elapsedMs(1_250)).toBe(750);
  apply(room, { progress: { stage: 1, phase: Phase.PAUSED, elapsedMs: 900n } });
  expect(room.elapsedMs(60_000)).toBe(900);
});

test("the log keeps its latest lines", () => {
  const room = view();
  apply(room, { log: Array.from({ length: 45 }, (_, index) => ({ text: String(index) })) });
  expect([room.log.length, room.log.at(-1)?.text]).toEqual([30, "44"]);
});

test("unanswered moves show at once, except those of another stage", () => {
  const waiting = [
    { stage: 1, kind: MoveKind.FLAG, x: 0, y: 0 },
    { stage: 1, kind: MoveKind.CHORD, x: 1, y: 0 },
    { stage: 2, kind: MoveKind.FLAG, x: 3, y: 1 },
  ];
  const pending = new PendingMoves(view(["#1##", "11##"]), [], waiting);
  expect([pending.tile(0), pending.tile(7)]).toEqual(["F", "#"]);
  expect([...pending.pressed]).toEqual([2, 6]);
});

test("events do not push the chat out", () => {
  const view = new RoomView(create(SnapshotSchema), 0);
  const joins = new Array(40).fill({ kind: LogKind.JOINED });
  view.apply(create(DeltaSchema, { log: [{ kind: LogKind.CHAT, text: "hi" }, ...joins] }), 0);
  expect(view.chat.map(({ text }) => text)).toEqual(["hi"]);
});
