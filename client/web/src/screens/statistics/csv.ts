/** Games as CSV, with the columns of `sweepers stats --csv`. */

import type { Game } from "../../api/gen/sweepers/v1/player_pb";
import { efficiency, ending, solvedPer, speed } from "./games";

export const HEADINGS =
  "board,name,finished_at_ms,end,time_s,bbbv,bbbv_solved,bbbv_per_s,clicks,efficiency,throughput,ranked,replay\n";

/**
 * Puts an apostrophe before a name that does not start with a letter. A spreadsheet could otherwise
 * take it for a formula, a number or a date.
 */
function asText(name: string): string {
  return /^(\p{L}|$)/u.test(name) ? name : `'${name}`;
}

/** Some spreadsheets split at a semicolon, so a name that has one is quoted too. */
function quoted(field: string): string {
  return /[",;\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
}

function rounded(figure: number | undefined): number | undefined {
  return figure === undefined ? undefined : Math.round(figure * 1000) / 1000;
}

export function csvRow(board: string, game: Game): string {
  const hasBbbv = game.bbbv > 0;
  const fields = [
    board,
    asText(game.name),
    game.finishedAtMs,
    ending(game),
    Number(game.elapsedMs) / 1000,
    hasBbbv ? game.bbbv : undefined,
    hasBbbv ? game.bbbvSolved : undefined,
    rounded(speed(game)),
    game.clicks,
    rounded(efficiency(game)),
    rounded(solvedPer(game, game.moves)),
    !game.unranked,
    // The slash stops a spreadsheet from reading an id of only digits as a number.
    `/${game.replayId}`,
  ];
  return `${fields.map((field) => quoted(String(field ?? ""))).join(",")}\n`;
}
