/** The player's solo games in figures, charts and a table, for one kind of board at a time. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { loadPresets } from "../../api/client";
import { PageError } from "../../api/errors";
import type { Game, GetStatisticsResponse, Tally } from "../../api/gen/sweepers/v1/player_pb";
import { loadStatistics } from "../../api/statistics";
import { queryParameter, useQuery } from "../../router";
import { Chart } from "../../ui/Chart";
import { Select } from "../../ui/fields";
import { type Figure, Figures } from "../../ui/Figures";
import { useAction, useLoad } from "../../ui/hooks";
import { ErrorLine, WhenLoaded } from "../../ui/Page";
import { capitalized, finalTime } from "../../words";
import { RecordsPage } from "../players/RecordsPage";
import { csvRow, HEADINGS } from "./csv";
import { kindName, loadGames, speed } from "./games";
import { GameTable } from "./GameTable";

/** The table has as many games as the server sends at once. */
const TABLE_GAMES = 1_000;
const MAX_EXPORTED_GAMES = 500_000;
const AVERAGED_WINS = [5, 12, 100];
const DOWNLOAD_MS = 60_000;

/** A kind of board that the player has played. */
interface Kind {
  name: string;
  tally: Tally;
}

async function loadKinds(): Promise<Kind[]> {
  const [{ tallies, moreToCount }, { presets }] = await Promise.all([
    loadStatistics(),
    loadPresets(),
  ]);
  if (moreToCount) {
    throw new PageError("The server is still counting your games.");
  }
  return tallies.map((tally) => ({
    name: tally.board ? kindName(tally.board, presets) : "",
    tally,
  }));
}

export function Statistics(): JSX.Element {
  const [chosen, setChosen] = useState(queryParameter("board") ?? undefined);
  const [order, setOrder] = useState(queryParameter("sort") ?? "date");
  useQuery({ board: chosen, sort: order === "date" ? undefined : order });
  return (
    <RecordsPage title="Statistics">
      <WhenLoaded loaded={useLoad(loadKinds)}>
        {(kinds) => {
          const kind = kinds.find(({ name }) => name === chosen) ?? kinds[0];
          return kind ? (
            <>
              <div class="filters">
                <Select
                  label="Board"
                  options={kinds.map(({ name }) => ({ value: name, name: capitalized(name) }))}
                  value={kind.name}
                  onChange={setChosen}
                />
                <ExportButton kinds={kinds} />
              </div>
              <Details key={kind.name} tally={kind.tally} order={order} onOrder={setOrder} />
            </>
          ) : (
            <div class="state">
              <p>There are no statistics yet. Finish a solo game to see them.</p>
              <a class="button primary" href="/solo">
                Play solo
              </a>
            </div>
          );
        }}
      </WhenLoaded>
    </RecordsPage>
  );
}

function figures(tally: Tally, statistics: GetStatisticsResponse): Figure[] {
  const { best, bestBySpeed, bestWithoutFlags, recentWins } = statistics;
  const time = ([game]: Game[]): string => (game ? finalTime(game.elapsedMs) : "none yet");
  const average = (wins: number): Figure => {
    const total = recentWins.slice(0, wins).reduce((sum, game) => sum + Number(game.elapsedMs), 0);
    return [`Average of ${wins} wins`, finalTime(Math.round(total / wins))];
  };
  return [
    [
      `Won ${tally.wins} of ${tally.games}`,
      `${Math.round((100 * tally.wins) / Math.max(1, tally.games))}%`,
    ],
    ["Best time", time(best)],
    ["Best 3BV/s", (bestBySpeed[0] && speed(bestBySpeed[0])?.toFixed(2)) ?? "none yet"],
    ["Best without flags", time(bestWithoutFlags)],
    ["Wins in a row", `${tally.streak} (best ${tally.bestStreak})`],
    ["Avoidable losses", tally.avoidableLosses],
    ["Forced losses", tally.forcedLosses],
    ...AVERAGED_WINS.filter((wins) => wins <= recentWins.length).map(average),
  ];
}

interface DetailsProps {
  tally: Tally;
  order: string;
  onOrder: (order: string) => void;
}

function Details({ tally, order, onOrder }: DetailsProps): JSX.Element {
  const skip = Math.max(0, tally.games - TABLE_GAMES);
  const loaded = useLoad(() =>
    Promise.all([loadStatistics(tally.board), loadGames(tally.board, skip)]),
  );
  return (
    <WhenLoaded loaded={loaded}>
      {([statistics, games]) => {
        const wins = statistics.recentWins.toReversed();
        return (
          <>
            <Figures figures={figures(tally, statistics)} />
            <div class="charts">
              <Chart
                title={`Your last ${wins.length} wins: time`}
                values={wins.map((game) => Number(game.elapsedMs))}
                format={(ms) => `${(ms / 1000).toFixed(1)} s`}
                averageOf={5}
              />
              <Chart
                title="Their speed, in 3BV/s"
                values={wins.flatMap((game) => speed(game) ?? [])}
                format={(value) => value.toFixed(2)}
                averageOf={5}
              />
            </div>
            <h2>{skip > 0 ? "Your last 1,000 games" : "Your games"}</h2>
            <p class="note">
              A date leads to the replay, and a result to the review. 3BV is the fewest clicks that
              clear a board, and efficiency is the 3BV that you solved for each click.
            </p>
            <GameTable {...{ games, order, onOrder }} />
          </>
        );
      }}
    </WhenLoaded>
  );
}

/** Saves every game, on all kinds of board, as a file. */
async function exportGames(kinds: Kind[]): Promise<void> {
  if (kinds.reduce((sum, { tally }) => sum + tally.games, 0) > MAX_EXPORTED_GAMES) {
    throw new PageError("These are too many games for a browser. Use sweepers stats --csv.");
  }
  // The byte order mark tells a spreadsheet that the file is UTF-8.
  const lines = ["\uFEFF", HEADINGS];
  for (const { name, tally } of kinds) {
    for (let skip = 0; skip < tally.games; skip += TABLE_GAMES) {
      const games = await loadGames(tally.board, skip);
      lines.push(...games.map((game) => csvRow(name, game)));
    }
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  link.download = "sweepers-games.csv";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
}

function ExportButton({ kinds }: { kinds: Kind[] }): JSX.Element {
  const action = useAction();
  return (
    <>
      <button disabled={action.isBusy} onClick={() => action.run(() => exportGames(kinds))}>
        Export as CSV
      </button>
      <ErrorLine text={action.error} />
    </>
  );
}
