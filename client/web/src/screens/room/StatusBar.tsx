/** The most important thing to say now, and the button that leads on. */

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import { LogKind, Phase, Unranked } from "../../api/gen/sweepers/v1/game_pb";
import type { BoardState } from "../../board/state";
import { roomStatus, type Status } from "../../room/status";
import type { RoomView } from "../../room/view";
import { finalTime, isSolo } from "../../words";
import type { RoomAction } from "./actions";

/** How long a line of chat is repeated here, for a screen that hides the chat. */
const CHAT_MS = 8_000;

interface Props {
  board: BoardState;
  view: RoomView;
  now: number;
  next: RoomAction | undefined;
  bestMs: number | undefined;
}

export function StatusBar({ board, view, now, next, bestMs }: Props): JSX.Element {
  const status = urgentStatus(board, now) ?? roomStatus(view, now);
  const chat = view.log.findLast(
    ({ kind, playerId }) => kind === LogKind.CHAT && playerId !== view.you,
  );
  const chatOnArrival = useMemo(() => chat, []);
  const chatUntil = useMemo(() => (chat === chatOnArrival ? 0 : now + CHAT_MS), [chat]);
  return (
    <section class="status" aria-label="Status">
      <div class="status-text" tabIndex={0}>
        <p class={status?.tone}>
          <span role="status">{status?.text}</span>
          {status?.seconds !== undefined && <span class="seconds"> {status.seconds}&nbsp;s</span>}
        </p>
        <p class="note" role="status">
          {view.isOver && afterword(board, view, bestMs)}
        </p>
        {chat && now < chatUntil && (
          <p class="latest-chat">
            <bdi>{chat.name}</bdi>: <bdi>{chat.text}</bdi>
          </p>
        )}
      </div>
      {next && (
        <button
          class="primary"
          disabled={next.isDisabled}
          title={`${next.label} (${next.key})`}
          onClick={next.run}
        >
          {next.label}
        </button>
      )}
    </section>
  );
}

function urgentStatus({ session, coach, tool }: BoardState, now: number): Status | undefined {
  const { connection, notice } = session;
  if (connection.state === "reconnecting") {
    return { text: "Reconnecting… Your moves are kept.", tone: "bad" };
  }
  if (connection.state === "parked") {
    return { text: "This tab is on hold while you use others. Click to go on.", tone: "notice" };
  }
  if (notice && notice.until > now) {
    return { text: notice.text, tone: "notice" };
  }
  if (tool === "bomb" || tool === "point") {
    return {
      text: tool === "bomb" ? "Choose where to drop the bomb." : "Choose a cell to point at.",
      tone: "notice",
    };
  }
  return coach.hint && { text: coach.hint.text, tone: "plain" };
}

/** What a finished game has meant for the player's rating or their best time, or whom they wait for. */
function afterword({ session }: BoardState, view: RoomView, bestMs: number | undefined): string {
  const { me, progress } = view;
  if (me?.rating?.change !== undefined) {
    const { before, change } = me.rating;
    return `Your rating goes from ${before} to ${before + change}.`;
  }
  if (me?.ready) {
    return "Waiting for the others.";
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
