import type { JSX } from "preact";

import type { BoardState } from "../../board/state";
import type { RoomView } from "../../room/view";
import { Icon } from "../../ui/Icon";
import type { RoomAction } from "./actions";

interface Props {
  board: BoardState;
  view: RoomView;
  actions: RoomAction[];
  onChat: (() => void) | undefined;
}

export function Toolbar({ board, view, actions, onChat }: Props): JSX.Element {
  const { isFlagging } = board;
  return (
    <div class="toolbar">
      {view.me && (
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
      )}
      {actions.map(({ label, key, icon, run, isOn, isDisabled }) => (
        <button
          key={label}
          class="tool"
          title={key && `${label} (${key})`}
          aria-pressed={isOn}
          disabled={isDisabled}
          onClick={run}
        >
          {icon && <Icon name={icon} />}
          {label}
        </button>
      ))}
      {onChat && (
        <button class="tool open-sheet" onClick={onChat}>
          <Icon name="chat" />
          Chat
        </button>
      )}
    </div>
  );
}
