/** A room on a screen that everybody can see: how to join, the game, and large standings. */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";

import { game, loadPresets } from "../../api/client";
import { Mode, Phase, type RaceBoard } from "../../api/gen/sweepers/v1/game_pb";
import { backoffMs, sleep } from "../../api/retry";
import { Board } from "../../board/Board";
import { BoardWall } from "../../board/BoardWall";
import { randomHex } from "../../random";
import { RoomBoard } from "../../room/board";
import { smallBoard } from "../../room/look";
import { RoomSession } from "../../room/session";
import { pauseText, roomStatus } from "../../room/status";
import type { RoomView } from "../../room/view";
import { roomLink } from "../../router";
import { useLoad, useNow, useRerender } from "../../ui/hooks";
import type { Command } from "../../ui/keys";
import type { ScreenProps } from "../../ui/lazy";
import { Loading, Page, Problem } from "../../ui/Page";
import { QrCode } from "../../ui/Share";
import { sessionStatus } from "../../ui/status";
import { boardName, modeName, rules, secondsLeft } from "../../words";
import { Header } from "../frame/Header";
import { StatusArea } from "../frame/StatusArea";
import { waitingFor } from "../room/PhaseCard";
import { counters } from "../room/RoomHeader";
import { RoomTable, Standings } from "../room/Standings";
import "./projector.css";

const CLOCK_INTERVAL_MS = 200;
const BOARDS_INTERVAL_MS = 300;

export function Projector({ id: room }: ScreenProps): JSX.Element {
  // It watches as a stranger. With the host's own token it would show their private board.
  const headers = useMemo(() => ({ authorization: `Bearer ${randomHex(32)}` }), []);
  const session = useMemo(() => new RoomSession(room, headers), [room]);
  const rerender = useRerender();
  useLayoutEffect(() => {
    session.subscribe(rerender);
    return () => session.close();
  }, [session]);
  const { view, connection } = session;
  if (view && connection.state !== "refused") {
    return <BigScreen session={session} view={view} headers={headers} />;
  }
  return (
    <Page title="Big screen">
      {connection.state === "refused" ? <Problem text={connection.text} /> : <Loading />}
    </Page>
  );
}

interface Props {
  session: RoomSession;
  view: RoomView;
  headers: HeadersInit;
}

function BigScreen({ session, view, headers }: Props): JSX.Element {
  const now = useNow(CLOCK_INTERVAL_MS);
  const presets = useLoad(loadPresets).value?.presets ?? [];
  const board = useMemo(() => new RoomBoard(session, view), [session]);
  const { settings, progress } = view;
  const link = roomLink(session.room);
  const isWaiting = view.phase === Phase.WAITING;
  // A race's standings, or its boards, take the main part of the screen.
  const isRace = settings.mode === Mode.RACE && view.takesMoves;
  const showsTable = view.table !== undefined && (isWaiting || view.isFinished || isRace);
  const stage = settings.stages > 0 ? `, stage ${progress.round} of ${settings.stages}` : "";
  const fullScreen: Command = {
    label: "Full screen",
    key: "",
    icon: "expand",
    run: () => void document.documentElement.requestFullscreen?.(),
  };
  const status = sessionStatus(session, now) ?? roomStatus(view, now);
  return (
    <main class="projector">
      <Header
        title={modeName(settings)}
        details={boardName(settings, presets) + stage}
        counters={isWaiting ? [] : counters(view, now)}
        menus={[fullScreen]}
      />
      <div class="board-area">
        {isWaiting ? (
          <div class="poster">
            <h2>{waitingFor(view)}</h2>
            <JoinCode link={link} />
            <p>{rules(settings).join(" ")}</p>
          </div>
        ) : (
          <Stage {...{ session, view, headers, now, board }} />
        )}
      </div>
      <StatusArea
        status={status?.tone === "plain" && progress.turnPlayerId === 0 ? undefined : status}
      />
      <aside aria-label="Standings">
        {showsTable && <RoomTable view={view} />}
        {!showsTable && (!isRace || view.showsBoards) && <Standings view={view} now={now} />}
        {!isWaiting && !view.isLocked && <JoinCode link={link} />}
      </aside>
    </main>
  );
}

function JoinCode({ link }: { link: string }): JSX.Element {
  return (
    <div class="join-code">
      <QrCode text={link} />
      <p>{link.replace(/^https?:\/\//, "")}</p>
    </div>
  );
}

/** The main part of the screen, from the countdown until the results. */
function Stage({
  session,
  view,
  headers,
  now,
  board,
}: Props & { now: number; board: RoomBoard }): JSX.Element {
  const isRace = view.settings.mode === Mode.RACE;
  const raceBoards = useRaceBoards(session.room, view, headers);
  if (view.phase === Phase.COUNTDOWN) {
    return (
      <div class="poster">
        <p class="countdown">{Math.max(1, secondsLeft(view.countdownMs(now)))}</p>
        <p>{rules(view.settings).join(" ")}</p>
      </div>
    );
  }
  if (view.phase === Phase.PAUSED) {
    return (
      <div class="poster">
        <h2>{pauseText(view)}</h2>
      </div>
    );
  }
  if (view.isFinished && view.table && view.settings.mode !== Mode.COOP) {
    return (
      <div class="poster large-standings">
        <Standings view={view} now={now} />
      </div>
    );
  }
  if (isRace && raceBoards.length > 0) {
    const boards = raceBoards.flatMap(
      ({ playerId, rows }) => smallBoard(view, playerId, rows.join("")) ?? [],
    );
    return <BoardWall boards={boards} size={view} />;
  }
  return isRace ? (
    <div class="poster large-standings">
      <Standings view={view} now={now} />
    </div>
  ) : (
    <Board board={board} />
  );
}

/** Follows the racers' boards for as long as the host shows them. */
function useRaceBoards(room: string, view: RoomView, headers: HeadersInit): RaceBoard[] {
  const [boards, setBoards] = useState<RaceBoard[]>([]);
  const isWanted = view.settings.mode === Mode.RACE && view.showsBoards && view.takesMoves;
  useLayoutEffect(() => {
    const end = new AbortController();
    const { signal } = end;
    const follow = async (): Promise<void> => {
      for (let failures = 0; isWanted && !signal.aborted;) {
        try {
          setBoards((await game.getRaceBoards({ room }, { headers, signal })).boards);
          failures = 0;
          await sleep(BOARDS_INTERVAL_MS, signal);
        } catch (error) {
          await sleep(backoffMs(++failures, error), signal);
        }
      }
    };
    setBoards([]);
    void follow();
    return () => end.abort();
  }, [isWanted, view.progress.stage]);
  return boards;
}
