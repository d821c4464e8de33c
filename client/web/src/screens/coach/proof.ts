/** Goes through a proof step by step, in a review or a drill. */

import { useState } from "preact/hooks";

import type { Proof } from "../../api/gen/sweepers/v1/game_pb";
import { type Highlight, stepHighlights } from "../../board/highlights";
import type { Command } from "../../ui/keys";

export interface ProofWalk {
  /** The step that is shown, if the player has asked for one. */
  step?: { text: string; highlights: Highlight[] };
  /** Shows the next step, and after the last one none. */
  command: Command;
}

export function useProof(proof: Proof | undefined): ProofWalk {
  const [shown, setShown] = useState<{ proof: Proof | undefined; index: number }>();
  const index = shown && shown.proof === proof ? shown.index : -1;
  const steps = proof?.steps ?? [];
  const step = steps[index];
  const isLast = index === steps.length - 1;
  const prefix = steps.length > 1 ? `Step ${index + 1} of ${steps.length}: ` : "";
  return {
    step: step && { text: prefix + step.text, highlights: stepHighlights(step) },
    command: {
      label: step ? (isLast ? "Done" : "Go on") : "Why?",
      key: "e",
      icon: "hint",
      isOn: step !== undefined,
      isDisabled: steps.length === 0,
      run: () => setShown({ proof, index: isLast ? -1 : index + 1 }),
    },
  };
}
