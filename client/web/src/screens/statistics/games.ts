/** The figures of a player's solo games. docs/rules.md defines them. */

import { players } from "../../api/client";
import { Occasion, type Preset, type Settings } from "../../api/gen/sweepers/v1/game_pb";
import { type Game, GameEnd } from "../../api/gen/sweepers/v1/player_pb";
import { retry } from "../../api/retry";
import { boardName } from "../../words";

const ENDINGS: Partial<Record<GameEnd, string>> = {
  [GameEnd.WON]: "won",
  [GameEnd.FORCED_LOSS]: "forced loss",
  [GameEnd.AVOIDABLE_LOSS]: "avoidable loss",
};

export function ending(game: Game): string {
  return ENDINGS[game.end] ?? "given up";
}

/** The solved 3BV for each of `amount`. A game that was given up has no known 3BV. */
export function solvedPer(game: Game, amount: number | undefined): number | undefined {
  return game.bbbv > 0 && amount ? game.bbbvSolved / amount : undefined;
}

/** In 3BV/s. */
export function speed(game: Game): number | undefined {
  return solvedPer(game, Number(game.elapsedMs) / 1000);
}

export function efficiency(game: Game): number | undefined {
  return solvedPer(game, game.clicks);
}

/** Such as "expert, no-guess". Each kind of board has a name of its own. */
export function kindName(board: Settings, presets: Preset[]): string {
  if (board.occasion === Occasion.DAILY) {
    return `daily, ${boardName(board, presets)}`;
  }
  const parts = [
    boardName(board, presets),
    board.noGuess && "no-guess",
    board.hard && "hard",
    board.noFlood && "no flood",
    board.noChord && "no chords",
    board.lives > 1 && `${board.lives} lives`,
    board.startingArea && "starting area",
  ];
  return parts.filter(Boolean).join(", ");
}

/** Up to 1,000 games on one kind of board, oldest first, after the first `skip`. */
export async function loadGames(board: Settings | undefined, skip: number): Promise<Game[]> {
  return (await retry(() => players.listGames({ board, skip }))).games;
}
