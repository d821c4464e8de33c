import type { JSX } from "preact";

import type { BoardState } from "../../board/state";
import { Icon } from "../../ui/Icon";
import { type Command, tooltip } from "../../ui/keys";

interface Props {
  /** If it is given, the bar begins with this board's switch between digging and flagging. */
  switchOf?: BoardState;
  commands: Command[];
  /** Opens the side panel. It is only shown on a screen that is too narrow for that. */
  openSide?: Command;
}

export function Toolbar({ switchOf, commands, openSide }: Props): JSX.Element {
  return (
    <div class="toolbar">
      {switchOf && <FlagSwitch board={switchOf} />}
      {commands.map((command, index) => (
        <Tool key={index} command={command} />
      ))}
      {openSide && <Tool command={openSide} extraClass="open-sheet" />}
    </div>
  );
}

function Tool({
  command,
  extraClass = "",
}: {
  command: Command;
  extraClass?: string;
}): JSX.Element {
  const { label, icon, run, isOn, isDisabled } = command;
  return (
    <button
      class={`tool ${extraClass}`}
      title={tooltip(command)}
      aria-pressed={isOn}
      disabled={isDisabled}
      onClick={run}
    >
      {icon && <Icon name={icon} />}
      {label}
    </button>
  );
}

function FlagSwitch({ board }: { board: BoardState }): JSX.Element {
  const { isFlagging } = board;
  return (
    <button
      class="tool-switch"
      role="switch"
      aria-checked={isFlagging}
      aria-label="A tap sets a flag"
      onClick={() => board.toggleTool("flag")}
    >
      <span class={isFlagging ? "" : "chosen"}>
        <Icon name="dig" /> Dig
      </span>
      <span class={isFlagging ? "chosen" : ""}>
        <Icon name="flag" /> Flag
      </span>
    </button>
  );
}
