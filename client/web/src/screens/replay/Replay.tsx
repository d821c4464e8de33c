/** Plays a replay. Its address holds whose view it is and, while it is paused, the moment. */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";

import { Mode, type ReplaySummary } from "../../api/gen/sweepers/v1/game_pb";
import { Board } from "../../board/Board";
import { ReplayBoard } from "../../replay/board";
import { type LoadedReplay, loadReplay } from "../../replay/load";
import { Playback } from "../../replay/playback";
import { navigate, queryNumber, useQuery, withQuery } from "../../router";
import { Dialog } from "../../ui/Dialog";
import { Select } from "../../ui/fields";
import { useLoad, useWatched } from "../../ui/hooks";
import { type Command, useKeys } from "../../ui/keys";
import type { ScreenProps } from "../../ui/lazy";
import { ScreenWhenLoaded } from "../../ui/Page";
import { CopyField } from "../../ui/Share";
import { clock, modeName, when } from "../../words";
import { Header } from "../frame/Header";
import { Side } from "../frame/Side";
import { Toolbar } from "../frame/Toolbar";
import { gameOutcome, Names, playersOf } from "../players/rows";
import { counters } from "../room/RoomHeader";
import { Standings } from "../room/Standings";
import { RaceWall } from "./RaceWall";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
/** The parts around the board are rendered again each time the replay has moved on this far. */
const RENDER_STEP_MS = 100;

export function Replay({ id }: ScreenProps): JSX.Element {
  const loaded = useLoad(() => loadReplay(id, queryNumber("player")));
  return (
    <ScreenWhenLoaded title="Replay" loaded={loaded}>
      {(replay) => <Player {...replay} />}
    </ScreenWhenLoaded>
  );
}

function Player({ summary, frames }: LoadedReplay): JSX.Element {
  const board = useMemo(() => new ReplayBoard(new Playback(frames)), [frames]);
  const [isSideOpen, setSideOpen] = useState(false);
  const [isSharing, setSharing] = useState(false);
  const { playback } = board;
  useWatched(board, () => [
    board.isPlaying ? Math.floor(playback.atMs / RENDER_STEP_MS / board.speed) : playback.atMs,
    board.isPlaying,
    board.speed,
  ]);
  useLayoutEffect(() => {
    const moment = queryNumber("t");
    if (moment === undefined) {
      board.start();
    } else {
      board.seek(moment);
    }
    return () => board.pause();
  }, [board]);
  const { view, atMs, startMs, endMs } = playback;
  const player = queryNumber("player");
  const isRace = view.settings.mode === Mode.RACE;
  const showsAll = isRace && !player && summary.members.length > 1;
  const place = { player, t: board.isPlaying ? undefined : Math.round(atMs) };
  useQuery(place);

  const share: Command = { label: "Share", key: "u", icon: "invite", run: () => setSharing(true) };
  const reviewed = summary.members.find(({ playerId }) => playerId === view.you);
  const review: Command = {
    label: "Review",
    key: "i",
    icon: "hint",
    isDisabled: !reviewed || view.settings.mode === Mode.FLAGS,
    run: () => navigate(`/review/${summary.id}?player=${view.you}`),
  };
  const controls = [...playControls(board), review];
  useKeys([...controls, ...terminalKeys(board), share]);
  return (
    <main class="game">
      <Header
        title="Replay"
        details={[modeName(view.settings), showsAll ? "all boards" : reviewed?.name]
          .filter(Boolean)
          .join(" · ")}
        counters={counters(view, atMs)}
        menus={[share]}
      />
      <div class="board-area">
        {showsAll ? <RaceWall {...{ summary, view, atMs }} /> : <Board board={board} />}
      </div>
      <section class="status seek-bar" aria-label="Position">
        <span>{clock(atMs - startMs)}</span>
        <input
          type="range"
          aria-label="Time"
          aria-valuetext={clock(atMs - startMs)}
          min={0}
          max={100}
          step="any"
          value={(100 * (atMs - startMs)) / Math.max(1, endMs - startMs)}
          onInput={(event) => board.seek(timeAt(playback, event.currentTarget.valueAsNumber / 100))}
        />
        <span>{clock(endMs - startMs)}</span>
      </section>
      <Toolbar
        commands={controls}
        openSide={{ label: "Players", key: "", icon: "person", run: () => setSideOpen(true) }}
      />
      <Side label="The game" isOpen={isSideOpen} onClose={() => setSideOpen(false)}>
        <Standings view={view} now={atMs} isReplay />
        <About summary={summary} viewer={showsAll ? 0 : view.you} atMs={Math.round(atMs)} />
      </Side>
      {isSharing && (
        <Dialog title="Share this replay" onClose={() => setSharing(false)}>
          <CopyField
            label="The link to this replay"
            text={
              location.origin +
              withQuery({
                player: showsAll ? undefined : view.you,
                t: playback.isAtEnd ? undefined : place.t,
              })
            }
          />
          {view.settings.prepared && (
            <p class="note">This board was prepared, so the link does not work for everybody.</p>
          )}
        </Dialog>
      )}
    </main>
  );
}

/** The time at which this share of the replay has been played. */
function timeAt({ startMs, endMs }: Playback, share: number): number {
  return Math.round(startMs + share * (endMs - startMs));
}

function setSpeed(board: ReplayBoard, speed: number | undefined): void {
  board.speed = speed ?? board.speed;
  board.changed();
}

function playControls(board: ReplayBoard): Command[] {
  const faster = SPEEDS[(SPEEDS.indexOf(board.speed) + 1) % SPEEDS.length];
  return [
    { label: "Back", key: "ArrowLeft", icon: "back", repeats: true, run: () => board.step(-1) },
    board.isPlaying
      ? { label: "Pause", key: " ", icon: "pause", run: () => board.pause() }
      : { label: "Play", key: " ", icon: "play", run: () => board.start() },
    { label: "Step", key: "ArrowRight", icon: "next", repeats: true, run: () => board.step(1) },
    { label: `${board.speed}×`, key: "s", icon: "speed", run: () => setSpeed(board, faster) },
  ];
}

/** The terminal client's keys. They have no buttons. */
function terminalKeys(board: ReplayBoard): Command[] {
  const index = SPEEDS.indexOf(board.speed);
  return [
    { label: "Back", key: ",", repeats: true, run: () => board.step(-1) },
    { label: "Step", key: ".", repeats: true, run: () => board.step(1) },
    { label: "Slower", key: "-", run: () => setSpeed(board, SPEEDS[index - 1]) },
    { label: "Faster", key: "+", run: () => setSpeed(board, SPEEDS[index + 1]) },
    ...Array.from("0123456789", (key) => ({
      label: "Seek",
      key,
      run: () => board.seek(timeAt(board.playback, Number(key) / 10)),
    })),
  ];
}

function About({
  summary,
  viewer,
  atMs,
}: {
  summary: ReplaySummary;
  viewer: number;
  atMs: number;
}): JSX.Element {
  const people = playersOf(summary);
  const views = people.map(({ playerId, name }) => ({ value: String(playerId), name }));
  return (
    <section class="form">
      {people.length > 1 && (
        <Select
          label="Seen as"
          options={[
            ...views,
            {
              value: "0",
              name: summary.settings?.mode === Mode.RACE ? "All boards" : "A spectator",
            },
          ]}
          value={String(viewer)}
          onChange={(player) => navigate(withQuery({ player, t: atMs }), { replace: true })}
        />
      )}
      <p class="note">
        Played by <Names members={people} />, {when(summary.finishedAtMs)}. {gameOutcome(summary)}.
      </p>
    </section>
  );
}
