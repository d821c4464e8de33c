/** The rules, the bots and the host's controls. The server decides who may use which. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { game, loadPresets } from "../../api/client";
import type { ListPresetsResponse } from "../../api/gen/sweepers/v1/game_pb";
import type { RoomView } from "../../room/view";
import { navigate } from "../../router";
import { save } from "../../storage";
import { submitting } from "../../ui/fields";
import { useAction, useLoad } from "../../ui/hooks";
import { ErrorLine, WhenLoaded } from "../../ui/Page";
import { capitalized, isSolo } from "../../words";
import { RulesFields } from "../RulesFields";

interface Props {
  room: string;
  view: RoomView;
  onClose: () => void;
}

export function Options(props: Props): JSX.Element {
  const { view } = props;
  return (
    <WhenLoaded loaded={useLoad(loadPresets)}>
      {(presets) => (
        <>
          {!isSolo(view.settings) && <People {...props} presets={presets} />}
          {view.me?.host && <Rules {...props} presets={presets} />}
        </>
      )}
    </WhenLoaded>
  );
}

function Rules({
  room,
  view,
  presets,
  onClose,
}: Props & { presets: ListPresetsResponse }): JSX.Element {
  const [rules, setRules] = useState(view.nextSettings ?? view.settings);
  const action = useAction();
  const isAlone = isSolo(view.settings);
  const apply = async (): Promise<void> => {
    const { snapshot } = await game.updateRoom({ room, settings: rules });
    if (isAlone && snapshot?.nextSettings) {
      await game.restart({ room });
    }
    onClose();
  };
  return (
    <form class="form" onSubmit={submitting(() => action.run(apply))}>
      <RulesFields presets={presets} rules={rules} onChange={setRules} />
      <ErrorLine text={action.error} />
      <button class="primary" disabled={action.isBusy}>
        {isAlone ? "Start a new game" : "Use these rules for the next game"}
      </button>
    </form>
  );
}

function People({
  room,
  view,
  presets,
  onClose,
}: Props & { presets: ListPresetsResponse }): JSX.Element {
  const action = useAction();
  const call = (request: () => Promise<unknown>) => () =>
    action.run(async () => void (await request()));
  const isHost = view.me?.host ?? false;
  const others = [...view.players.values()].filter((seat) => seat.id !== view.you);
  const removable = others.filter((seat) => isHost || seat.addedBy === view.you);
  const mayAddBots = isHost || others.every((seat) => seat.away || seat.addedBy !== undefined);
  const leave = async (): Promise<void> => {
    await game.leave({ room });
    save({ sharedRoom: "" });
    navigate("/");
  };
  const restart = async (): Promise<void> => {
    await game.restart({ room, stage: view.progress.stage });
    onClose();
  };
  return (
    <div class="form">
      {mayAddBots && (
        <fieldset class="choice">
          <legend>Add a bot</legend>
          <div>
            {presets.bots.map(({ level, name, description }) => (
              <button
                key={name}
                title={description}
                onClick={call(() => game.addBot({ room, level }))}
              >
                + {capitalized(name)}
              </button>
            ))}
          </div>
        </fieldset>
      )}
      <ul class="list">
        {removable.map(({ id: playerId, name, bot }) => (
          <li key={playerId}>
            <bdi class="grow">{name}</bdi>
            {isHost && !bot && (
              <button
                class="quiet"
                aria-label={`Make host: ${name}`}
                onClick={call(() => game.passHost({ room, playerId }))}
              >
                Make host
              </button>
            )}
            <button
              class="quiet"
              aria-label={`Remove ${name}`}
              onClick={call(() => game.removePlayer({ room, playerId }))}
            >
              Remove
            </button>
          </li>
        ))}
      </ul>
      <div class="buttons">
        {isHost && (
          <button onClick={call(() => game.lockRoom({ room, unlock: view.isLocked }))}>
            {view.isLocked ? "Unlock the room" : "Lock the room"}
          </button>
        )}
        {isHost && view.takesMoves && (
          <button onClick={call(restart)}>Restart for everybody</button>
        )}
        <button onClick={call(leave)}>Leave the room</button>
      </div>
      <ErrorLine text={action.error} />
    </div>
  );
}
