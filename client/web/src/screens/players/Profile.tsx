/** A player's rating, bests and games. Without an id it is the viewer's own. */

import type { JSX } from "preact";

import { game, loadOwnId, loadPresets, players } from "../../api/client";
import type { GetProfileResponse, Profile as Player } from "../../api/gen/sweepers/v1/player_pb";
import { retry } from "../../api/retry";
import { navigate, queryNumber, queryParameter, withQuery } from "../../router";
import { saved } from "../../storage";
import { Chart } from "../../ui/Chart";
import { type Figure, Figures } from "../../ui/Figures";
import { useLoad } from "../../ui/hooks";
import type { ScreenProps } from "../../ui/lazy";
import { WhenLoaded } from "../../ui/Page";
import { count, ordinal } from "../../words";
import { RecordsPage } from "./RecordsPage";
import { GameRow, Result, tableName } from "./rows";

const GAMES_PER_PAGE = 20;

async function loadProfile(tag: string): Promise<GetProfileResponse & { isOwn: boolean }> {
  const room = queryParameter("room") ?? "";
  const [reply, me] = await Promise.all([
    retry(() => players.getProfile({ tag, room, playerId: queryNumber("seat") })),
    loadOwnId(),
  ]);
  // Whoever copies the address must not pass the room's name on, which may be a secret.
  if (room && reply.profile && queryParameter("room") === room) {
    navigate(`/player/${reply.profile.fullId}`, { replace: true });
  }
  return { ...reply, isOwn: reply.profile?.fullId === me };
}

function figures({ rating, provisional, ratedGames, ratedWins, rank, streak }: Player): Figure[] {
  return [
    [
      "Rating",
      ratedGames === 0 ? "none yet" : `${provisional ? "about " : ""}${Math.round(rating)}`,
    ],
    ["Ladder", rank > 0 ? ordinal(rank) : "unranked"],
    ["Races won", `${ratedWins} of ${ratedGames}`],
    ["Daily streak", count(streak, "day")],
  ];
}

export function Profile({ id }: ScreenProps): JSX.Element {
  const loaded = useLoad(() => loadProfile(id));
  const { profile, isOwn } = loaded.value ?? {};
  return (
    <RecordsPage title={profile?.name || (isOwn && saved().name) || "Profile"}>
      <WhenLoaded loaded={loaded}>
        {({ profile, ratings, bests, isOwn }) => (
          <>
            <p class="note">
              #{profile?.tag}
              {profile?.bot && ", a bot"}. The tag tells players of the same name apart.{" "}
              {isOwn && !id && profile?.name && (
                <a href={`/player/${profile.fullId}`}>The link to your profile</a>
              )}
            </p>
            {profile && <Figures figures={figures(profile)} />}
            <Chart
              title="Rating after each race"
              values={ratings}
              format={(value) => value.toFixed(0)}
            />
            {bests.length > 0 && <h2>Bests</h2>}
            <ul class="list">
              {bests.map(({ table, score }) => (
                <li key={table}>
                  <span class="grow">
                    <a href={`/scores?table=${table}`}>{tableName(table)}</a>
                  </span>
                  {score && <Result score={score} />}
                </li>
              ))}
            </ul>
            <h2>Games</h2>
            <Games playerTag={isOwn ? "" : (profile?.fullId ?? id)} />
          </>
        )}
      </WhenLoaded>
    </RecordsPage>
  );
}

/** With an empty tag they are the viewer's own games, which include the private ones. */
function Games({ playerTag }: { playerTag: string }): JSX.Element {
  const request = { playerTag, limit: GAMES_PER_PAGE, pageToken: queryParameter("page") ?? "" };
  const loaded = useLoad(() =>
    Promise.all([retry(() => game.listReplays(request)), loadPresets()]),
  );
  return (
    <WhenLoaded loaded={loaded}>
      {([{ replays, nextPageToken }, { presets }]) => (
        <>
          {replays.length === 0 && !nextPageToken && (
            <p class="note">
              {playerTag
                ? "There are no public games to show."
                : "You have not finished a game yet."}
            </p>
          )}
          <ul class="list">
            {replays.map((replay) => (
              <GameRow key={replay.id} replay={replay} presets={presets} />
            ))}
          </ul>
          {nextPageToken && (
            <a class="button" href={withQuery({ page: nextPageToken })}>
              Older games
            </a>
          )}
        </>
      )}
    </WhenLoaded>
  );
}
