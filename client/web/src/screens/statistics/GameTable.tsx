/** The games on one kind of board, in a table that any column sorts. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { type Game, GameEnd } from "../../api/gen/sweepers/v1/player_pb";
import { finalTime, when } from "../../words";
import { efficiency, ending, speed } from "./games";

const ROWS_AT_A_TIME = 50;

interface Column {
  /** Its name in the address. */
  id: string;
  heading: string;
  /** What it is sorted by. */
  value: (game: Game) => number | undefined;
  text: (game: Game) => string;
  /** Whether the first click puts the lowest value first. */
  isLowBest?: boolean;
  /** Whether wins come before the other games. A quick loss is no good time. */
  favoursWins?: boolean;
}

const COLUMNS: Column[] = [
  {
    id: "date",
    heading: "When",
    value: (game) => Number(game.finishedAtMs),
    text: (game) => when(game.finishedAtMs),
  },
  {
    id: "result",
    heading: "Result",
    value: (game) => game.end,
    text: (game) => ending(game) + (game.unranked && game.end === GameEnd.WON ? ", unranked" : ""),
    isLowBest: true,
  },
  {
    id: "time",
    heading: "Time",
    value: (game) => Number(game.elapsedMs),
    text: (game) => finalTime(game.elapsedMs),
    isLowBest: true,
    favoursWins: true,
  },
  {
    id: "bbbv",
    heading: "3BV",
    value: (game) => game.bbbv || undefined,
    text: (game) => String(game.bbbv),
  },
  {
    id: "speed",
    heading: "3BV/s",
    value: speed,
    text: (game) => `${speed(game)?.toFixed(2)}`,
    favoursWins: true,
  },
  {
    id: "efficiency",
    heading: "Efficiency",
    value: efficiency,
    text: (game) => `${Math.round(100 * (efficiency(game) ?? 0))}%`,
    favoursWins: true,
  },
];

/** `order` is a column's id, with a minus before it for the opposite of its usual order. */
export function sortGames(games: Game[], order: string): Game[] {
  const column = COLUMNS.find(({ id }) => id === order.replace("-", ""));
  if (!column) {
    return games.toReversed();
  }
  const sign = isAscending(column, order) ? 1 : -1;
  const group = (game: Game): number => {
    const isPutBack = column.favoursWins && game.end !== GameEnd.WON;
    return column.value(game) === undefined ? 2 : Number(!!isPutBack);
  };
  const value = (game: Game): number => column.value(game) ?? 0;
  return games.toReversed().sort((a, b) => group(a) - group(b) || sign * (value(a) - value(b)));
}

function isAscending(column: Column, order: string): boolean {
  return !!column.isLowBest !== order.startsWith("-");
}

interface Props {
  /** Oldest first. */
  games: Game[];
  order: string;
  onOrder: (order: string) => void;
}

export function GameTable({ games, order, onOrder }: Props): JSX.Element {
  const [rowCount, setRowCount] = useState(ROWS_AT_A_TIME);
  const heading = (column: Column): JSX.Element => {
    const isSorted = column.id === order.replace("-", "");
    const isUp = isAscending(column, order);
    const direction = isUp ? "ascending" : "descending";
    return (
      <th key={column.id} scope="col" aria-sort={isSorted ? direction : undefined}>
        <button
          class="quiet"
          onClick={() => onOrder(order === column.id ? `-${order}` : column.id)}
        >
          {column.heading}
          {isSorted && <span aria-hidden="true">{isUp ? "▲" : "▼"}</span>}
        </button>
      </th>
    );
  };
  const cell = (column: Column, game: Game): JSX.Element => {
    const text = column.value(game) === undefined ? "" : column.text(game);
    const screen = { date: "replay", result: "review" }[column.id];
    return (
      <td key={column.id}>
        {screen ? (
          <a href={`/${screen}/${game.replayId}`} title={`Open the ${screen}`}>
            {text}
          </a>
        ) : (
          text
        )}
      </td>
    );
  };
  return (
    <>
      <div class="table-box" role="region" aria-label="Games" tabIndex={0}>
        <table>
          <thead>
            <tr>{COLUMNS.map(heading)}</tr>
          </thead>
          <tbody>
            {sortGames(games, order)
              .slice(0, rowCount)
              .map((game) => (
                <tr key={game.replayId} class={game.end === GameEnd.WON ? "won" : ""}>
                  {COLUMNS.map((column) => cell(column, game))}
                </tr>
              ))}
          </tbody>
        </table>
      </div>
      {games.length > rowCount && (
        <button onClick={() => setRowCount(rowCount + ROWS_AT_A_TIME)}>Show more</button>
      )}
    </>
  );
}
