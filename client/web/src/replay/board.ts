/** The board of a replay, with its clock. */

import type { Cell } from "../board/cells";
import type { Highlight } from "../board/highlights";
import { playerColour } from "../board/sprites";
import { BoardState, type Look } from "../board/state";
import { cellLook, flashUncovered } from "../room/look";
import type { RoomView } from "../room/view";
import { initial } from "../words";
import type { Playback } from "./playback";

const TICK_MS = 30;
/** A tab that was hidden goes on from where it was. */
const MAX_TICK_MS = 250;

export class ReplayBoard extends BoardState {
  override readonly isPlayable = false;
  override readonly isDraggable = true;
  speed = 1;
  private timer: number | undefined;

  constructor(readonly playback: Playback) {
    super();
  }

  get geometry(): RoomView {
    return this.playback.view;
  }

  tile(cell: Cell): string {
    return this.playback.view.tile(cell);
  }

  override look(cell: Cell): Look {
    return cellLook(this.playback.view, cell);
  }

  override highlights(): Highlight[] {
    const { view, lastMoves } = this.playback;
    return Array.from(lastMoves.values(), (move) => ({
      at: move,
      colour: playerColour(move.playerId),
      badge: lastMoves.size > 1 ? initial(view.players.get(move.playerId)?.name ?? "") : undefined,
    }));
  }

  get isPlaying(): boolean {
    return this.timer !== undefined;
  }

  /** Plays on, or from the start if it is at the end. */
  start(): void {
    const { playback } = this;
    if (playback.isAtEnd) {
      playback.seek(0);
    }
    let tickedAt = performance.now();
    this.timer ??= window.setInterval(() => {
      const now = performance.now();
      const passed = Math.min(MAX_TICK_MS, now - tickedAt);
      tickedAt = now;
      this.show(playback.seek(playback.atMs + passed * this.speed));
      if (playback.isAtEnd) {
        this.pause();
      }
    }, TICK_MS);
    this.changed();
  }

  pause(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.changed();
  }

  step(direction: 1 | -1): void {
    this.pause();
    this.show(this.playback.step(direction));
  }

  seek(ms: number): void {
    this.playback.seek(ms);
    this.effects.clear();
    this.changed();
  }

  private show(uncovered: Cell[]): void {
    const { view, lastMoves } = this.playback;
    const ownMove = lastMoves.get(view.you);
    const own = ownMove && view.cellAt(ownMove.x, ownMove.y);
    flashUncovered(this.effects, view, uncovered, own ?? 0);
    // On a board that is larger than the screen, the view follows its player.
    if (own !== undefined && uncovered.length > 0) {
      this.goTo(own);
    }
    this.changed();
  }
}
