/** Reads a review: the board before each move, and which moves are worth a look. */

import {
  type GetReviewResponse,
  type ReviewedMove,
  Verdict,
} from "../api/gen/sweepers/v1/coach_pb";
import { isOpen } from "../board/cells";

const VERDICTS: Partial<Record<Verdict, string>> = {
  [Verdict.FIRST]: "First move",
  [Verdict.CERTAIN]: "Safe",
  [Verdict.FORCED]: "Forced guess",
  [Verdict.NEEDLESS]: "Needless guess",
  [Verdict.BLUNDER]: "Certain mine",
};

export type Mark = "mistake" | "guess" | "slow";

export const MARK_SYMBOLS: Record<Mark, string> = { mistake: "!", guess: "?", slow: "~" };

export function markOf({ verdict, hesitation, mine }: ReviewedMove): Mark | undefined {
  if (verdict === Verdict.NEEDLESS || verdict === Verdict.BLUNDER) {
    return "mistake";
  }
  if (verdict === Verdict.FORCED || mine) {
    return "guess";
  }
  return hesitation ? "slow" : undefined;
}

export function verdictName(move: ReviewedMove): string {
  return markOf(move) === "slow" ? "Safe, but slow" : (VERDICTS[move.verdict] ?? "Move");
}

/** The move to show first: the last one that hit a mine, or else the first that is marked. */
export function firstToShow(moves: ReviewedMove[]): number {
  const fatal = moves.findLastIndex((move) => move.mine);
  return fatal === -1 ? Math.max(0, moves.findIndex(markOf)) : fatal;
}

/** The board just before the move at `index`, row by row. */
export function tilesBefore({ settings, moves }: GetReviewResponse, index: number): string[] {
  const { width = 1, height = 1 } = settings ?? {};
  const tiles = new Array<string>(width * height).fill("#");
  for (const { x, y, cells } of moves.slice(0, index + 1).flatMap((move) => move.changes)) {
    for (let offset = 0; offset < cells.length; offset++) {
      tiles[y * width + x + offset] = cells.charAt(offset);
    }
  }
  return tiles;
}

/** The move from which to play the whole board again. Another first move could hit a mine. */
export function restartIndex(review: GetReviewResponse): number {
  return tilesBefore(review, 0).some(isOpen) ? 0 : Math.min(1, review.moves.length - 1);
}

/**
 * The board just before a move, as a layout for `CreateRoom`. If a wrong flag led to that move, it
 * is the board when the flag was set, and without it.
 */
export function practiceLayout(review: GetReviewResponse, index: number): string[] {
  const flag = review.moves[index]?.wrongFlag;
  const tiles = tilesBefore(review, flag?.nextMove ?? index);
  return review.layout.map((row, y) =>
    Array.from(row, (truth, x) => {
      const tile = flag?.x === x && flag.y === y ? "#" : (tiles[y * row.length + x] ?? "#");
      const isFlagged = tile === "F" || tile === "X";
      if (truth === "*") {
        return isFlagged ? "F" : "*";
      }
      return isFlagged ? "!" : isOpen(tile) ? "o" : ".";
    }).join(""),
  );
}
