/** What stands beside the world: the other players, the tables, and a way to any place. */

import type { JSX, RefObject } from "preact";
import { useState } from "preact/hooks";

import { game, loadOwnId } from "../../api/client";
import { Period } from "../../api/gen/sweepers/v1/game_pb";
import { retry } from "../../api/retry";
import { world } from "../../api/world";
import type { Coordinates } from "../../board/cells";
import { Choice, submitting } from "../../ui/fields";
import { useLoad, useRerender } from "../../ui/hooks";
import { ErrorLine } from "../../ui/Page";
import { count } from "../../words";
import type { WorldBoard } from "../../world/board";
import { diggerColour } from "../../world/scenery";
import { parsePlace } from "../../world/sectors";
import type { WorldSession } from "../../world/session";
import { Chat } from "../frame/Chat";
import { PERIODS, ScoreList } from "../players/rows";

const MAX_LISTED = 20;
const TABLE_ROWS = 10;
const TABLE_REFRESH_MS = 10_000;

interface GoToProps {
  onGoTo: (place: Coordinates) => void;
}

export function Neighbours({
  session,
  place,
  onGoTo,
}: GoToProps & { session: WorldSession; place: Coordinates }): JSX.Element {
  const distance = ({ x, y }: Coordinates): number =>
    Math.round(Math.hypot(x - place.x, y - place.y));
  const nearest = session.neighbours.sort((a, b) => distance(a) - distance(b)).slice(0, MAX_LISTED);
  // The nearest are chosen, but listed by name, so that no button moves under a finger.
  nearest.sort((a, b) => a.name.localeCompare(b.name) || Number(a.id - b.id));
  return (
    <section class="neighbours" tabIndex={0}>
      <h2>Players</h2>
      {nearest.length === 0 && <p class="note">Nobody else is here right now.</p>}
      {nearest.map((digger) => (
        <button
          key={digger.id}
          class="quiet"
          style={{ "--player": `var(${diggerColour(digger.id, session.ownId)})` }}
          title="Go there"
          onClick={() => onGoTo(digger)}
        >
          <bdi class="who">{digger.name}</bdi>
          <span class="note">
            {digger.bot && "bot, "}
            {count(distance(digger), "cell")} away
          </span>
        </button>
      ))}
    </section>
  );
}

interface ChatProps {
  board: WorldBoard;
  field: RefObject<HTMLInputElement | null>;
  onEscape: () => void;
}

export function WorldChat({ board, field, onEscape }: ChatProps): JSX.Element {
  const { nearby, ownId } = board.session;
  const lines = nearby.chat.map(({ id, diggerId, name, text }) => ({
    id,
    author: Number(diggerId),
    name,
    text,
    colour: diggerId === ownId ? "--accent" : diggerColour(diggerId, ownId),
    isOwn: diggerId === ownId,
  }));
  return (
    <Chat
      title="With those nearby"
      {...{ lines, field, onEscape }}
      hidden={nearby.hidden}
      onHide={useRerender()}
      say={(text) => world.sayInWorld({ place: board.place, text })}
      report={(lineId) => world.reportWorldChat({ lineId })}
    />
  );
}

export function WorldScores(): JSX.Element {
  const [period, setPeriod] = useState(Period.ALL_TIME);
  const me = useLoad(loadOwnId).value;
  const refreshes = document.hidden ? 0 : Math.floor(performance.now() / TABLE_REFRESH_MS);
  const load = (): ReturnType<typeof game.listHighScores> =>
    retry(() => game.listHighScores({ table: "world", period, limit: TABLE_ROWS }));
  const { value, error } = useLoad(load, [period, refreshes]);
  return (
    <section class="world-scores" tabIndex={0}>
      <Choice label="Period" isLabelHidden options={PERIODS} value={period} onChange={setPeriod} />
      {value?.scores.length === 0 && <p class="note">Nobody has scored yet.</p>}
      {error && <p class="note">{error}</p>}
      <ScoreList scores={value?.scores ?? []} me={me} />
      <a href="/scores?table=world">The whole table</a>
    </section>
  );
}

export function GoTo({ onGoTo }: GoToProps): JSX.Element {
  const [text, setText] = useState("");
  const [error, setError] = useState<string>();
  const go = (): void => {
    const place = parsePlace(text);
    setError(
      place ? undefined : "Write two numbers, such as 120, -45. Each can be up to 33 million.",
    );
    if (place) {
      onGoTo(place);
    }
  };
  return (
    <form onSubmit={submitting(go)}>
      <div class="copy-field">
        <input
          aria-label="Go to coordinates"
          placeholder="Go to x, y"
          autoComplete="off"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button>Go</button>
      </div>
      <ErrorLine text={error} />
    </form>
  );
}
