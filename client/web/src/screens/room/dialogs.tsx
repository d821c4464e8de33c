/** The dialogs that a player can open during a game. */

import type { JSX } from "preact";

import { game } from "../../api/client";
import type { RoomCall, RoomSession } from "../../room/session";
import type { RoomView } from "../../room/view";
import { navigate, roomLink } from "../../router";
import { Dialog } from "../../ui/Dialog";
import { lazyPart } from "../../ui/lazy";
import type { DialogName } from "./actions";
import { Help } from "./Help";
import { Invitation } from "./Invitation";

const Options = lazyPart(async () => (await import("./Options")).Options);

interface Props {
  name: DialogName;
  session: RoomSession;
  view: RoomView;
  onClose: () => void;
}

export function RoomDialog({ name, session, view, onClose }: Props): JSX.Element {
  const question = (title: string, text: string, yes: string, call: RoomCall): JSX.Element => {
    const confirm = (): void => {
      session.request(call);
      onClose();
    };
    return (
      <Dialog title={title} onClose={onClose}>
        <p>{text}</p>
        <div class="buttons">
          <button class="primary" autofocus onClick={confirm}>
            {yes}
          </button>
          <button onClick={onClose}>Keep playing</button>
        </div>
      </Dialog>
    );
  };
  switch (name) {
    case "restart":
      return question("Start again?", "This game will count as given up.", "Start again", (about) =>
        game.restart(about),
      );
    case "leave":
      return question(
        "Leave the race?",
        "If it has started, you lose it and your rating falls.",
        "Leave",
        async ({ room }) => {
          await game.leave({ room });
          navigate("/");
        },
      );
    case "help":
      return (
        <Dialog title="How to play" onClose={onClose}>
          <Help view={view} />
        </Dialog>
      );
    case "invite":
      return (
        <Dialog title="Invite friends" onClose={onClose}>
          <Invitation link={roomLink(session.room)} />
        </Dialog>
      );
    case "options":
      return (
        <Dialog title="Options" onClose={onClose}>
          <Options room={session.room} view={view} onClose={onClose} />
        </Dialog>
      );
  }
}
