/** Follows the player through the tutorial. How far they have got is read from the board. */

import type { GetTutorialResponse, TutorialStep } from "../api/gen/sweepers/v1/coach_pb";
import { MoveKind } from "../api/gen/sweepers/v1/game_pb";
import { isOpen } from "../board/cells";
import type { Highlight } from "../board/highlights";
import type { Guide } from "../room/board";
import type { RoomView } from "../room/view";

const HOW: Partial<Record<MoveKind, { touch: string; mouse: string }>> = {
  [MoveKind.OPEN]: { touch: "Tap it.", mouse: "Click it." },
  [MoveKind.FLAG]: { touch: "Hold your finger on it.", mouse: "Click it with the right button." },
  [MoveKind.CHORD]: { touch: "Tap the number.", mouse: "Click the number." },
};

export class Lesson implements Guide {
  constructor(
    private readonly tutorial: GetTutorialResponse,
    readonly next: Guide["next"],
  ) {}

  text(view: RoomView): string {
    const { steps, closing } = this.tutorial;
    const index = this.stepIndex(view);
    const step = steps[index];
    if (!step) {
      return closing;
    }
    const device = matchMedia("(pointer: coarse)").matches ? "touch" : "mouse";
    const how = HOW[step.move?.kind ?? MoveKind.OPEN]?.[device] ?? "";
    return `${index + 1}/${steps.length}: ${step.text} ${how}`;
  }

  highlights(view: RoomView): Highlight[] {
    const step = view.takesMoves ? this.tutorial.steps[this.stepIndex(view)] : undefined;
    return [
      ...(step?.number ? [{ at: step.number, colour: "--accent", isDashed: true }] : []),
      ...(step?.move ? [{ at: step.move, colour: "--good", radius: 0.06 }] : []),
    ];
  }

  /** Going by the last step that is done lets a player take an earlier flag off again. */
  private stepIndex(view: RoomView): number {
    const isDone = ({ decides, move }: TutorialStep): boolean =>
      decides.every(({ x, y }) => {
        const tile = view.tile(view.cellAt(x, y) ?? 0);
        return tile === "F" ? move?.kind === MoveKind.FLAG : isOpen(tile);
      });
    return this.tutorial.steps.findLastIndex(isDone) + 1;
  }
}
