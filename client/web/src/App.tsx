/** Chooses the screen for the current URL. */

import type { JSX } from "preact";

import { useVisit } from "./router";
import { Home } from "./screens/Home";
import { BotGame, RaceChallenge, SoloGame } from "./screens/StartGame";
import { Room } from "./screens/room/Room";
import { lazy, type Screen } from "./ui/lazy";
import { Page, Problem } from "./ui/Page";

const World = lazy(async () => (await import("./screens/world/World")).World);
const Profile = lazy(async () => (await import("./screens/players/Profile")).Profile);

/**
 * The screens by their paths, in which a star stands for the screen's `id`. Only those that lead
 * into a room are in the page's first script, so that a room's link loads quickly.
 */
const SCREENS: Record<string, Screen | undefined> = {
  "/": Home,
  "/solo": SoloGame,
  "/bot": BotGame,
  "/new": lazy(async () => (await import("./screens/NewRoom")).NewRoom),
  "/rooms": lazy(async () => (await import("./screens/RoomList")).RoomList),
  "/match": lazy(async () => (await import("./screens/QuickMatch")).QuickMatch),
  "/room/*": ({ id }) => <Room name={id} wantsToPlay />,
  "/watch/*": ({ id }) => <Room name={id} wantsToPlay={false} />,
  "/screen/*": lazy(async () => (await import("./screens/projector/Projector")).Projector),
  "/challenge": RaceChallenge,
  "/challenge/*": lazy(async () => (await import("./screens/Challenge")).Challenge),
  "/daily": lazy(async () => (await import("./screens/players/Daily")).Daily),
  "/world": World,
  "/world/*": World,
  "/replay/*": lazy(async () => (await import("./screens/replay/Replay")).Replay),
  "/review/*": lazy(async () => (await import("./screens/coach/Review")).Review),
  "/learn": lazy(async () => (await import("./screens/coach/Learn")).Learn),
  "/tutorial": lazy(async () => (await import("./screens/coach/Tutorial")).Tutorial),
  "/drill": lazy(async () => (await import("./screens/coach/Drill")).Drill),
  "/stats": lazy(async () => (await import("./screens/statistics/Statistics")).Statistics),
  "/player": Profile,
  "/player/*": Profile,
  "/ladder": lazy(async () => (await import("./screens/players/Ladder")).Ladder),
  "/scores": lazy(async () => (await import("./screens/players/Scores")).Scores),
  "/settings": lazy(async () => (await import("./screens/settings/Settings")).Settings),
  "/recover": lazy(async () => (await import("./screens/settings/Recover")).Recover),
};

export function App(): JSX.Element {
  const visit = useVisit();
  const path = location.pathname.toLowerCase();
  // A chat program may have added punctuation or a slash to the end of a link.
  const [, name, id = ""] = /^\/([a-z]*)(?:\/([a-z0-9-]+))?[/.,!)]*$/.exec(path) ?? [];
  const Screen = SCREENS[id ? `/${name}/*` : `/${name}`];
  if (Screen) {
    return <Screen key={visit} id={id} />;
  }
  return (
    <Page title="Not found">
      <Problem text="There is no page at this address. Check that the link is complete." />
    </Page>
  );
}
