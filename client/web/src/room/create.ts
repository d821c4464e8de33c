/** Creates rooms, with the player in them. */

import { create } from "@bufbuild/protobuf";

import { game, loadPresets } from "../api/client";
import { type BotLevel, Mode, type Settings, SettingsSchema } from "../api/gen/sweepers/v1/game_pb";
import { retry } from "../api/retry";
import { randomName } from "../random";
import { save, saved } from "../storage";

/** The name to play under. A player who has none yet gets a random one, and keeps it. */
export function playerName(): string {
  if (saved().name === "") {
    save({ name: randomName() });
  }
  return saved().name;
}

/** The rules that the server suggests for `mode`, on the preset with this name if one is given. */
export async function suggestedRules(mode: Mode | "solo", presetName?: string): Promise<Settings> {
  const { presets, suggested, solo } = await loadPresets();
  const rules = mode === "solo" ? solo : suggested.find((it) => it.mode === mode);
  const settings = { ...(rules ?? create(SettingsSchema)) };
  const preset = presets.find(({ name }) => name === presetName);
  return preset
    ? { ...settings, width: preset.width, height: preset.height, mines: preset.mines }
    : settings;
}

/** Creates a room, joins it, adds a bot of each of these levels, and returns the room's name. */
export async function createRoom(settings: Settings, bots: BotLevel[] = []): Promise<string> {
  const { room } = await game.createRoom({ settings });
  await retry(() => game.join({ room, name: playerName() }));
  for (const level of bots) {
    await game.addBot({ room, level });
  }
  return room;
}

/** Creates a solo game on a layout as in `CreateRoomRequest`, and returns the room's name. */
export async function createPractice(
  layout: string[],
  rules: Partial<Settings> = {},
): Promise<string> {
  const { room } = await game.createRoom({
    layout,
    settings: {
      mode: Mode.COOP,
      maxPlayers: 1,
      unlisted: true,
      noFlood: rules.noFlood,
      noChord: rules.noChord,
    },
  });
  await retry(() => game.join({ room, name: playerName() }));
  return room;
}

/** Creates a private game against one bot, and starts it. */
export async function startBotGame(settings: Settings, level: BotLevel): Promise<string> {
  // The previous bot would go on counting against the player's address. Its room may be gone already.
  if (saved().botRoom) {
    await game.leave({ room: saved().botRoom }).catch(() => {});
  }
  const room = await createRoom({ ...settings, unlisted: true }, [level]);
  save({ botRoom: room });
  await retry(() => game.start({ room }));
  return room;
}
