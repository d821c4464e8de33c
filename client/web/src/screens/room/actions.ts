/** What the viewer can do right now. The buttons, the keys and the help all come from this list. */

import { game } from "../../api/client";
import { PageError } from "../../api/errors";
import { Mode, Occasion, Phase, type ReplaySummary } from "../../api/gen/sweepers/v1/game_pb";
import { retry } from "../../api/retry";
import type { RoomBoard } from "../../room/board";
import { playerName } from "../../room/create";
import type { RoomCall } from "../../room/session";
import type { RoomView } from "../../room/view";
import { navigate, queryParameter } from "../../router";
import type { Command } from "../../ui/keys";
import { isSolo } from "../../words";

/** A game that is shorter than this is restarted without a question. */
const WORTH_KEEPING_MS = 10_000;
/** A stage that has just ended is among this many of its room's replays. */
const LATEST_REPLAYS = 5;
/** A replay's summary names no more players than this. */
const MAX_MEMBERS = 16;

export type DialogName = "help" | "invite" | "options" | "restart" | "leave";

export interface ActionContext {
  board: RoomBoard;
  view: RoomView;
  now: number;
  open: (dialog: DialogName) => void;
}

/** Whether the server has made the room for one game, which nobody can restart or change. */
export function isArranged(view: RoomView): boolean {
  return view.settings.occasion !== Occasion.UNSPECIFIED;
}

export function canInvite(view: RoomView): boolean {
  return !isSolo(view.settings) && !isArranged(view);
}

/** What leads on from here, if anything does. It is the most prominent button. */
export function nextStep({
  board: { session, guide },
  view,
  now,
}: ActionContext): Command | undefined {
  const { me, phase, settings } = view;
  const step = (label: string, key: string, call: RoomCall): Command => ({
    label,
    key,
    run: () => session.request(call),
  });
  const isDecided = view.isOver || view.progress.winnerIds.length > 0;
  if (isArranged(view)) {
    const day = queryParameter("day");
    const [label, url] =
      settings.occasion === Occasion.DAILY
        ? ["See the day's table", day ? `/daily?day=${day}` : "/daily"]
        : ["New opponent", "/match"];
    return isDecided ? { label, key: "r", run: () => navigate(url) } : undefined;
  }
  if (!me) {
    const hasRoom = view.players.size < settings.maxPlayers && !view.isLocked;
    return hasRoom
      ? step("Join", "r", ({ room }) => game.join({ room, name: playerName() }))
      : undefined;
  }
  if (phase === Phase.WAITING && me.host && settings.waitForHost) {
    return step("Start", "Enter", (about) => game.start(about));
  }
  if (phase === Phase.PAUSED && (me.host || settings.mode === Mode.COOP)) {
    return step("Resume", "p", (about) => game.pause({ ...about, resume: true }));
  }
  if (me.mayRejoin) {
    return {
      ...step("Rejoin", "r", ({ room }) => game.join({ room })),
      isDisabled: me.waitsUntil > now,
    };
  }
  if (guide && phase === Phase.CLEARED) {
    return step(guide.next.label, "Enter", guide.next.run);
  }
  if (view.isFinished && isSolo(settings)) {
    return step("Play again", "r", (about) => game.restart(about));
  }
  if (view.isFinished && !settings.refereed) {
    if (me.ready && me.host) {
      return step("Start without waiting", "Enter", (about) => game.restart(about));
    }
    return step(me.ready ? "Not ready after all" : "Play again", "r", (about) =>
      game.ready({ ...about, cancel: me.ready }),
    );
  }
  const playing = [...view.players.values()].filter(
    (seat) => !seat.out && !seat.away && seat.place === 0,
  );
  if (view.takesMoves && playing.length > 0 && playing.every((seat) => seat.addedBy === me.id)) {
    return step("Skip to the end", "Enter", (about) => game.skipStage(about));
  }
  return undefined;
}

/** After a rated race, offers the opponent another, or accepts their offer. */
export function rematch({ board: { session }, view }: ActionContext): Command | undefined {
  const { me, progress } = view;
  const rival = [...view.players.values()].find((seat) => seat.id !== view.you);
  const hasLost = progress.winnerIds.length > 0 && !progress.winnerIds.includes(view.you);
  if (!me?.rating || !rival || !(view.isOver || hasLost)) {
    return undefined;
  }
  const label = me.ready ? "Withdraw" : rival.ready ? "Accept" : "Rematch";
  const offer: RoomCall = ({ room }) => game.offerRematch({ room, cancel: me.ready });
  return { label, key: "Enter", run: () => session.request(offer) };
}

/** The replay of a stage that has just ended. */
async function findReplay({
  room,
  stage,
}: {
  room: string;
  stage: number;
}): Promise<ReplaySummary> {
  const { replays } = await retry(() => game.listReplays({ room, limit: LATEST_REPLAYS }));
  const replay = replays.find((it) => it.stage === stage);
  if (!replay) {
    throw new PageError("This game's replay is only for whoever made the room.");
  }
  return replay;
}

/** Leads to the review of a stage that has just ended, or to its replay if it has no review. */
export function lookBack({ board: { session, guide }, view }: ActionContext): Command | undefined {
  if (!view.isOver || view.progress.moves === 0 || guide) {
    return undefined;
  }
  const hasReview = view.me !== undefined && view.settings.mode !== Mode.FLAGS;
  const open: RoomCall = async (about) => {
    const replay = await findReplay(about);
    const hasMoved = replay.members.some(({ playerId }) => playerId === view.you);
    const mayHaveMoved = hasMoved || replay.members.length === MAX_MEMBERS;
    navigate(
      hasReview && mayHaveMoved
        ? `/review/${replay.id}?player=${view.you}`
        : `/replay/${replay.id}`,
    );
  };
  return { label: hasReview ? "Review" : "Replay", key: "i", run: () => session.request(open) };
}

/** The buttons under the board. The same ones stay for the whole of a game, so that none moves. */
export function tools({ board, view, now, open }: ActionContext): Command[] {
  const { me, settings, phase } = view;
  const { session, coach, tool } = board;
  if (!me || board.guide) {
    return [];
  }
  const isIdle = !view.takesMoves;
  const actions: Command[] = [];
  if (settings.mode === Mode.FLAGS) {
    const isBehind = [...view.players.values()].some(
      (seat) => seat.side !== "" && seat.score > me.score,
    );
    const isDisabled = me.bombUsed || !isBehind || !view.canMove(now);
    actions.push({
      label: "Bomb",
      key: "b",
      icon: "bomb",
      isOn: tool === "bomb",
      isDisabled,
      run: () => board.toggleTool("bomb"),
    });
  }
  if (settings.mode === Mode.COOP && !isSolo(settings)) {
    const isDisabled = isIdle || !board.hasPartners;
    actions.push({
      label: "Point",
      key: "",
      icon: "point",
      isOn: tool === "point",
      isDisabled,
      run: () => board.toggleTool("point"),
    });
  }
  const pause = (): void => session.request((about) => game.pause(about));
  if (settings.mode !== Mode.COOP && me.host) {
    actions.push({ label: "Pause", key: "p", icon: "pause", isDisabled: isIdle, run: pause });
  }
  if (settings.mode === Mode.COOP && !isArranged(view) && view.challengeMs === undefined) {
    actions.push(
      {
        label: "Hint",
        key: "i",
        icon: "hint",
        isDisabled: isIdle,
        run: () => void board.askForHint(),
      },
      {
        label: "Odds",
        key: "o",
        icon: "odds",
        isOn: coach.showsOdds,
        isDisabled: isIdle,
        run: () => coach.toggleOdds(),
      },
      { label: "Pause", key: "p", icon: "pause", isDisabled: phase !== Phase.PLAYING, run: pause },
    );
  }
  if (isSolo(settings) && !isArranged(view)) {
    const isWorthKeeping = !view.isOver && view.elapsedMs(now) >= WORTH_KEEPING_MS;
    const restart = (): void => session.request((about) => game.restart(about));
    actions.push({
      label: "New",
      key: "r",
      icon: "restart",
      run: isWorthKeeping ? () => open("restart") : restart,
    });
  }
  const review = me.rating && lookBack({ board, view, now, open });
  if (me.rating) {
    actions.push({
      label: "Review",
      key: "i",
      icon: "hint",
      isDisabled: !review,
      run: () => review?.run(),
    });
  }
  return actions;
}

/** The buttons in the header. */
export function menus({ board, view, open }: ActionContext): Command[] {
  const actions: Command[] = [];
  if (canInvite(view)) {
    actions.push({ label: "Invite", key: "u", icon: "invite", run: () => open("invite") });
  }
  const isWin = isSolo(view.settings) && view.phase === Phase.CLEARED && !view.settings.prepared;
  if (isWin) {
    const challenge: RoomCall = async (about) =>
      navigate(`/challenge/${(await findReplay(about)).id}`);
    actions.push({
      label: "Challenge a friend",
      key: "u",
      icon: "invite",
      run: () => board.session.request(challenge),
    });
  }
  if (view.me && !isArranged(view) && !board.guide && view.challengeMs === undefined) {
    actions.push({ label: "Options", key: "c", icon: "settings", run: () => open("options") });
  }
  actions.push({ label: "Help", key: "?", icon: "help", run: () => open("help") });
  return actions;
}
