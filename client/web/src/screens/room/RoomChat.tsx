/** A room's chat, and apart from it the latest events. */

import type { JSX, RefObject } from "preact";

import { game } from "../../api/client";
import { LogKind } from "../../api/gen/sweepers/v1/game_pb";
import { playerColour } from "../../board/sprites";
import type { RoomSession } from "../../room/session";
import type { RoomView } from "../../room/view";
import { Chat } from "../frame/Chat";

const EVENTS_SHOWN = 3;
const EVENTS: Partial<Record<LogKind, string>> = {
  [LogKind.JOINED]: "joined",
  [LogKind.LEFT]: "left",
  [LogKind.REMOVED]: "was removed by the host",
  [LogKind.MINE]: "hit a mine",
  [LogKind.CLEARED]: "cleared the board",
  [LogKind.WON]: "won",
  [LogKind.BOMBED]: "dropped the bomb",
};

interface Props {
  session: RoomSession;
  view: RoomView;
  field: RefObject<HTMLInputElement | null>;
  onEscape: () => void;
}

export function RoomChat({ session, view, field, onEscape }: Props): JSX.Element {
  const { room } = session;
  const lines = view.chat.map(({ id, playerId, name, text }) => ({
    id,
    author: playerId,
    name: playerId === 0 ? `★ ${name}` : name,
    text,
    colour: playerId === 0 ? "--text" : playerColour(playerId),
    isOwn: playerId === view.you && playerId !== 0,
  }));
  return (
    <>
      <Events view={view} />
      <Chat
        title="Chat"
        {...{ lines, field, onEscape }}
        hidden={session.hiddenPlayers}
        onHide={() => session.changed()}
        say={view.me && ((text) => game.say({ room, text }))}
        report={(lineId) => game.reportChat({ room, lineId })}
      />
    </>
  );
}

function Events({ view }: { view: RoomView }): JSX.Element {
  const events = view.log.filter(({ kind }) => EVENTS[kind]).slice(-EVENTS_SHOWN);
  const latest = events.at(-1);
  return (
    <div class="events note">
      {events.map(({ kind, name }, index) => (
        <p key={index}>
          <bdi>{name}</bdi> {EVENTS[kind]}
        </p>
      ))}
      <p class="spoken" role="status">
        {latest && `${latest.name} ${EVENTS[latest.kind]}`}
      </p>
    </div>
  );
}
