import type { JSX } from "preact";

import { loadPresets } from "../../api/client";
import { Mode, Occasion, Phase } from "../../api/gen/sweepers/v1/game_pb";
import { unrankedNote } from "../../room/status";
import type { RoomView } from "../../room/view";
import { useLoad } from "../../ui/hooks";
import { Icon } from "../../ui/Icon";
import { HomeLink } from "../../ui/Page";
import { boardName, clock, finalTime, modeName } from "../../words";
import type { RoomAction } from "./actions";

interface Props {
  view: RoomView;
  now: number;
  note: string | undefined;
  bestMs: number | undefined;
  actions: RoomAction[];
  /** Asks whether to give up a rated race. */
  onLeave: () => void;
}

export function Header({ view, now, note, bestMs, actions, onLeave }: Props): JSX.Element {
  const { settings, progress } = view;
  const presets = useLoad(loadPresets).value?.presets ?? [];
  const isRatingAtStake =
    settings.occasion === Occasion.RATED_RACE &&
    view.me &&
    progress.winnerIds.length === 0 &&
    !view.isOver;
  const isCleared = view.phase === Phase.CLEARED && settings.mode === Mode.COOP;
  const details = [
    settings.stages > 0
      ? `board ${progress.round} of ${settings.stages}`
      : boardName(settings, presets),
    unrankedNote(view) ?? (bestMs !== undefined && `best ${finalTime(bestMs)}`),
  ];
  return (
    <header class="game-header">
      {isRatingAtStake ? (
        <button class="icon-button" aria-label="Leave the race" onClick={onLeave}>
          <Icon name="back" />
        </button>
      ) : (
        <HomeLink />
      )}
      <div class="game-title">
        <h1>{modeName(settings)}</h1>
        <p>{note ?? details.filter(Boolean).join(" · ")}</p>
      </div>
      <p class="counter">
        <Icon name="mine" />
        <span class="spoken">Mines left:</span>
        {isCleared ? 0 : view.minesLeft}
      </p>
      <p class="counter">
        <Icon name="clock" />
        <span class="spoken">Time:</span>
        {clock(view.elapsedMs(now))}
      </p>
      <div class="menus">
        {actions.map(({ label, key, icon, run }) => (
          <button
            key={label}
            class="icon-button"
            aria-label={label}
            title={`${label} (${key})`}
            onClick={run}
          >
            {icon && <Icon name={icon} />}
          </button>
        ))}
      </div>
    </header>
  );
}
