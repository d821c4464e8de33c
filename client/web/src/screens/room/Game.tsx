/** The screen of a game. Every part has a fixed place, so that nothing ever moves the board. */

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { Board } from "../../board/Board";
import { BoardState } from "../../board/state";
import type { RoomSession } from "../../room/session";
import { hasWon } from "../../room/status";
import type { RoomView } from "../../room/view";
import { save, saved } from "../../storage";
import { useNow, useRerender, useTitle } from "../../ui/hooks";
import { Icon } from "../../ui/Icon";
import { isForPage } from "../../ui/keys";
import { isSolo, modeName } from "../../words";
import {
  canInvite,
  type DialogName,
  isArranged,
  menus,
  nextStep,
  type RoomAction,
  tools,
} from "./actions";
import { Chat } from "./Chat";
import { RoomDialog } from "./dialogs";
import { Header } from "./Header";
import { PhaseCard } from "./PhaseCard";
import { SoloPanel, useBestTime } from "./SoloPanel";
import { ScoreStrip, Standings } from "./Standings";
import { StatusBar } from "./StatusBar";
import { Toolbar } from "./Toolbar";

const CLOCK_INTERVAL_MS = 200;

interface Props {
  session: RoomSession;
  view: RoomView;
  note: string | undefined;
}

export function Game({ session, view, note }: Props): JSX.Element {
  const board = useMemo(() => new BoardState(session), [session]);
  const now = useNow(CLOCK_INTERVAL_MS);
  const [dialog, setDialog] = useState<DialogName>();
  /** On a narrow screen, the players and the chat are a sheet that is opened. */
  const [isSheetOpen, setSheetOpen] = useState(false);
  const chatField = useRef<HTMLInputElement>(null);
  const bestMs = useBestTime(view);
  useTitle(modeName(view.settings));
  useBoardControls(board);

  const hasResult = hasWon(view) || (view.isOver && isArranged(view));
  useEffect(() => void (hasResult && save({ hasResults: true })), [hasResult]);

  const isShared = view.me !== undefined && canInvite(view);
  useEffect(() => {
    if (isShared && session.room !== saved().botRoom) {
      save({ sharedRoom: session.room });
    }
  }, [isShared]);

  const context = { board, view, now, open: setDialog };
  const next = nextStep(context);
  const toolActions = tools(context);
  const menuActions = menus(context);
  const isAlone = isSolo(view.settings);
  const openChat = (): void => {
    setSheetOpen(true);
    requestAnimationFrame(() => chatField.current?.focus());
  };
  useKeys([
    ...(next ? [next] : []),
    ...toolActions,
    ...menuActions,
    { label: "Chat", key: "t", isDisabled: isAlone, run: openChat },
    { label: "Flag mode", key: "v", run: () => board.toggleTool("flag") },
  ]);

  return (
    <main class={`game ${isAlone ? "alone" : ""}`}>
      <Header
        {...{ view, now, note, bestMs }}
        actions={menuActions}
        onLeave={() => setDialog("leave")}
      />
      {!isAlone && <ScoreStrip view={view} onOpen={() => setSheetOpen(true)} />}
      <div class="board-area">
        <Board board={board} />
        <PhaseCard {...{ session, view, now }} onOptions={() => setDialog("options")} />
      </div>
      <StatusBar {...{ board, view, now, next, bestMs }} />
      <Toolbar
        board={board}
        view={view}
        actions={toolActions}
        onChat={isAlone ? undefined : () => setSheetOpen(true)}
      />
      <aside
        class={`side ${isSheetOpen ? "open" : ""}`}
        aria-label={isAlone ? "Your game" : "Players and chat"}
      >
        <button
          class="icon-button close-sheet"
          aria-label="Back to the board"
          onClick={() => setSheetOpen(false)}
        >
          <Icon name="close" />
        </button>
        {isAlone ? (
          <SoloPanel {...{ session, view, bestMs }} />
        ) : (
          <>
            <Standings {...{ session, view, now }} />
            <Chat
              session={session}
              view={view}
              field={chatField}
              onEscape={() => setSheetOpen(false)}
            />
          </>
        )}
      </aside>
      {dialog && (
        <RoomDialog name={dialog} {...{ session, view }} onClose={() => setDialog(undefined)} />
      )}
    </main>
  );
}

/** Renders again when the board's tool or the coach changes, but not for each step of a pan. */
function useBoardControls(board: BoardState): void {
  const rerender = useRerender();
  useLayoutEffect(() => {
    const controls = (): string =>
      [board.tool, board.coach.showsOdds, board.coach.hint?.cell].join();
    let shown = controls();
    return board.subscribe(() => {
      if (shown !== controls()) {
        shown = controls();
        rerender();
      }
    });
  }, [board]);
}

/** Runs the first of `actions` that has the key which is pressed. */
function useKeys(actions: RoomAction[]): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const typed = event.key.toLowerCase();
      const action = latest.current.find(
        ({ key, isDisabled }) => !isDisabled && key.toLowerCase() === typed,
      );
      if (action && isForPage(event) && !event.repeat) {
        event.preventDefault();
        action.run();
      }
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
