/** The most important thing to say now, and the button that leads on. */

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";

import { Phase, Unranked } from "../../api/gen/sweepers/v1/game_pb";
import type { RoomBoard } from "../../room/board";
import { roomStatus } from "../../room/status";
import type { RoomView } from "../../room/view";
import type { Command } from "../../ui/keys";
import { sessionStatus, type Status } from "../../ui/status";
import { finalTime, isSolo, ordinal, rules } from "../../words";
import { StatusArea } from "../frame/StatusArea";

/** How long a line of chat is repeated here, for a screen that hides the chat. */
const CHAT_MS = 8_000;
const RULES_MS = 20_000;

interface Props {
  board: RoomBoard;
  view: RoomView;
  now: number;
  buttons: (Command | undefined)[];
  bestMs: number | undefined;
}

export function StatusBar({ board, view, now, buttons, bestMs }: Props): JSX.Element {
  const status = sessionStatus(board.session, now) ?? advice(board, view) ?? roomStatus(view, now);
  const { hiddenPlayers } = board.session;
  const chat = view.chat.findLast(
    ({ playerId }) => playerId !== view.you && !hiddenPlayers.has(playerId),
  );
  const chatOnArrival = useMemo(() => chat?.id ?? 0n, []);
  const chatUntil = useMemo(
    () => ((chat?.id ?? 0n) > chatOnArrival ? now + CHAT_MS : 0),
    [chat?.id],
  );
  // Somebody who comes in the middle of a game has not seen the countdown, which has the rules.
  const [rulesUntil] = useState(view.takesMoves && !isSolo(view.settings) ? now + RULES_MS : 0);
  const showsRules = !status && now < rulesUntil;
  return (
    <StatusArea status={status} buttons={buttons}>
      <p class="note" role="status">
        {view.isOver
          ? afterword(board, view, bestMs)
          : showsRules && rules(view.settings).join(" ")}
      </p>
      {chat && now < chatUntil && (
        <p class="latest-chat">
          <bdi>{chat.name}</bdi>: <bdi>{chat.text}</bdi>
        </p>
      )}
    </StatusArea>
  );
}

function advice({ coach, tool, guide }: RoomBoard, view: RoomView): Status | undefined {
  if (tool === "bomb" || tool === "point") {
    return {
      text: tool === "bomb" ? "Choose where to drop the bomb." : "Choose a cell to point at.",
      tone: "notice",
    };
  }
  const text = coach.hint?.text ?? (view.takesMoves ? guide?.text(view) : undefined);
  return text === undefined ? undefined : { text, tone: "plain" };
}

/** What a finished game has meant for the player's rating or their best time, or whom they wait for. */
function afterword({ session }: RoomBoard, view: RoomView, bestMs: number | undefined): string {
  const { me, progress } = view;
  const rival = [...view.players.values()].find((seat) => seat.rating && seat.id !== view.you);
  if (me && rival?.ready) {
    return `${rival.name} offers a rematch, which is not rated.`;
  }
  if (me?.rating?.change !== undefined && !me.ready) {
    const { before, change } = me.rating;
    return `Your rating goes from ${before} to ${before + change}.`;
  }
  if (me?.ready) {
    return me.rating ? "You have offered a rematch." : "Waiting for the others.";
  }
  const row = view.isFinished
    ? view.table?.rows.find(({ playerId }) => playerId === view.you)
    : undefined;
  if (row?.lastPoints) {
    return `Table: ${ordinal(row.rank)} (+${row.lastPoints})`;
  }
  if (session.record) {
    return session.record.rank === 1 ? "★ A new record on this server!" : "★ A new personal best!";
  }
  const counts = [Unranked.UNSPECIFIED, Unranked.CUSTOM_BOARD].includes(progress.unranked);
  if (view.phase === Phase.CLEARED && isSolo(view.settings) && counts && bestMs !== undefined) {
    const behind = Number(progress.elapsedMs) - bestMs;
    return behind < 0 ? "★ A new personal best!" : `${finalTime(behind)} slower than your best.`;
  }
  return "";
}
