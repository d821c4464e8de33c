/** Somebody's solo win, as a challenge: its player gets the link to send, and anybody else can accept it. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { game, loadOwnId, loadPresets } from "../api/client";
import type { Preset, ReplaySummary } from "../api/gen/sweepers/v1/game_pb";
import { invitationHeaders } from "../api/invitation";
import { retry } from "../api/retry";
import { randomName } from "../random";
import { navigate, queryParameter, withQuery } from "../router";
import { save, saved } from "../storage";
import { NameField, submitting } from "../ui/fields";
import { useAction, useLoad } from "../ui/hooks";
import type { ScreenProps } from "../ui/lazy";
import { ErrorLine, Page, WhenLoaded } from "../ui/Page";
import { boardName, finalTime } from "../words";
import { Invitation } from "./room/Invitation";

interface Loaded {
  won: ReplaySummary | undefined;
  me: string | undefined;
  presets: Preset[];
}

async function load(replayId: string): Promise<Loaded> {
  const headers = invitationHeaders(queryParameter("invitation"));
  const { game: won } = await retry(() => game.getChallenge({ replayId }, { headers }));
  const [me, { presets }] = await Promise.all([loadOwnId(), loadPresets()]);
  return { won, me, presets };
}

export function Challenge({ id }: ScreenProps): JSX.Element {
  return (
    <Page title="Challenge">
      <WhenLoaded loaded={useLoad(() => load(id))}>
        {({ won, me, presets }) => {
          const player = won?.members[0];
          const isOwn = player?.fullId === me;
          const link = location.origin + withQuery({ invitation: saved().invitation || undefined });
          return (
            <section class="panel-box">
              <h2>
                <bdi>{isOwn ? "You" : player?.name}</bdi> cleared{" "}
                {won?.settings && boardName(won.settings, presets)} in
              </h2>
              <p class="large-figure">{finalTime(won?.elapsedMs ?? 0)}</p>
              <p>
                {isOwn ? "Whoever opens this link gets" : "You get"} the same board, with the same
                first move made. The clock starts when it is shown. It counts for no table.
              </p>
              {isOwn ? (
                <Invitation label="The link to this challenge" link={link} />
              ) : (
                <Accept replayId={id} />
              )}
            </section>
          );
        }}
      </WhenLoaded>
    </Page>
  );
}

function Accept({ replayId }: { replayId: string }): JSX.Element {
  const [name, setName] = useState(() => saved().name || randomName());
  const action = useAction();
  const accept = async (): Promise<void> => {
    const { room } = await game.acceptChallenge({ replayId, name });
    save({ name });
    navigate(`/room/${room}`);
  };
  return (
    <form class="form" onSubmit={submitting(() => action.run(accept))}>
      <NameField label="Your name" value={name} onChange={setName} />
      <ErrorLine text={action.error} />
      <button class="primary" disabled={action.isBusy}>
        Try to beat it
      </button>
    </form>
  );
}
