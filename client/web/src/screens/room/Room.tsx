/** Connects to a room, gets the player into it, and then shows the game. */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";

import { game } from "../../api/client";
import { errorText, reason } from "../../api/errors";
import { rememberInvitation } from "../../api/invitation";
import { retry } from "../../api/retry";
import { randomName } from "../../random";
import type { Guide } from "../../room/board";
import { RoomSession } from "../../room/session";
import type { RoomView } from "../../room/view";
import { queryParameter } from "../../router";
import { isNewcomer, save, saved } from "../../storage";
import { NameField, submitting } from "../../ui/fields";
import { useRerender } from "../../ui/hooks";
import { ErrorLine, Loading, Page, Problem } from "../../ui/Page";
import { count, modeName, rules } from "../../words";
import { Game } from "./Game";

interface Props {
  name: string;
  wantsToPlay: boolean;
  /** A few words for the header. */
  note?: string;
  guide?: Guide;
}

export function Room({ name, wantsToPlay, note, guide }: Props): JSX.Element {
  const session = useMemo(() => new RoomSession(name), [name]);
  const rerender = useRerender();
  const [hasEntered, setEntered] = useState(!wantsToPlay);
  useLayoutEffect(() => {
    session.subscribe(rerender);
    return () => session.close();
  }, [session]);

  const { view, connection } = session;
  const isSeated = view?.me !== undefined;
  // Somebody who loses their seat later goes on as a spectator.
  useLayoutEffect(() => void (isSeated && setEntered(true)), [isSeated]);

  if (view && connection.state !== "refused" && (hasEntered || isSeated)) {
    return <Game {...{ session, view, note, guide }} />;
  }
  return (
    <Page title={view ? `Join a game of ${modeName(view.settings)}` : "Sweepers"}>
      {connection.state === "refused" && (
        <Problem text={connection.text} retry={() => location.reload()} />
      )}
      {connection.state !== "refused" && view && (
        <JoinForm room={name} view={view} onWatch={() => setEntered(true)} />
      )}
      {connection.state !== "refused" && !view && (
        <Loading
          text={
            connection.state === "connecting"
              ? "Connecting…"
              : "The server cannot be reached. Trying again…"
          }
        />
      )}
    </Page>
  );
}

/** Asks a newcomer for a name. Somebody whose name is known joins without seeing it. */
function JoinForm({
  room,
  view,
  onWatch,
}: {
  room: string;
  view: RoomView;
  onWatch: () => void;
}): JSX.Element {
  const [knownName] = useState(() => queryParameter("name") ?? saved().name);
  const [name, setName] = useState(() => knownName || randomName());
  const [isJoining, setJoining] = useState(knownName !== "");
  const [error, setError] = useState<string>();
  const join = (): void => {
    setJoining(true);
    retry(() => game.join({ room, name })).then(
      () => {
        save({ name });
        rememberInvitation(room).catch(() => {});
        // Whoever copies the address must not pass the name on.
        if (queryParameter("name") !== null) {
          history.replaceState(null, "", location.pathname);
        }
      },
      (failure: unknown) => {
        setJoining(false);
        const isTaken = reason(failure) === "NAME_TAKEN";
        setError(
          isTaken ? "Somebody here has that name already. Choose another." : errorText(failure),
        );
      },
    );
  };
  useLayoutEffect(() => void (knownName && join()), []);

  if (isJoining) {
    return <Loading text="Joining…" />;
  }
  const names = [...view.players.values()].map((seat) => seat.name);
  const company = names.length > 4 ? count(names.length, "player") : names.join(", ");
  return (
    <form class="form" onSubmit={submitting(join)}>
      <p>{rules(view.settings).join(" ")}</p>
      {company && <p class="note">In the room: {company}</p>}
      <NameField label="Your name" value={name} onChange={setName} />
      <ErrorLine text={error} />
      <div class="buttons">
        <button class="primary" autofocus>
          Join
        </button>
        <button type="button" onClick={onWatch}>
          Only watch
        </button>
      </div>
      {isNewcomer() && (
        <p class="note">
          New to Minesweeper? <a href={`/tutorial?then=${room}`}>Learn it first</a>, in about a
          minute.
        </p>
      )}
    </form>
  );
}
