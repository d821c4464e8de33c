/** The players, best first, and the final results. */

import type { JSX } from "preact";

import { Mode, type PlayerResult } from "../../api/gen/sweepers/v1/game_pb";
import { playerColour } from "../../board/sprites";
import { share, standing } from "../../room/status";
import type { RoomView, Seat } from "../../room/view";
import { count, finalTime } from "../../words";

/** A longer list is cut off, but always has the viewer. */
const MAX_ROWS = 30;
const MAX_CHIPS = 3;

export function colourOf(id: number): Record<string, string> {
  return { "--player": `var(${playerColour(id)})` };
}

/** The first `limit` players. If the viewer is further down, they replace the last of those. */
function leaders(view: RoomView, limit: number): Seat[] {
  // Partners do not compete, so they stay in the order in which they joined.
  const all = view.settings.mode === Mode.COOP ? view.company : view.standings();
  const shown = all.slice(0, limit);
  return view.me && !shown.includes(view.me) ? [...shown.slice(0, -1), view.me] : shown;
}

/** One line for a narrow screen. It opens the full list. */
export function ScoreStrip({ view, onOpen }: { view: RoomView; onOpen: () => void }): JSX.Element {
  const shown = leaders(view, MAX_CHIPS);
  const others = view.company.length - shown.length;
  return (
    <button class="score-strip" onClick={onOpen}>
      <span class="spoken">Players:</span>
      {shown.map((seat) => (
        <span
          key={seat.id}
          class={`chip ${seat.id === view.you ? "own" : ""}`}
          style={colourOf(seat.id)}
        >
          <bdi>{seat.id === view.you ? "You" : seat.name}</bdi>{" "}
          <strong>{standing(view, seat)}</strong>
        </span>
      ))}
      {others > 0 && <span class="note">+{others}</span>}
    </button>
  );
}

function tags(view: RoomView, seat: Seat, now: number, isReplay = false): string {
  const all = [
    seat.id === view.you && !isReplay && "you",
    seat.out && "out",
    seat.away && "away",
    !seat.out && view.takesMoves && seat.waitsUntil > now && "frozen",
    seat.ready && "ready",
    seat.side && `side ${seat.side}`,
    seat.side && !seat.bombUsed && "has a bomb",
    seat.rating && `rated ${seat.rating.before + (seat.rating.change ?? 0)}`,
    seat.wins > 0 && !seat.rating && count(seat.wins, "win"),
    seat.bot && "bot",
    seat.host && "host",
    seat.muted && "muted",
  ];
  return all.filter(Boolean).join(", ");
}

function resultText(view: RoomView, result: PlayerResult): string {
  if (view.settings.mode !== Mode.RACE) {
    return count(result.score, view.settings.mode === Mode.FLAGS ? "mine" : "point");
  }
  if (result.timeMs !== undefined) {
    return finalTime(result.timeMs);
  }
  const cells = result.opened + result.safeLeft;
  return cells === 0 ? "left" : `${Math.floor((100 * result.opened) / cells)}%`;
}

interface Props {
  view: RoomView;
  now: number;
  /** If it is given, the names in the results lead to the players' profiles. */
  room?: string;
  spectators?: number;
  /** In a replay, the player whose view it is need not be the viewer. */
  isReplay?: boolean;
}

export function Standings({ view, now, room, spectators = 0, isReplay }: Props): JSX.Element {
  if (view.results.length > 0 && view.settings.mode !== Mode.COOP) {
    return <Results {...{ view, now, room, isReplay }} />;
  }
  const shown = leaders(view, MAX_ROWS);
  const best = Math.max(...shown.map((seat) => Number(seat.points ?? 0)));
  const extras = [spectators > 0 && `${spectators} watching`, view.isLocked && "locked"];
  return (
    <section class="standings" tabIndex={0} aria-label="Players">
      <h2>{[count(view.company.length, "player"), ...extras].filter(Boolean).join(" · ")}</h2>
      <ol>
        {shown.map((seat) => (
          <li
            key={seat.id}
            style={{ ...colourOf(seat.id), "--share": String(share(view, seat, best)) }}
          >
            <span class="name">
              <bdi>{seat.name}</bdi> <span class="note">{tags(view, seat, now, isReplay)}</span>
            </span>
            <strong>{standing(view, seat)}</strong>
            <span class="bar" />
          </li>
        ))}
      </ol>
    </section>
  );
}

function Results({ view, now, room, isReplay }: Props): JSX.Element {
  return (
    <section class="standings results" tabIndex={0} aria-label="Results">
      <h2>Results</h2>
      <ol>
        {view.results.map((result) => {
          const seat = view.players.get(result.playerId);
          return (
            <li
              key={result.playerId}
              class={result.won ? "winner" : ""}
              style={colourOf(result.playerId)}
            >
              <span class="name">
                <span class="place">{result.won ? "★" : result.place}</span>{" "}
                {room && !seat?.bot ? (
                  <a href={`/player?room=${room}&seat=${result.playerId}`}>
                    <bdi>{result.name}</bdi>
                  </a>
                ) : (
                  <bdi>{result.name}</bdi>
                )}{" "}
                <span class="note">{seat ? tags(view, seat, now, isReplay) : "left"}</span>
              </span>
              <strong>{resultText(view, result)}</strong>
            </li>
          );
        })}
      </ol>
    </section>
  );
}

/** The running score over the room's games. */
export function RoomTable({ view }: { view: RoomView }): JSX.Element | null {
  const { table } = view;
  return table ? (
    <section class="standings room-table" tabIndex={0} aria-label="Table">
      <h2>The table, after {count(table.games, "game")}</h2>
      <ol>
        {table.rows.map(({ playerId, rank, name, points, lastPoints, wins }) => (
          <li key={playerId} style={colourOf(playerId)}>
            <span class="name">
              <span class="place">{rank}</span> <bdi>{name}</bdi>{" "}
              <span class="note">
                {[playerId === view.you && "you", wins > 0 && count(wins, "win")]
                  .filter(Boolean)
                  .join(", ")}
              </span>
            </span>
            <strong>
              {lastPoints > 0 && <span class="note">+{lastPoints} </span>}
              {points}
            </strong>
          </li>
        ))}
      </ol>
    </section>
  ) : null;
}
