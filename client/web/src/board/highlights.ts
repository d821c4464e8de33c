/** Frames around cells, and those that show a proof. */

import type { ProofStep } from "../api/gen/sweepers/v1/game_pb";
import type { Coordinates } from "./cells";

export interface Highlight {
  at: Coordinates;
  /** The name of a CSS variable. */
  colour: string;
  /** The frame takes in this many cells on each side too. */
  radius?: number;
  isDashed?: boolean;
  /** One character for the cell's corner. */
  badge?: string;
}

/** Frames the numbers that a step uses, and the cells that it decides or only supposes. */
export function stepHighlights(step: ProofStep): Highlight[] {
  const badge = (certain: string): string => (step.supposed ? "?" : certain);
  return [
    ...step.knownMines.map((at) => ({ at, colour: "--dim", isDashed: true })),
    ...step.numbers.map((at) => ({ at, colour: "--accent" })),
    ...step.mines.map((at) => ({ at, colour: "--bad", isDashed: true, badge: badge("◆") })),
    ...step.safe.map((at) => ({ at, colour: "--good", badge: badge("✓") })),
  ];
}

/** Frames all of a proof at once. That leaves out what is only supposed on the way. */
export function proofHighlights(steps: ProofStep[]): Highlight[] {
  return steps.flatMap((step) =>
    stepHighlights({ ...step, knownMines: [], ...(step.supposed && { safe: [], mines: [] }) }),
  );
}
