/** Asks the server for hints and odds, and keeps them for as long as they apply. */

import { game } from "../api/client";
import { errorText } from "../api/errors";
import type { Hint, UseHintResponse } from "../api/gen/sweepers/v1/game_pb";
import { type Cell, isCovered, isOpen } from "../board/cells";
import { type Highlight, proofHighlights } from "../board/highlights";
import { percent } from "../words";
import type { RoomSession } from "./session";

export class Coach {
  hint: (Hint & { cell: Cell }) | undefined;
  showsOdds = false;
  private odds: number[] = [];
  private oddsVersion = -1n;
  private isFetchingOdds = false;

  /** `onChange` is called when there is something new to show. */
  constructor(
    private readonly session: RoomSession,
    private readonly onChange: () => void,
  ) {
    session.subscribe((event) => {
      if (event.kind === "stage") {
        this.showsOdds = false;
        this.odds = [];
      }
      const { view } = session;
      const isSpent = view?.isOver || !isCovered(view?.tile(this.hint?.cell ?? 0) ?? "#");
      if (event.kind === "stage" || isSpent) {
        this.hint = undefined;
      }
      void this.refreshOdds();
    });
  }

  /** Fetches a hint near `near`, and returns its cell. */
  async askForHint(near: Cell): Promise<Cell | undefined> {
    const hint = (await this.ask(false, near))?.hint;
    const view = this.session.view;
    const cell = hint && view?.cellAt(hint.x, hint.y);
    if (!hint || !view || cell === undefined || !isCovered(view.tile(cell))) {
      return undefined;
    }
    this.hint = { ...hint, cell };
    this.onChange();
    return cell;
  }

  /** The hint's cell and its proof. */
  get highlights(): Highlight[] {
    const { hint } = this;
    if (!hint) {
      return [];
    }
    const badge = hint.risk === 0 ? "✓" : "?";
    return [...proofHighlights(hint.proof?.steps ?? []), { at: hint, colour: "--good", badge }];
  }

  toggleOdds(): void {
    this.showsOdds = !this.showsOdds;
    void this.refreshOdds();
    this.onChange();
  }

  /** The chance of a mine in percent, if it is shown. Only a certainty is 0 or 100. */
  percent(cell: Cell): number | undefined {
    const view = this.session.view;
    const chance = this.showsOdds && view?.takesMoves ? this.odds[cell] : undefined;
    if (chance === undefined || !view || !isCovered(view.tile(cell))) {
      return undefined;
    }
    const isCertain = chance === 0 || chance === 1;
    // The cells away from the numbers all have the same chance, which would only be clutter.
    const touchesNumber = view.neighbours(cell).some((near) => isOpen(view.tile(near)));
    return isCertain || touchesNumber ? percent(chance) : undefined;
  }

  private async refreshOdds(): Promise<void> {
    const { view, isInSync } = this.session;
    const isStale = view?.takesMoves && view.version > this.oddsVersion;
    if (!this.showsOdds || !isStale || !isInSync || this.isFetchingOdds) {
      return;
    }
    this.isFetchingOdds = true;
    const reply = await this.ask(true, 0);
    this.isFetchingOdds = false;
    this.showsOdds &&= reply !== undefined;
    this.odds = reply?.odds ?? [];
    this.oddsVersion = reply?.version ?? -1n;
    this.onChange();
    return this.refreshOdds();
  }

  /** Returns nothing if the call fails, or if the stage has changed meanwhile. */
  private async ask(odds: boolean, near: Cell): Promise<UseHintResponse | undefined> {
    const { room, view } = this.session;
    const stage = view?.progress.stage;
    try {
      const reply = await game.useHint({ room, stage, odds, near: view?.xy(near) });
      return this.session.view?.progress.stage === stage ? reply : undefined;
    } catch (error) {
      this.session.notify(errorText(error));
      return undefined;
    }
  }
}
