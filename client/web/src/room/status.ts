/** Says in a sentence what is happening in a room, and what the viewer can do. */

import { Ending, LogKind, Mode, Phase, Unranked } from "../api/gen/sweepers/v1/game_pb";
import type { Status } from "../ui/status";
import { count, finalTime, isSolo, ordinal, secondsLeft } from "../words";
import type { RoomView, Seat } from "./view";

/** A stage that is about to end because nobody moves counts down for this long. */
const IDLE_WARNING_MS = 10_000;

export function roomStatus(view: RoomView, now: number): Status | undefined {
  if (view.progress.awaitingPlayers) {
    return {
      text: "The server is back. Bots and timers wait for everybody to reconnect.",
      tone: "notice",
    };
  }
  if (view.isOver) {
    return ending(view, now);
  }
  if (!view.takesMoves) {
    return undefined;
  }
  return warning(view, now) ?? turn(view, now) ?? ownStatus(view, now);
}

export function hasWon(view: RoomView): boolean {
  const isTeamWin = view.settings.mode === Mode.COOP && view.phase === Phase.CLEARED;
  return view.me !== undefined && (isTeamWin || view.progress.winnerIds.includes(view.you));
}

function winners(view: RoomView): string | undefined {
  const nameOf = (id: number): string =>
    view.results.find((result) => result.playerId === id)?.name ??
    view.players.get(id)?.name ??
    "Somebody";
  const ids = view.progress.winnerIds;
  if (ids.length > 1) {
    return `${ids.map(nameOf).join(" and ")} tie.`;
  }
  return ids[0] === undefined
    ? undefined
    : ids[0] === view.you
      ? "You win!"
      : `${nameOf(ids[0])} wins.`;
}

function ending(view: RoomView, now: number): Status {
  const { progress, settings } = view;
  if (view.challengeMs !== undefined && view.phase === Phase.CLEARED) {
    const lead = view.challengeMs - progress.elapsedMs;
    const time = finalTime(progress.elapsedMs);
    return lead > 0
      ? { text: `${time}. You win by ${finalTime(lead)}!`, tone: "good" }
      : { text: `${time}, which is ${finalTime(-lead)} behind.`, tone: "notice" };
  }
  if (settings.mode === Mode.COOP && view.phase === Phase.CLEARED) {
    return { text: `Cleared in ${finalTime(progress.elapsedMs)}!`, tone: "good" };
  }
  if (settings.mode === Mode.COOP) {
    const line = view.log.findLast(({ kind }) => kind === LogKind.MINE);
    const who = line?.playerId === view.you ? "You" : (line?.name ?? "Somebody");
    return { text: `${who} hit a mine.`, tone: "bad" };
  }
  if (view.isFinished) {
    const nobody =
      progress.ending === Ending.CALLED_OFF ? "The race was called off." : "Nobody wins.";
    return { text: winners(view) ?? nobody, tone: hasWon(view) ? "good" : "notice" };
  }
  let cause = "The board is cleared.";
  if (progress.ending === Ending.IDLE) {
    cause = "Nobody moved in time.";
  } else if (view.phase === Phase.LOST) {
    cause = "Everyone is out.";
  }
  const seconds = secondsLeft(view.countdownMs(now));
  return { text: `${cause} The next stage begins in`, seconds, tone: "notice" };
}

function warning(view: RoomView, now: number): Status | undefined {
  const missing = [...view.players.values()].find((seat) => seat.forfeitsAt > now);
  if (missing && missing.id !== view.you) {
    const text = `${missing.name} has lost the connection, and loses in`;
    return { text, seconds: secondsLeft(missing.forfeitsAt - now), tone: "notice" };
  }
  const idleLeft = view.idleLeftMs(now);
  if (idleLeft > 0 && idleLeft <= Math.min(IDLE_WARNING_MS, view.settings.idleMs / 2)) {
    const text = "Unless somebody opens a cell, this stage ends in";
    return { text, seconds: secondsLeft(idleLeft), tone: "bad" };
  }
  return undefined;
}

function turn(view: RoomView, now: number): Status | undefined {
  const player = view.players.get(view.progress.turnPlayerId);
  const seconds = secondsLeft(view.countdownMs(now));
  if (player?.id === view.you) {
    return { text: "Your turn. Find a mine!", seconds, tone: "good" };
  }
  const queue = view.me?.side === "" ? "You are waiting to play. " : "";
  return player && { text: `${queue}It is ${player.name}'s turn.`, seconds, tone: "plain" };
}

function ownStatus(view: RoomView, now: number): Status | undefined {
  const { me, settings } = view;
  if (!me) {
    const isSecret = settings.mode === Mode.RACE && !view.showsBoards;
    const secret = isSecret ? " The boards are secret until the race ends." : "";
    return { text: `You are watching.${secret}`, tone: "plain" };
  }
  const wait = secondsLeft(me.waitsUntil - now);
  if (me.out) {
    return outStatus(me, wait);
  }
  if (wait > 0) {
    return { text: "A mine! You are frozen for", seconds: wait, tone: "bad" };
  }
  const raceEnd = secondsLeft(view.countdownMs(now));
  if (settings.mode === Mode.RACE && raceEnd > 0) {
    const finish = `You finished ${ordinal(me.place)}, in ${finalTime(me.finishMs)}.`;
    const text = `${me.place > 0 ? finish : winners(view)} The race ends in`;
    return { text, seconds: raceEnd, tone: me.place > 0 ? "good" : "notice" };
  }
  if (view.progress.lives < settings.lives) {
    const lives = view.progress.lives === 1 ? "1 life" : `${view.progress.lives} lives`;
    return { text: `A mine went off. ${lives} left.`, tone: "bad" };
  }
  if (settings.mode === Mode.RACE && view.showsBoards && me.opened === 0) {
    return { text: "The host is showing everybody's board on the big screen.", tone: "plain" };
  }
  if (view.phase === Phase.READY && isSolo(settings)) {
    return {
      text: "Open every cell that has no mine. A number counts the mines around it.",
      tone: "plain",
    };
  }
  return undefined;
}

function outStatus(me: Seat, wait: number): Status {
  if (!me.mayRejoin) {
    return { text: "You are out until the next stage.", tone: "bad" };
  }
  const text = `You hit a mine, with ${count(me.score, "point")}.`;
  return wait > 0
    ? { text: `${text} You can rejoin in`, seconds: wait, tone: "bad" }
    : { text, tone: "bad" };
}

/** Why a solo or co-op game will not count for the high scores, if the player could have helped it. */
export function unrankedNote(view: RoomView): string | undefined {
  const causes: Partial<Record<Unranked, string>> = {
    [Unranked.HINT]: "hint used",
    [Unranked.PAUSED]: "was paused",
    [Unranked.INTERRUPTED]: "interrupted",
    [Unranked.TOO_EASY]: "too easy",
  };
  const cause = causes[view.progress.unranked];
  return cause && `unranked: ${cause}`;
}

/** What a player is compared by, in a word or two. */
export function standing(view: RoomView, seat: Seat): string {
  switch (view.settings.mode) {
    case Mode.COOP:
      return count(seat.opened, "cell");
    case Mode.RACE:
      return seat.place > 0 ? finalTime(seat.finishMs) : `${Math.floor(100 * share(view, seat))}%`;
    case Mode.FLAGS:
      return seat.side === "" ? "waiting" : count(seat.score, "mine");
    default:
      return String(seat.points ?? seat.score);
  }
}

/** How full a player's bar is, from 0 to 1. `best` is the leader's points. */
export function share(view: RoomView, seat: Seat, best = 1): number {
  const { mode, mines } = view.settings;
  switch (mode) {
    case Mode.COOP:
      return seat.opened / (view.tiles.length - mines);
    case Mode.RACE:
      return seat.opened / Math.max(1, seat.opened + seat.safeLeft);
    case Mode.FLAGS:
      return Number(seat.score) / Math.ceil(mines / 2);
    default:
      return Number(seat.points ?? seat.score) / Math.max(1, best);
  }
}

/** Such as "Paused by ann". */
export function pauseText(view: RoomView): string {
  const { pausedBy } = view.progress;
  if (pausedBy === undefined || isSolo(view.settings)) {
    return "Paused";
  }
  const name = pausedBy === 0 ? "the referee" : (view.players.get(pausedBy)?.name ?? "the host");
  return `Paused by ${name}`;
}
