/**
 * Chooses drills by spaced repetition. Time is counted in answered drills.
 *
 * The server makes each drill, either for a pattern or from a position that the player missed in a
 * game. Later releases must read the names that are stored here.
 */

import { Pattern } from "../api/gen/sweepers/v1/game_pb";
import { StoredValue } from "../storage";

const MAX_MISSED = 30;
const MAX_SCANNED = 100;
/** A missed position is dropped after this many right answers in a row. */
const STREAK_TO_RETIRE = 3;
/** After a wrong answer, a drill is due this many drills later. Each right one in a row doubles that. */
const FIRST_INTERVAL = 2;
const MAX_DOUBLINGS = 6;
/** These come before anything that is due. */
const BASICS = [Pattern.FULL_NUMBER, Pattern.SATISFIED_NUMBER];

interface Schedule {
  /** Right answers in a row. */
  streak: number;
  /** It is due once this many drills have been answered. */
  due: number;
}

/** What to ask: a pattern and, for a missed position, its `board` as in `MissedPosition`. */
export interface Question {
  pattern: Pattern;
  board?: string;
}

export interface Progress {
  answered: number;
  patterns: Partial<Record<Pattern, Schedule & { right: number; wrong: number }>>;
  /** Oldest first. */
  missed: (Required<Question> & Schedule)[];
  /** The ids of the latest replays whose mistakes have been collected. */
  scanned: string[];
}

export function noProgress(): Progress {
  return { answered: 0, patterns: {}, missed: [], scanned: [] };
}

export const storedProgress = new StoredValue("sweepers.1.drills", noProgress);

/**
 * Chooses among `patterns`, which are in the order in which to learn them. First comes a basic one
 * that is new, then whatever is due, then any other new one, and last whatever is due soonest.
 */
export function nextQuestion(progress: Progress, patterns: Pattern[]): Question {
  const unseen = patterns.find((pattern) => !progress.patterns[pattern]);
  const missed = progress.missed.filter(({ pattern }) => patterns.includes(pattern));
  const seen = patterns.flatMap((pattern) => {
    const record = progress.patterns[pattern];
    return record ? [{ pattern, board: undefined, due: record.due }] : [];
  });
  const [soonest] = [...missed, ...seen].sort((a, b) => a.due - b.due);
  const isDue = soonest !== undefined && soonest.due <= progress.answered;
  if (!soonest || (unseen !== undefined && (BASICS.includes(unseen) || !isDue))) {
    return { pattern: unseen ?? Pattern.FULL_NUMBER };
  }
  return { pattern: soonest.pattern, board: soonest.board };
}

export function recordAnswer(
  progress: Progress,
  { pattern, board }: Question,
  isRight: boolean,
): void {
  progress.answered++;
  const record = (progress.patterns[pattern] ??= { streak: 0, due: 0, right: 0, wrong: 0 });
  record[isRight ? "right" : "wrong"]++;
  for (const schedule of [record, ...progress.missed.filter((it) => it.board === board)]) {
    schedule.streak = isRight ? schedule.streak + 1 : 0;
    schedule.due =
      progress.answered + FIRST_INTERVAL * 2 ** Math.min(schedule.streak, MAX_DOUBLINGS);
  }
  progress.missed = progress.missed.filter(({ streak }) => streak < STREAK_TO_RETIRE);
}

/** Adds the positions of one game's mistakes, unless that game has been scanned before. */
export function collectMissed(
  progress: Progress,
  replayId: string,
  positions: Required<Question>[],
): void {
  if (progress.scanned.includes(replayId)) {
    return;
  }
  for (const { pattern, board } of positions) {
    if (progress.missed.every((known) => known.board !== board)) {
      progress.missed.push({ pattern, board, streak: 0, due: progress.answered });
    }
  }
  progress.missed = progress.missed.slice(-MAX_MISSED);
  progress.scanned = [...progress.scanned, replayId].slice(-MAX_SCANNED);
}
