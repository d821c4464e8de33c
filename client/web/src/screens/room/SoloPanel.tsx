/** What stands beside a solo game on a wide screen. */

import type { JSX } from "preact";

import { Phase } from "../../api/gen/sweepers/v1/game_pb";
import { loadStatistics } from "../../api/statistics";
import type { RoomSession } from "../../room/session";
import type { RoomView } from "../../room/view";
import { useLoad } from "../../ui/hooks";
import { finalTime, isSolo } from "../../words";
import { isArranged } from "./actions";
import { BasicControls } from "./Help";

/** The player's best time under these rules, as it was when this stage began. */
export function useBestTime(view: RoomView): number | undefined {
  const { settings } = view;
  const load = async (): Promise<number | undefined> => {
    const hasBest = isSolo(settings) && !settings.prepared && !isArranged(view);
    const statistics = hasBest ? await loadStatistics(settings) : undefined;
    const best = statistics?.moreToCount ? undefined : statistics?.best[0];
    return best && Number(best.elapsedMs);
  };
  return useLoad(load, [view.progress.stage, settings.width, settings.height, settings.mines])
    .value;
}

interface Props {
  session: RoomSession;
  view: RoomView;
  bestMs: number | undefined;
}

export function SoloPanel({ session, view, bestMs }: Props): JSX.Element {
  const { progress, settings } = view;
  const cleared = 1 - progress.safeLeft / (view.tiles.length - settings.mines);
  const hasWon = view.phase === Phase.CLEARED;
  return (
    <>
      <section class={`solo-figures ${hasWon ? "won" : ""}`} style={{ "--share": String(cleared) }}>
        <h2>{hasWon ? (session.record ? "★ Your best yet" : "You won") : "Cleared"}</h2>
        <p class="large-figure">
          {hasWon ? finalTime(progress.elapsedMs) : `${Math.floor(100 * cleared)}%`}
        </p>
        <span class="bar" />
        {bestMs !== undefined && (
          <p class="note">Your best before this game: {finalTime(bestMs)}</p>
        )}
      </section>
      <section class="solo-help">
        <h2>Controls</h2>
        <BasicControls />
      </section>
    </>
  );
}
