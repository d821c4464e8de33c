import { expect, test } from "vitest";

import { Pattern } from "../api/gen/sweepers/v1/game_pb";
import { collectMissed, nextQuestion, noProgress, recordAnswer } from "./trainer";

const PATTERNS = [Pattern.FULL_NUMBER, Pattern.SATISFIED_NUMBER, Pattern.ONE_ONE, Pattern.ONE_TWO];

test("the basics come first, and a pattern that is missed comes most often", () => {
  const progress = noProgress();
  const asked = Array.from({ length: 40 }, () => {
    const question = nextQuestion(progress, PATTERNS);
    recordAnswer(progress, question, question.pattern !== Pattern.ONE_ONE);
    return question.pattern;
  });
  expect(asked.slice(0, 4)).toEqual(PATTERNS);
  const times = (pattern: Pattern) => asked.filter((it) => it === pattern).length;
  expect(times(Pattern.ONE_ONE)).toBeGreaterThan(3 * times(Pattern.ONE_TWO));
});

test("a missed position is kept once, and goes after three right answers in a row", () => {
  const progress = noProgress();
  const missed = { pattern: Pattern.ONE_TWO, board: "a" };
  collectMissed(progress, "first", [missed, missed]);
  expect(progress.missed).toHaveLength(1);
  for (const isRight of [true, true, false, true, true]) {
    recordAnswer(progress, missed, isRight);
  }
  expect(progress.missed).toHaveLength(1);
  recordAnswer(progress, missed, true);
  collectMissed(progress, "first", [missed]);
  expect(progress.missed).toEqual([]);
});

test("the first stored form of the progress still opens", () => {
  const stored = `{"answered":3,"patterns":{"1":{"streak":1,"due":5,"right":1,"wrong":0},"2":{"streak":1,"due":6,"right":1,"wrong":0}},
    "missed":[{"pattern":4,"board":"a","streak":0,"due":2}],"scanned":["x"]}`;
  expect(nextQuestion(JSON.parse(stored), PATTERNS)).toEqual({
    pattern: Pattern.ONE_TWO,
    board: "a",
  });
});
