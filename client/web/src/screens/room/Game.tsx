/** The screen of a game. Every part has a fixed place, so that nothing ever moves the board. */

import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { Phase } from "../../api/gen/sweepers/v1/game_pb";
import { Board } from "../../board/Board";
import { type Guide, RoomBoard } from "../../room/board";
import type { RoomSession } from "../../room/session";
import { hasWon } from "../../room/status";
import type { RoomView } from "../../room/view";
import { save, saved } from "../../storage";
import { Choice } from "../../ui/fields";
import { useNow, useWatched } from "../../ui/hooks";
import { type Command, useKeys } from "../../ui/keys";
import { isSolo } from "../../words";
import { Side } from "../frame/Side";
import { Toolbar } from "../frame/Toolbar";
import {
  canInvite,
  type DialogName,
  isArranged,
  lookBack,
  menus,
  nextStep,
  rematch,
  tools,
} from "./actions";
import { RoomChat } from "./RoomChat";
import { RoomDialog } from "./dialogs";
import { PhaseCard } from "./PhaseCard";
import { RoomHeader } from "./RoomHeader";
import { SoloPanel, useBestTime } from "./SoloPanel";
import { RoomTable, ScoreStrip, Standings } from "./Standings";
import { StatusBar } from "./StatusBar";

const CLOCK_INTERVAL_MS = 200;

type Panel = "game" | "table";
const PANELS: { value: Panel; name: string }[] = [
  { value: "game", name: "This game" },
  { value: "table", name: "All games" },
];

interface Props {
  session: RoomSession;
  view: RoomView;
  note: string | undefined;
  guide: Guide | undefined;
}

export function Game({ session, view, note, guide }: Props): JSX.Element {
  const board = useMemo(() => new RoomBoard(session, view, guide), [session]);
  const now = useNow(CLOCK_INTERVAL_MS);
  const [dialog, setDialog] = useState<DialogName>();
  /** On a narrow screen, the players and the chat are a sheet that is opened. */
  const [isSheetOpen, setSheetOpen] = useState(false);
  const [chosenPanel, setChosenPanel] = useState<Panel>();
  const isBetweenGames = view.phase === Phase.WAITING;
  const panel = view.table ? (chosenPanel ?? (isBetweenGames ? "table" : "game")) : "game";
  useEffect(() => setChosenPanel(undefined), [view.phase]);
  const chatField = useRef<HTMLInputElement>(null);
  const bestMs = useBestTime(view);
  useWatched(board, () => [board.tool, board.coach.showsOdds, board.coach.hint?.cell]);

  const hasResult = (hasWon(view) && !guide) || (view.isOver && isArranged(view));
  useEffect(() => void (hasResult && save({ hasResults: true })), [hasResult]);

  const isShared = view.me !== undefined && canInvite(view);
  useEffect(() => {
    if (isShared && session.room !== saved().botRoom) {
      save({ sharedRoom: session.room });
    }
  }, [isShared]);

  const context = { board, view, now, open: setDialog };
  const buttons = [rematch(context) ?? lookBack(context), nextStep(context)];
  const toolActions = tools(context);
  const menuActions = menus(context);
  const isAlone = isSolo(view.settings);
  const openChat = (): void => {
    setSheetOpen(true);
    requestAnimationFrame(() => chatField.current?.focus());
  };
  const openSheet: Command = {
    label: "Chat",
    key: "",
    icon: "chat",
    run: () => setSheetOpen(true),
  };
  useKeys([
    ...buttons.filter((button) => button !== undefined),
    ...toolActions,
    ...menuActions,
    { label: "Chat", key: "t", isDisabled: isAlone, run: openChat },
    { label: "Flag mode", key: "v", run: () => board.toggleTool("flag") },
  ]);

  return (
    <main class={`game ${isAlone ? "alone" : ""} ${guide ? "wordy" : ""}`}>
      <RoomHeader
        {...{ view, now, note, bestMs }}
        menus={menuActions}
        onLeave={() => setDialog("leave")}
      />
      {!isAlone && <ScoreStrip view={view} onOpen={() => setSheetOpen(true)} />}
      <div class="board-area">
        <Board board={board} />
        <PhaseCard {...{ session, view, now }} onOptions={() => setDialog("options")} />
      </div>
      <StatusBar {...{ board, view, now, buttons, bestMs }} />
      <Toolbar
        switchOf={view.me && board}
        commands={toolActions}
        openSide={isAlone ? undefined : openSheet}
      />
      <Side
        label={isAlone ? "Your game" : "Players and chat"}
        isOpen={isSheetOpen}
        onClose={() => setSheetOpen(false)}
      >
        {isAlone ? (
          <SoloPanel {...{ session, view, bestMs }} />
        ) : (
          <>
            {view.table && (
              <Choice
                label="Show"
                isLabelHidden
                options={PANELS}
                value={panel}
                onChange={setChosenPanel}
              />
            )}
            {panel === "table" ? (
              <RoomTable view={view} />
            ) : (
              <Standings {...{ view, now }} room={session.room} spectators={session.spectators} />
            )}
            <RoomChat
              session={session}
              view={view}
              field={chatField}
              onEscape={() => setSheetOpen(false)}
            />
          </>
        )}
      </Side>
      {dialog && (
        <RoomDialog name={dialog} {...{ session, view }} onClose={() => setDialog(undefined)} />
      )}
    </main>
  );
}
