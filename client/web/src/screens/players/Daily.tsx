/** The daily board: the player's try, a line to share, and the day's table. */

import type { JSX } from "preact";

import { game, loadOwnId, players } from "../../api/client";
import type { HighScore } from "../../api/gen/sweepers/v1/game_pb";
import type { DailyResult, GetDailyResponse } from "../../api/gen/sweepers/v1/player_pb";
import { retry } from "../../api/retry";
import { playerName } from "../../room/create";
import { navigate, queryParameter } from "../../router";
import { useAction, useLoad } from "../../ui/hooks";
import { ErrorLine, Page, WhenLoaded } from "../../ui/Page";
import { CopyField } from "../../ui/Share";
import { capitalized, count, finalTime, ordinal } from "../../words";
import { ScoreList } from "./rows";

const SHARE_BAR_WIDTH = 10;

interface Day {
  daily: GetDailyResponse;
  scores: HighScore[];
  /** The player's full id. */
  me: string | undefined;
}

async function loadDay(): Promise<Day> {
  const [daily, me] = await Promise.all([
    retry(() => players.getDaily({ day: queryParameter("day") ?? "" })),
    loadOwnId(),
  ]);
  const { scores } = await retry(() => game.listHighScores({ table: `daily-${daily.day}` }));
  return { daily, scores, me };
}

export function Daily(): JSX.Element {
  return (
    <Page title="Daily board">
      <WhenLoaded loaded={useLoad(loadDay)}>{(day) => <DayView {...day} />}</WhenLoaded>
    </Page>
  );
}

/** Such as "cleared it in 41.200 s, 3rd". */
function outcome(result: DailyResult, rank: number | undefined): string {
  const place = rank === undefined ? "" : `, ${ordinal(rank)}`;
  return result.cleared
    ? `cleared in ${finalTime(result.elapsedMs)}${place}`
    : `got to ${result.percent}%`;
}

/** It shows how far the player got, but gives nothing of the board away. */
function shareLine(daily: GetDailyResponse, result: DailyResult, rank: number | undefined): string {
  const filled = Math.floor((result.percent * SHARE_BAR_WIDTH) / 100);
  const bar = "🟩".repeat(filled) + "⬜".repeat(SHARE_BAR_WIDTH - filled);
  return `Sweepers ${daily.day} ${bar} ${outcome(result, rank)}, streak ${daily.streak} ${location.origin}/daily`;
}

function DayView({ daily, scores, me }: Day): JSX.Element {
  const action = useAction();
  const { day, result, started, streak } = daily;
  const isMine = (score: HighScore): boolean => score.members.some(({ fullId }) => fullId === me);
  const rank = scores.find(isMine)?.rank;
  const minutes = Math.ceil(daily.endsInMs / 60_000);
  const play = async (): Promise<void> => {
    const { room } = await retry(() => players.joinDaily({ name: playerName(), day }));
    navigate(`/room/${room}?day=${day}`);
  };
  return (
    <>
      <section class="panel-box">
        <h2>{day}</h2>
        {result ? (
          <>
            <p class="large-figure">{capitalized(outcome(result, rank))}</p>
            <CopyField label="A line to share" text={shareLine(daily, result, rank)} />
          </>
        ) : (
          <>
            <p>
              {started
                ? "You have started, and your clock is running."
                : "You have one try, and the board needs no guess. The clock starts when you see it."}
            </p>
            <button class="primary" disabled={action.isBusy} onClick={() => action.run(play)}>
              {started ? "Continue" : "Play today's board"}
            </button>
            <ErrorLine text={action.error} />
          </>
        )}
        <p class="note">
          {streak > 0 && `Your streak is ${count(streak, "day")}. `}
          {minutes > 0 ? (
            `The next board comes in ${Math.floor(minutes / 60)} h ${minutes % 60} min.`
          ) : (
            <a href="/daily">A new board is ready.</a>
          )}
        </p>
      </section>
      <h2>The day's best</h2>
      {scores.length === 0 && <p class="state">Nobody has cleared it yet.</p>}
      <ScoreList scores={scores} me={me} />
    </>
  );
}
