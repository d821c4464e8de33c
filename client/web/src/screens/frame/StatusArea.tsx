import type { ComponentChildren, JSX } from "preact";

import { type Command, tooltip } from "../../ui/keys";
import type { Status } from "../../ui/status";

interface Props {
  status: Status | undefined;
  /** The last of them is the one that leads on. */
  buttons?: (Command | undefined)[];
  /** Further lines. */
  children?: ComponentChildren;
}

/** The lines under a board, and the buttons beside them. */
export function StatusArea({ status, buttons = [], children }: Props): JSX.Element {
  return (
    <section class="status" aria-label="Status">
      <div class="status-text" tabIndex={0}>
        <p class={status?.tone}>
          <span role="status">{status?.text}</span>
          {status?.seconds !== undefined && <span class="seconds"> {status.seconds}&nbsp;s</span>}
        </p>
        {children}
      </div>
      {buttons.map(
        (command, index) =>
          command && (
            <button
              key={index}
              class={index === buttons.length - 1 ? "primary" : ""}
              disabled={command.isDisabled}
              title={tooltip(command)}
              onClick={command.run}
            >
              {command.label}
            </button>
          ),
      )}
    </section>
  );
}
