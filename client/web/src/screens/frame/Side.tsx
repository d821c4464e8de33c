import type { ComponentChildren, JSX } from "preact";

import { Icon } from "../../ui/Icon";

interface Props {
  label: string;
  isOpen: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** The panel beside a board. On a narrow screen it is a sheet, which only shows while `isOpen`. */
export function Side({ label, isOpen, onClose, children }: Props): JSX.Element {
  return (
    <aside class={`side ${isOpen ? "open" : ""}`} aria-label={label}>
      <button class="icon-button close-sheet" aria-label="Back to the board" onClick={onClose}>
        <Icon name="close" />
      </button>
      {children}
    </aside>
  );
}
