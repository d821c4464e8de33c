import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { game, loadOwnId } from "../../api/client";
import { type ListHighScoresResponse, Period } from "../../api/gen/sweepers/v1/game_pb";
import { retry } from "../../api/retry";
import { queryParameter, useQuery } from "../../router";
import { Choice, Select } from "../../ui/fields";
import { useLoad } from "../../ui/hooks";
import { WhenLoaded } from "../../ui/Page";
import { RecordsPage } from "./RecordsPage";
import { PERIODS, ScoreList, tableName } from "./rows";

const DEFAULT_TABLE = "solo-beginner";

/** Without a choice, it loads the default table, or if that is empty the first one that is not. */
async function loadTable(
  chosen: string | undefined,
  period: Period,
): Promise<ListHighScoresResponse & { table: string }> {
  const table = chosen ?? DEFAULT_TABLE;
  const reply = await retry(() => game.listHighScores({ table, period }));
  const [first] = reply.tables;
  const isUnused = chosen === undefined && first !== undefined && !reply.tables.includes(table);
  return isUnused ? loadTable(first, period) : { ...reply, table };
}

export function Scores(): JSX.Element {
  const [chosen, setChosen] = useState(queryParameter("table") ?? undefined);
  const [period, setPeriod] = useState(
    queryParameter("period") === "week" ? Period.THIS_WEEK : Period.ALL_TIME,
  );
  const isWeek = period === Period.THIS_WEEK;
  useQuery({ table: chosen, period: isWeek ? "week" : undefined });
  const me = useLoad(loadOwnId).value;
  return (
    <RecordsPage title="High scores">
      <WhenLoaded loaded={useLoad(() => loadTable(chosen, period), [chosen, period])}>
        {({ table, tables, scores }) => (
          <>
            <div class="filters">
              <Select
                label="Table"
                options={[...new Set([...tables, table])].map((value) => ({
                  value,
                  name: tableName(value),
                }))}
                value={table}
                onChange={setChosen}
              />
              <Choice label="Period" options={PERIODS} value={period} onChange={setPeriod} />
            </div>
            {scores.length === 0 && (
              <p class="state">This table has no scores {isWeek ? "this week" : "yet"}.</p>
            )}
            <ScoreList scores={scores} me={me} />
          </>
        )}
      </WhenLoaded>
    </RecordsPage>
  );
}
