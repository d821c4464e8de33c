import type { JSX } from "preact";

import { loadOwnId, players } from "../../api/client";
import { retry } from "../../api/retry";
import { queryParameter, withQuery } from "../../router";
import { useLoad } from "../../ui/hooks";
import { WhenLoaded } from "../../ui/Page";
import { RecordsPage } from "./RecordsPage";
import { PlayerLink } from "./rows";

export function Ladder(): JSX.Element {
  const pageToken = queryParameter("page") ?? "";
  const me = useLoad(loadOwnId).value;
  return (
    <RecordsPage title="Ladder">
      <WhenLoaded loaded={useLoad(() => retry(() => players.listLadder({ pageToken })))}>
        {({ players, nextPageToken }) => (
          <>
            <p class="note">
              The ladder has everybody who has played about a dozen quick matches, and one in the
              last 30 days.
            </p>
            {players.length === 0 && <p class="state">Nobody is on the ladder yet.</p>}
            <ol class="list">
              {players.map((player) => (
                <li key={player.fullId} class={player.fullId === me ? "own" : ""}>
                  <span class="place">{player.rank}</span>
                  <span class="grow">
                    <PlayerLink {...player} />
                  </span>
                  <span class="note">
                    won {player.ratedWins} of {player.ratedGames}
                  </span>
                  <span class="result">{Math.round(player.rating)}</span>
                </li>
              ))}
            </ol>
            <div class="buttons">
              <a class="button primary" href="/match">
                Play a quick match
              </a>
              {nextPageToken && (
                <a class="button" href={withQuery({ page: nextPageToken })}>
                  More players
                </a>
              )}
            </div>
          </>
        )}
      </WhenLoaded>
    </RecordsPage>
  );
}
