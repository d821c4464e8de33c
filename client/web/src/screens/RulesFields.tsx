/** The fields for a room's rules. The server checks them, and says what is wrong. */

import { create } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import {
  type ListPresetsResponse,
  Mode,
  type Settings,
  SettingsSchema,
} from "../api/gen/sweepers/v1/game_pb";
import { Choice, NumberField, Switch } from "../ui/fields";
import { capitalized, count, isSolo, matchingPreset, MODES } from "../words";

const CUSTOM = "custom";
const QUEUE_SEATS = 64;

interface Props {
  presets: ListPresetsResponse;
  rules: Settings;
  onChange: (rules: Settings) => void;
  /** How many are in the room already. */
  playerCount?: number;
}

export function RulesFields({ presets, rules, onChange, playerCount = 0 }: Props): JSX.Element {
  const change = (part: Partial<Settings>): void => onChange({ ...rules, ...part });
  const changeMode = (mode: Mode): void => {
    const suggested =
      presets.suggested.find((it) => it.mode === mode) ?? create(SettingsSchema, { mode });
    // A party that switches to Flags queues for it.
    const maxPlayers = mode === Mode.FLAGS && playerCount > 2 ? QUEUE_SEATS : suggested.maxPlayers;
    onChange({ ...suggested, maxPlayers, unlisted: rules.unlisted });
  };
  const { mode } = rules;
  return (
    <>
      {!isSolo(rules) && (
        <Choice
          label="Game"
          options={MODES.map(({ mode, name }) => ({ value: mode, name }))}
          value={mode}
          onChange={changeMode}
          note={MODES.find((it) => it.mode === mode)?.tagline}
        />
      )}
      {mode !== Mode.FLAGS && (
        <BoardFields key={mode} presets={presets} rules={rules} onChange={onChange} />
      )}
      {mode === Mode.VERSUS && rules.stages > 0 && (
        <Choice
          label="Stages in a match"
          options={[1, 3, 5, 10].map((value) => ({ value, name: String(value) }))}
          value={rules.stages}
          onChange={(stages) => change({ stages })}
        />
      )}
      {mode === Mode.COOP && (
        <Choice
          label="Lives"
          options={[1, 3, 5, 10].map((value) => ({ value, name: String(value) }))}
          value={rules.lives || 1}
          onChange={(lives) => change({ lives })}
        />
      )}
      {mode === Mode.FLAGS && (
        <Switch
          label="Winner stays on"
          note="More than two can join, and wait for their turn."
          value={rules.maxPlayers > 2}
          onChange={(hasQueue) => change({ maxPlayers: hasQueue ? QUEUE_SEATS : 2 })}
        />
      )}
      {(mode === Mode.VERSUS || mode === Mode.COOP) && (
        <Switch
          label="No guessing"
          note="Logic alone can clear the board."
          value={rules.noGuess}
          onChange={(noGuess) => change({ noGuess, hard: false })}
        />
      )}
    </>
  );
}

function BoardFields({ presets: { presets }, rules, onChange }: Props): JSX.Element {
  const preset = matchingPreset(rules, presets);
  // Rules without a size get the mode's default one from the server.
  const [isCustom, setCustom] = useState(!preset && rules.width > 0);
  const choose = (name: string): void => {
    setCustom(name === CUSTOM);
    const { width, height, mines } =
      presets.find((it) => it.name === name) ?? preset ?? presets[0] ?? rules;
    onChange({ ...rules, width, height, mines });
  };
  const names = [...presets.map(({ name }) => name), CUSTOM];
  return (
    <>
      <Choice
        label="Board"
        options={names.map((name) => ({ value: name, name: capitalized(name) }))}
        value={isCustom ? CUSTOM : (preset?.name ?? "")}
        onChange={choose}
        note={
          isCustom || !preset
            ? undefined
            : `${preset.width}×${preset.height}, with ${count(preset.mines, "mine")}.`
        }
      />
      {isCustom && (
        <div class="field-row">
          <NumberField
            label="Width"
            value={rules.width}
            onChange={(width) => onChange({ ...rules, width })}
          />
          <NumberField
            label="Height"
            value={rules.height}
            onChange={(height) => onChange({ ...rules, height })}
          />
          <NumberField
            label="Mines"
            value={rules.mines}
            onChange={(mines) => onChange({ ...rules, mines })}
          />
        </div>
      )}
    </>
  );
}
