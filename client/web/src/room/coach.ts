/** Asks the server for hints and odds, and keeps them for as long as they apply. */

import { game } from "../api/client";
import { errorText } from "../api/errors";
import type { Hint, UseHintResponse } from "../api/gen/sweepers/v1/game_pb";
import type { RoomSession } from "./session";
import { type Cell, isCovered, isOpen } from "./view";

export type ProofMark = "number" | "safe" | "mine";

export class Coach {
  hint: (Hint & { cell: Cell }) | undefined;
  /** What the hint's proof says about each of its cells. */
  readonly marks = new Map<Cell, ProofMark>();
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
        this.marks.clear();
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
    this.marks.clear();
    for (const step of hint.proof?.steps ?? []) {
      const mark = (cells: { x: number; y: number }[], kind: ProofMark): void =>
        cells.forEach(({ x, y }) => this.marks.set(y * view.width + x, kind));
      mark(step.numbers, "number");
      if (!step.supposed) {
        mark(step.mines, "mine");
        mark(step.safe, "safe");
      }
    }
    this.onChange();
    return cell;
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
    if (isCertain) {
      return chance * 100;
    }
    // The cells away from the numbers all have the same chance, which would only be clutter.
    const touchesNumber = view.neighbours(cell).some((near) => isOpen(view.tile(near)));
    return touchesNumber ? Math.min(99, Math.max(1, Math.round(chance * 100))) : undefined;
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
