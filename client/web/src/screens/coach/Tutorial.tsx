/** A first game, on a board from the server, with a lesson that follows the player. */

import type { JSX } from "preact";

import { game } from "../../api/client";
import { coach } from "../../api/coach";
import { retry } from "../../api/retry";
import { Lesson } from "../../coach/lesson";
import { createPractice, createRoom, suggestedRules } from "../../room/create";
import { navigate, queryParameter } from "../../router";
import { save, saved } from "../../storage";
import { useLoad } from "../../ui/hooks";
import { ScreenWhenLoaded } from "../../ui/Page";
import { Room } from "../room/Room";

async function begin(): Promise<{ room: string; lesson: Lesson }> {
  const tutorial = await retry(() => coach.getTutorial({}));
  // The room is kept in the tab's history, so that a reload finds it and a copied address does not.
  const begun = (history.state as { room?: string } | null)?.room;
  const isStillThere = begun && (await game.getRoom({ room: begun }).catch(() => undefined));
  const room = isStillThere ? begun : await createPractice(tutorial.layout);
  // `then` is the room whose link brought the player here.
  const then = queryParameter("then") ?? undefined;
  if (location.pathname.startsWith("/tutorial")) {
    history.replaceState({ room }, "");
  }
  save({ hasSeenTutorial: true });
  const next = then
    ? { label: "Join your friends", run: async () => navigate(`/room/${encodeURIComponent(then)}`) }
    : { label: "Play a real game", run: startFirstGame };
  return { room, lesson: new Lesson(tutorial, next) };
}

async function startFirstGame(): Promise<void> {
  // A beginner's first board should not end in a guess.
  if (!saved().soloRoom) {
    const rules = await suggestedRules("solo", "beginner");
    save({ soloRoom: await createRoom({ ...rules, noGuess: true }) });
  }
  navigate("/solo");
}

export function Tutorial(): JSX.Element {
  return (
    <ScreenWhenLoaded title="Tutorial" loaded={useLoad(begin)}>
      {({ room, lesson }) => <Room name={room} wantsToPlay note="the tutorial" guide={lesson} />}
    </ScreenWhenLoaded>
  );
}
