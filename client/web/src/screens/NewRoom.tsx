import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { loadPresets } from "../api/client";
import { type ListPresetsResponse, Mode, type Settings } from "../api/gen/sweepers/v1/game_pb";
import { createRoom, playerName, suggestedRules } from "../room/create";
import { navigate } from "../router";
import { save } from "../storage";
import { NameField, submitting, Switch } from "../ui/fields";
import { useAction, useLoad } from "../ui/hooks";
import { ErrorLine, Page, WhenLoaded } from "../ui/Page";
import { RulesFields } from "./RulesFields";

export function NewRoom(): JSX.Element {
  const loaded = useLoad(async () => ({
    presets: await loadPresets(),
    suggested: await suggestedRules(Mode.VERSUS),
  }));
  return (
    <Page title="Play with friends">
      <WhenLoaded loaded={loaded}>{(value) => <RoomForm {...value} />}</WhenLoaded>
    </Page>
  );
}

function RoomForm({
  presets,
  suggested,
}: {
  presets: ListPresetsResponse;
  suggested: Settings;
}): JSX.Element {
  const [rules, setRules] = useState({ ...suggested, unlisted: true });
  const [name, setName] = useState(playerName);
  const action = useAction();
  const create = async (): Promise<void> => {
    save({ name });
    navigate(`/room/${await createRoom(rules)}`, { replace: true });
  };
  return (
    <form class="form" onSubmit={submitting(() => action.run(create))}>
      <NameField label="Your name" value={name} onChange={setName} />
      <RulesFields presets={presets} rules={rules} onChange={setRules} />
      <Switch
        label="Public"
        note="Anybody can find it in the list of rooms."
        value={!rules.unlisted}
        onChange={(isListed) => setRules({ ...rules, unlisted: !isListed })}
      />
      <ErrorLine text={action.error} />
      <button class="primary" disabled={action.isBusy}>
        Make the room
      </button>
      <p class="note">
        Only the two of you? <a href="/challenge">Challenge a friend to a race.</a>
      </p>
    </form>
  );
}
