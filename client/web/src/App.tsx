/** Chooses the screen for the current URL. */

import type { JSX } from "preact";

import { useLocation } from "./router";
import { Daily } from "./screens/Daily";
import { Home } from "./screens/Home";
import { NewRoom } from "./screens/NewRoom";
import { QuickMatch } from "./screens/QuickMatch";
import { Recover } from "./screens/Recover";
import { RoomList } from "./screens/RoomList";
import { Settings } from "./screens/Settings";
import { BotGame, SoloGame } from "./screens/StartGame";
import { Room } from "./screens/room/Room";
import { Page, Problem } from "./ui/Page";

const SCREENS: Record<string, (() => JSX.Element) | undefined> = {
  "/": Home,
  "/solo": SoloGame,
  "/bot": BotGame,
  "/new": NewRoom,
  "/rooms": RoomList,
  "/match": QuickMatch,
  "/daily": Daily,
  "/settings": Settings,
  "/recover": Recover,
};

export function App(): JSX.Element {
  const path = useLocation();
  // A chat program may have added punctuation or a slash to the end of a link.
  const [, kind, room] = /^\/(room|watch)\/([a-z0-9-]+)[/.,!)]*$/i.exec(path) ?? [];
  if (room) {
    return <Room key={path} name={room.toLowerCase()} wantsToPlay={kind !== "watch"} />;
  }
  const Screen = SCREENS[path.replace(/(.)\/$/, "$1")];
  if (Screen) {
    return <Screen key={path + location.search} />;
  }
  return (
    <Page title="Not found">
      <Problem text="There is no page at this address. Check that the link is complete." />
    </Page>
  );
}
