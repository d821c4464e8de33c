import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";

import { GetReviewResponseSchema } from "../api/gen/sweepers/v1/coach_pb";
import { practiceLayout, restartIndex } from "./review";

const review = create(GetReviewResponseSchema, {
  settings: { width: 6, height: 1 },
  layout: ["..*.*."],
  moves: [
    {},
    {
      changes: [
        { x: 0, cells: "01F" },
        { x: 3, cells: "F" },
      ],
    },
    { changes: [{ x: 5, cells: "1" }], wrongFlag: { x: 3, nextMove: 1 } },
  ],
});

test("practice begins on the board as it was before a move", () => {
  expect(practiceLayout(review, 0)).toEqual(["..*.*."]);
  expect(practiceLayout(review, 1)).toEqual(["ooF!*."]);
  expect(restartIndex(review)).toBe(1);
});

test("after a wrong flag, practice begins where that was set, and without it", () => {
  expect(practiceLayout(review, 2)).toEqual(["ooF.*."]);
});
