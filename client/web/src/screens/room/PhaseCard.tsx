/** What lies over the board while there is nothing to see on it: before a game, and in a pause. */

import type { JSX } from "preact";

import { Phase } from "../../api/gen/sweepers/v1/game_pb";
import type { RoomSession } from "../../room/session";
import { pauseText } from "../../room/status";
import type { RoomView } from "../../room/view";
import { roomLink } from "../../router";
import { finalTime, rules, secondsLeft } from "../../words";
import { canInvite } from "./actions";
import { Invitation } from "./Invitation";

interface Props {
  session: RoomSession;
  view: RoomView;
  now: number;
  onOptions: () => void;
}

export function PhaseCard({ session, view, now, onOptions }: Props): JSX.Element | null {
  if (view.phase === Phase.PAUSED) {
    return (
      <div class="phase-card">
        <h2 aria-live="polite">{pauseText(view)}</h2>
      </div>
    );
  }
  if (view.phase === Phase.COUNTDOWN) {
    const rival = [...view.players.values()].find((seat) => seat.id !== view.you && seat.rating);
    return (
      <div class="phase-card">
        <p class="countdown" role="status">
          {Math.max(1, secondsLeft(view.countdownMs(now)))}
        </p>
        {rival && (
          <h2>
            Against <bdi>{rival.name}</bdi>, rated {rival.rating?.provisional && "about "}
            {rival.rating?.before}
          </h2>
        )}
        {view.challengeMs !== undefined && (
          <h2>The time to beat is {finalTime(view.challengeMs)}</h2>
        )}
        <p>{rules(view.settings).join(" ")}</p>
      </div>
    );
  }
  if (view.phase !== Phase.WAITING) {
    return null;
  }
  return (
    <div class="phase-card" tabIndex={0}>
      <h2 aria-live="polite">{waitingFor(view)}</h2>
      {canInvite(view) && <Invitation link={roomLink(session.room)} />}
      <p class="note">{rules(view.settings).join(" ")}</p>
      {view.me?.host && <button onClick={onOptions}>Add a bot, or change the rules</button>}
    </div>
  );
}

export function waitingFor(view: RoomView): string {
  const host = [...view.players.values()].find((seat) => seat.host);
  if (!view.settings.waitForHost) {
    return "Waiting for a second player";
  }
  return host?.id === view.you
    ? "Invite your friends, then start"
    : `Waiting for ${host?.name ?? "the host"} to start`;
}
