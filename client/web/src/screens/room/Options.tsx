/** The rules, the bots and the host's controls. The server decides who may use which. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { game, loadPresets } from "../../api/client";
import type { ListPresetsResponse } from "../../api/gen/sweepers/v1/game_pb";
import type { RoomView } from "../../room/view";
import { navigate } from "../../router";
import { save } from "../../storage";
import { Select, submitting, Switch } from "../../ui/fields";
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
      <RulesFields
        presets={presets}
        rules={rules}
        onChange={setRules}
        playerCount={view.players.size}
      />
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
        {removable.map(({ id: playerId, name, bot, muted }) => (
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
            {isHost && !bot && (
              <button
                class="quiet"
                aria-label={`${muted ? "Unmute" : "Mute"} ${name}`}
                onClick={call(() => game.muteGuest({ room, playerId, lift: muted }))}
              >
                {muted ? "Unmute" : "Mute"}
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
      {isHost && <ReturnSeat room={room} view={view} />}
      {isHost && (
        <Switch
          label="Show the racers' boards"
          note="On the big screen, during a race. A racer who looks at them has an advantage."
          value={view.showsBoards}
          onChange={(isShown) => call(() => game.showBoards({ room, hide: !isShown }))()}
        />
      )}
      <div class="buttons">
        <a class="button" href={`/screen/${room}`} target="_blank">
          Open the big screen
        </a>
        {isHost && view.table && <ResetTable onReset={call(() => game.resetTable({ room }))} />}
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

/** It takes two presses, since the table cannot be brought back. */
function ResetTable({ onReset }: { onReset: () => void }): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  return (
    <button class={isAsking ? "danger" : ""} onClick={isAsking ? onReset : () => setAsking(true)}>
      {isAsking ? "Really reset the table" : "Reset the table"}
    </button>
  );
}

/** Gives a guest who has come back on another device what they had before. */
function ReturnSeat({ room, view }: { room: string; view: RoomView }): JSX.Element | null {
  const [chosen, setChosen] = useState<{ now?: string; before?: string }>({});
  const action = useAction();
  const option = (id: number, name: string): { value: string; name: string } => ({
    value: String(id),
    name,
  });
  const people = [...view.players.values()].filter((seat) => !seat.bot);
  const present = people.filter((seat) => !seat.away).map(({ id, name }) => option(id, name));
  const gone = [
    ...people.filter((seat) => seat.away).map(({ id, name }) => option(id, name)),
    ...(view.table?.rows ?? [])
      .filter((row) => !view.players.has(row.playerId))
      .map((row) => option(row.playerId, row.name)),
  ];
  const now = (present.find(({ value }) => value === chosen.now) ?? present.at(-1))?.value;
  const before = (gone.find(({ value }) => value === chosen.before) ?? gone[0])?.value;
  if (!now || !before) {
    return null;
  }
  const giveBack = async (): Promise<void> => {
    await game.returnSeat({ room, playerId: Number(now), oldPlayerId: Number(before) });
  };
  return (
    <details>
      <summary>Has somebody come back under a new name?</summary>
      <div class="field-row">
        <Select
          label="Is now"
          options={present}
          value={now}
          onChange={(now) => setChosen({ ...chosen, now })}
        />
        <Select
          label="Was"
          options={gone}
          value={before}
          onChange={(before) => setChosen({ ...chosen, before })}
        />
        <button onClick={() => action.run(giveBack)}>Give back</button>
      </div>
      <ErrorLine text={action.error} />
    </details>
  );
}
