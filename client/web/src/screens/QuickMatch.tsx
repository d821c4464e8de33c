/** Searches for an opponent, and offers a race against a bot meanwhile. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { game, players } from "../api/client";
import { BotLevel, Mode } from "../api/gen/sweepers/v1/game_pb";
import type { FindMatchResponse, Searcher } from "../api/gen/sweepers/v1/player_pb";
import { type Connection, LiveStream } from "../api/stream";
import { playerName, startBotGame, suggestedRules } from "../room/create";
import { navigate } from "../router";
import { useAction, useNow } from "../ui/hooks";
import { ErrorLine, Loading, Page, Problem } from "../ui/Page";
import { clock } from "../words";
import { Room } from "./room/Room";

const OFFER_BOT_AFTER_MS = 10_000;

export function QuickMatch(): JSX.Element {
  const [others, setOthers] = useState<Searcher[]>([]);
  const [connection, setConnection] = useState<Connection>({ state: "connecting" });
  const [botRoom, setBotRoom] = useState<string>();
  const [startedAt] = useState(performance.now());

  useEffect(() => {
    const search = new LiveStream<FindMatchResponse>({
      open: (signal) => players.findMatch({ name: playerName(), heartbeats: true }, { signal }),
      heartbeatOf: ({ heartbeat }) => heartbeat,
      onConnection: setConnection,
      onMessage({ room, others }) {
        setOthers(others);
        if (room) {
          search.close();
          navigate(`/room/${room}`, { replace: true });
        }
      },
    });
    return () => search.close();
  }, []);
  // Nobody comes back to the bot's room.
  useEffect(() => () => void (botRoom && game.leave({ room: botRoom }).catch(() => {})), [botRoom]);

  if (connection.state === "refused") {
    return (
      <Page title="Quick match">
        <Problem text={connection.text} retry={() => location.reload()} />
      </Page>
    );
  }
  if (botRoom) {
    return <Room name={botRoom} wantsToPlay note="unrated, while the search goes on" />;
  }
  return <Search {...{ others, connection, startedAt }} onBotRoom={setBotRoom} />;
}

interface SearchProps {
  others: Searcher[];
  connection: Connection;
  startedAt: number;
  onBotRoom: (room: string) => void;
}

function Search({ others, connection, startedAt, onBotRoom }: SearchProps): JSX.Element {
  const waited = useNow(500) - startedAt;
  const action = useAction();
  const raceBot = async (): Promise<void> =>
    onBotRoom(await startBotGame(await suggestedRules(Mode.RACE), BotLevel.EASY));
  const troubles: Record<string, string | undefined> = {
    reconnecting: "Reconnecting…",
    parked: "The search is paused while other tabs are in use. Click to go on.",
  };
  return (
    <Page title="Quick match">
      <div class="state">
        <Loading text={troubles[connection.state] ?? "Looking for an opponent…"} />
        <p class="large-figure">{clock(waited)}</p>
        <p class="note">You both get the same board. The first to clear it gains rating.</p>
        {others.length === 0 && <p>Nobody else is searching yet.</p>}
        {others.map(({ name, rating }, index) => (
          <p key={index}>
            {name || "Somebody"}, rated {rating}, is searching too.
          </p>
        ))}
        <div class="buttons">
          {waited >= OFFER_BOT_AFTER_MS && (
            <button class="primary" disabled={action.isBusy} onClick={() => action.run(raceBot)}>
              Race a bot while you wait
            </button>
          )}
          <a class="button" href="/challenge">
            Challenge a friend instead
          </a>
          <a class="button" href="/">
            Cancel
          </a>
        </div>
        <ErrorLine text={action.error} />
      </div>
    </Page>
  );
}
