import type { JSX } from "preact";

import { loadPresets } from "../../api/client";
import { Mode, Occasion, Phase } from "../../api/gen/sweepers/v1/game_pb";
import { unrankedNote } from "../../room/status";
import type { RoomView } from "../../room/view";
import { useLoad } from "../../ui/hooks";
import type { Command } from "../../ui/keys";
import { boardName, clock, finalTime, modeName } from "../../words";
import { type Counter, Header } from "../frame/Header";

interface Props {
  view: RoomView;
  now: number;
  note: string | undefined;
  bestMs: number | undefined;
  menus: Command[];
  /** Asks whether to give up a rated race. */
  onLeave: () => void;
}

/** The mines that are left, and the clock. */
export function counters(view: RoomView, now: number): Counter[] {
  const isCleared = view.phase === Phase.CLEARED && view.settings.mode === Mode.COOP;
  return [
    { icon: "mine", label: "Mines left", value: isCleared ? 0 : view.minesLeft },
    { icon: "clock", label: "Time", value: clock(view.elapsedMs(now)) },
  ];
}

export function RoomHeader({ view, now, note, bestMs, menus, onLeave }: Props): JSX.Element {
  const { settings, progress } = view;
  const presets = useLoad(loadPresets).value?.presets ?? [];
  const isRatingAtStake =
    settings.occasion === Occasion.RATED_RACE &&
    view.me &&
    progress.winnerIds.length === 0 &&
    !view.isOver;
  const details = [
    settings.stages > 0
      ? `stage ${progress.round} of ${settings.stages}`
      : boardName(settings, presets),
    view.challengeMs !== undefined && `beat ${finalTime(view.challengeMs)}`,
    unrankedNote(view) ?? (bestMs !== undefined && `best ${finalTime(bestMs)}`),
  ];
  const leave: Command = { label: "Leave the race", key: "", icon: "back", run: onLeave };
  return (
    <Header
      title={view.challengeMs === undefined ? modeName(settings) : "Challenge"}
      details={note ?? details.filter(Boolean).join(" · ")}
      counters={counters(view, now)}
      menus={menus}
      leave={isRatingAtStake ? leave : undefined}
    />
  );
}
