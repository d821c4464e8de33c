import type { JSX } from "preact";

import { players } from "../api/client";
import { queryParameter } from "../router";
import { isNewcomer, save, saved } from "../storage";
import { useLoad, useRerender, useTitle } from "../ui/hooks";
import { Icon, type IconName } from "../ui/Icon";

const GAMES: { href: string; icon: IconName; name: string; about: string }[] = [
  { href: "/solo", icon: "clock", name: "Play solo", about: "Clear a board against the clock." },
  { href: "/bot", icon: "bot", name: "Play a bot", about: "Compete for points on one board." },
  {
    href: "/new",
    icon: "invite",
    name: "Play with friends",
    about: "Make a room, and send its link.",
  },
  { href: "/match", icon: "race", name: "Quick match", about: "Race somebody for your rating." },
  {
    href: "/daily",
    icon: "calendar",
    name: "Daily board",
    about: "One try a day, with no guessing.",
  },
  { href: "/rooms", icon: "list", name: "Rooms", about: "Join or watch a game." },
  { href: "/world", icon: "globe", name: "The world", about: "One endless board for everybody." },
  { href: "/learn", icon: "learn", name: "Learn", about: "The tutorial, and drills for patterns." },
  { href: "/stats", icon: "chart", name: "Statistics", about: "Your times, and your games." },
];

export function Home(): JSX.Element {
  useTitle("Sweepers");
  const overview = useLoad(() => players.getOverview({}));
  const { name, sharedRoom, hasResults, hasSeenRecoveryLink } = saved();
  const online = overview.value?.online ?? 0;
  return (
    <main class="page home">
      <h1 class="logo" aria-label="Sweepers">
        {[..."SWEEPERS"].map((letter, index) => (
          <span key={index}>{letter}</span>
        ))}
      </h1>
      <p class="tagline">Minesweeper, with other people.{online > 0 && ` ${online} online.`}</p>
      {overview.error && (
        <p class="callout" role="alert">
          {overview.error}
        </p>
      )}
      {overview.error && <button onClick={overview.reload}>Try again</button>}
      {sharedRoom && (
        <a class="button" href={`/room/${sharedRoom}`}>
          Back to your last room
        </a>
      )}
      {overview.value?.announcement && <p class="callout">{overview.value.announcement.text}</p>}
      {queryParameter("erased") !== null && (
        <p class="callout" role="status">
          You have been erased from the server and from this browser.
        </p>
      )}
      <TutorialOffer />
      <nav class="cards" aria-label="Games">
        {!overview.error &&
          GAMES.map(({ href, icon, name, about }) => (
            <a key={href} class="card" href={href}>
              <Icon name={icon} />
              <strong>{name}</strong>
              <span>{about}</span>
            </a>
          ))}
      </nav>
      {hasResults && !hasSeenRecoveryLink && (
        <p class="callout">
          Only this browser knows that your results are yours.{" "}
          <a href="/settings">Save your recovery link</a> to keep them.
        </p>
      )}
      <nav class="buttons" aria-label="More">
        <a class="button quiet" href="/scores">
          <Icon name="trophy" /> High scores
        </a>
        <a class="button quiet" href="/player">
          <Icon name="person" /> <bdi>{name || "Profile"}</bdi>
        </a>
        <a class="button quiet" href="/settings">
          <Icon name="settings" /> Settings
        </a>
      </nav>
    </main>
  );
}

function TutorialOffer(): JSX.Element | null {
  const rerender = useRerender();
  const decline = (): void => {
    save({ hasSeenTutorial: true });
    rerender();
  };
  return isNewcomer() ? (
    <div class="callout offer">
      <p class="grow">
        New to Minesweeper? <a href="/tutorial">Learn it in a minute.</a>
      </p>
      <button class="icon-button" aria-label="No tutorial" onClick={decline}>
        <Icon name="close" />
      </button>
    </div>
  ) : null;
}
