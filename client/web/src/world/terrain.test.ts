import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";

import { WatchWorldResponseSchema } from "../api/gen/sweepers/v1/world_pb";
import { area, parsePlace, REACH, withMargin, WORLD } from "./sectors";
import { Terrain } from "./terrain";

const HIDDEN = new Array<string>(32).fill("#".repeat(32));

function whole(x: number, version: bigint) {
  return create(WatchWorldResponseSchema, { sectors: [{ x, y: -1, version, rows: HIDDEN }] });
}

test("a feed that begins behind the last one takes no cell back", () => {
  const terrain = new Terrain();
  const change = create(WatchWorldResponseSchema, {
    changes: [{ x: -1, y: -1, version: 2n, cells: [{ x: 31, y: 31, cells: "3" }] }],
  });
  terrain.apply(whole(-1, 1n));
  expect(terrain.apply(change)).toEqual([{ x: -1, y: -1 }]);
  terrain.apply(whole(-1, 1n));
  expect(terrain.tile({ x: -1, y: -1 })).toBe("3");
  expect(terrain.apply(change)).toEqual([]);
  expect(terrain.tile({ x: 0, y: -1 })).toBeUndefined();
});

test("only the sectors that were seen last are kept", () => {
  const terrain = new Terrain();
  for (let x = 0; x < 300; x++) {
    terrain.apply(whole(x, 1n));
    terrain.apply(whole(0, 1n));
  }
  expect([0, 1, 299].map((x) => terrain.sector({ x, y: -1 })?.x)).toEqual([0, undefined, 299]);
});

test("a margin stops at the server's limit", () => {
  expect(area(withMargin({ x: 0, y: 0, width: 5, height: 4 }, 2, 64))).toBe(42);
});

test("the corners of the page's world have exact indices", () => {
  for (const x of [-REACH, REACH - 1]) {
    for (const y of [-REACH, REACH - 1]) {
      expect(WORLD.xy(WORLD.cellAt(x, y)!)).toEqual({ x, y });
    }
  }
});

test.each(["120,-45", " 120, -45 ", "120 -45", "120,−45", "120,-45)."])("%s is a place", (text) => {
  expect(parsePlace(text)).toEqual({ x: 120, y: -45 });
});
