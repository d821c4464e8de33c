/** Screens that only set a game up, and then go to its room. */

import type { JSX } from "preact";
import { useEffect } from "preact/hooks";

import { game } from "../api/client";
import { reason } from "../api/errors";
import { BotLevel, Mode, Phase, type Snapshot } from "../api/gen/sweepers/v1/game_pb";
import { retry } from "../api/retry";
import { createRoom, playerName, startBotGame, suggestedRules } from "../room/create";
import { navigate } from "../router";
import { save, saved } from "../storage";
import { useLoad } from "../ui/hooks";
import { Loading, Page, WhenLoaded } from "../ui/Page";

function Starting({ title, start }: { title: string; start: () => Promise<string> }): JSX.Element {
  const room = useLoad(start);
  useEffect(() => {
    if (room.value) {
      navigate(`/room/${room.value}`, { replace: true });
    }
  }, [room.value]);
  return (
    <Page title={title}>
      <WhenLoaded loaded={room}>{() => <Loading />}</WhenLoaded>
    </Page>
  );
}

/** The player's last solo room, unless the server no longer has it. */
async function lastSoloRoom(): Promise<Snapshot | undefined> {
  const room = saved().soloRoom;
  try {
    return room ? (await retry(() => game.getRoom({ room }))).snapshot : undefined;
  } catch (error) {
    if (reason(error) === "NO_SUCH_ROOM") {
      return undefined;
    }
    throw error;
  }
}

/** Goes back to the last solo room, which has the rules that the player chose and any unfinished game. */
async function startSolo(): Promise<string> {
  const last = await lastSoloRoom();
  if (!last) {
    const room = await createRoom(await suggestedRules("solo", "beginner"));
    save({ soloRoom: room });
    return room;
  }
  const { room, progress } = last;
  if (last.you === 0) {
    await retry(() => game.join({ room, name: playerName() }));
  }
  if (progress?.phase === Phase.CLEARED || progress?.phase === Phase.LOST) {
    await game.restart({ room });
  }
  return room;
}

export function SoloGame(): JSX.Element {
  return <Starting title="Solo" start={startSolo} />;
}

export function BotGame(): JSX.Element {
  const start = async (): Promise<string> =>
    startBotGame(await suggestedRules(Mode.VERSUS, "beginner"), BotLevel.EASY);
  return <Starting title="Against a bot" start={start} />;
}

/** A race for two, which starts as soon as a friend follows its link. */
export function RaceChallenge(): JSX.Element {
  const start = async (): Promise<string> => {
    const rules = await suggestedRules(Mode.RACE);
    return createRoom({ ...rules, maxPlayers: 2, unlisted: true, waitForHost: false });
  };
  return <Starting title="Challenge" start={start} />;
}
