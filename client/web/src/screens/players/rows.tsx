/** Scores and games in lists. Every name leads to a profile, and every game to its replay. */

import type { JSX } from "preact";

import {
  Ending,
  type HighScore,
  type Member,
  Mode,
  Period,
  type Preset,
  type ReplaySummary,
} from "../../api/gen/sweepers/v1/game_pb";
import { Icon } from "../../ui/Icon";
import { boardName, capitalized, count, finalTime, modeName, when } from "../../words";

type Person = Pick<Member, "name" | "tag" | "fullId" | "playerId">;

const MAX_NAMES = 16;

export const PERIODS = [
  { value: Period.ALL_TIME, name: "All time" },
  { value: Period.THIS_WEEK, name: "This week" },
];

const ENDINGS: Partial<Record<Ending, string>> = {
  [Ending.MINE]: "Hit a mine",
  [Ending.ALL_OUT]: "Everybody was out",
  [Ending.IDLE]: "Nobody moved",
  [Ending.ABANDONED]: "Given up",
  [Ending.CALLED_OFF]: "Called off",
};

/** A name that leads to its profile. Somebody who has been erased has none. */
export function PlayerLink({ name, tag, fullId }: Omit<Person, "playerId">): JSX.Element {
  const id = fullId || tag;
  return id ? (
    <a href={`/player/${id}`} title={`#${tag}`}>
      <bdi>{name || `#${tag}`}</bdi>
    </a>
  ) : (
    <bdi>{name}</bdi>
  );
}

export function Names({ members }: { members: Person[] }): JSX.Element {
  return (
    <>
      {members.slice(0, MAX_NAMES).map((member, index) => (
        <span key={index}>
          {index > 0 && ", "}
          <PlayerLink {...member} />
        </span>
      ))}
      {members.length > MAX_NAMES && ` and ${members.length - MAX_NAMES} more`}
    </>
  );
}

/** Those who took part, best first. An older server stored only those who moved. */
export function playersOf({ results, members }: ReplaySummary): Person[] {
  return results.length > 0 ? results : members;
}

/** Such as "Cleared in 41.200 s" or "ann won". */
export function gameOutcome({ settings, ending, results, elapsedMs }: ReplaySummary): string {
  const winners = results.filter(({ won }) => won);
  const [winner] = winners;
  if (settings?.mode === Mode.COOP || !winner) {
    const isCleared = ending === Ending.COMPLETED;
    return isCleared ? `Cleared in ${finalTime(elapsedMs)}` : (ENDINGS[ending] ?? "Ended");
  }
  if (winners.length > 1) {
    return "A tie";
  }
  if (ending === Ending.FORFEIT) {
    return `${winner.name} won by forfeit`;
  }
  return `${winner.name} won${winner.timeMs === undefined ? "" : ` in ${finalTime(winner.timeMs)}`}`;
}

export function GameRow({
  replay,
  presets,
}: {
  replay: ReplaySummary;
  presets: Preset[];
}): JSX.Element {
  const { id, settings, finishedAtMs } = replay;
  const people = playersOf(replay);
  return (
    <li>
      <div class="grow">
        <a href={`/replay/${id}`}>
          {settings && `${modeName(settings)} · ${boardName(settings, presets)}`}
        </a>
        <div class="note">
          {gameOutcome(replay)}
          {people.length > 1 && (
            <>
              {" · "}
              <Names members={people} />
            </>
          )}
        </div>
      </div>
      <span class="note date">{when(finishedAtMs)}</span>
    </li>
  );
}

/** A score's time or points. They lead to its replay, if it has one. */
export function Result({ score: { timeMs, score, replayId } }: { score: HighScore }): JSX.Element {
  const text = timeMs === undefined ? count(score, "point") : finalTime(timeMs);
  return replayId ? (
    <a class="result" href={`/replay/${replayId}`} title="Watch the replay">
      {text} <Icon name="play" />
    </a>
  ) : (
    <span class="result">{text}</span>
  );
}

/** `me` is the viewer's full id. */
export function ScoreList({
  scores,
  me,
}: {
  scores: HighScore[];
  me: string | undefined;
}): JSX.Element {
  return (
    <ol class="list">
      {scores.map((score) => (
        <li
          key={score.holder}
          class={score.members.some(({ fullId }) => fullId === me) ? "own" : ""}
        >
          <span class="place">{score.rank}</span>
          <span class="grow">
            <Names members={score.members} />
          </span>
          <Result score={score} />
        </li>
      ))}
    </ol>
  );
}

/** Such as "Solo expert no guess" for `solo-expert-no-guess`. */
export function tableName(table: string): string {
  return capitalized(table.replaceAll("-", " "));
}
