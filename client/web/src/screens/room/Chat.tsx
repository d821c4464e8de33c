import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { game } from "../../api/client";
import { LogKind, type LogLine } from "../../api/gen/sweepers/v1/game_pb";
import type { RoomSession } from "../../room/session";
import type { RoomView } from "../../room/view";
import { submitting } from "../../ui/fields";
import { useAction } from "../../ui/hooks";
import { ErrorLine } from "../../ui/Page";
import { colourOf } from "./Standings";

const EVENTS: Partial<Record<LogKind, string>> = {
  [LogKind.JOINED]: "joined",
  [LogKind.LEFT]: "left",
  [LogKind.REMOVED]: "was removed by the host",
  [LogKind.MINE]: "hit a mine",
  [LogKind.CLEARED]: "cleared the board",
  [LogKind.WON]: "won",
  [LogKind.BOMBED]: "dropped the bomb",
};

/** Gives each line a key of its own, so that a screen reader hears only the new ones. */
const keys = new WeakMap<LogLine, number>();
let nextKey = 0;

function keyOf(line: LogLine): number | undefined {
  if (!keys.has(line)) {
    keys.set(line, nextKey++);
  }
  return keys.get(line);
}

interface Props {
  session: RoomSession;
  view: RoomView;
  field: RefObject<HTMLInputElement | null>;
  onEscape: () => void;
}

export function Chat({ session, view, field, onEscape }: Props): JSX.Element {
  const [text, setText] = useState("");
  const action = useAction();
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [view.log]);
  // The text stays in the field if it cannot be sent.
  const say = async (): Promise<void> => {
    await game.say({ room: session.room, text });
    setText((typed) => (typed.startsWith(text) ? typed.slice(text.length) : typed));
  };
  const leaveOnEscape = (event: KeyboardEvent): void => {
    if (event.key === "Escape") {
      field.current?.blur();
      onEscape();
    }
  };
  return (
    <section class="chat">
      <h2>Chat</h2>
      <div ref={log} class="log" role="log" aria-label="Chat" tabIndex={0}>
        {view.log.map((line) => (
          <LogEntry key={keyOf(line)} line={line} />
        ))}
      </div>
      {view.me && (
        <form class="copy-field" onSubmit={submitting(() => text.trim() && action.run(say))}>
          <input
            ref={field}
            aria-label="Say something"
            placeholder="Say something"
            maxLength={200}
            autoComplete="off"
            enterKeyHint="send"
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
            onKeyDown={leaveOnEscape}
          />
          <button>Send</button>
        </form>
      )}
      <ErrorLine text={action.error} />
    </section>
  );
}

function LogEntry({ line: { kind, playerId, name, text } }: { line: LogLine }): JSX.Element | null {
  const who = (
    <bdi class="who" style={colourOf(playerId)}>
      {name}
    </bdi>
  );
  if (kind === LogKind.CHAT) {
    return (
      <p>
        {who}: <bdi>{text}</bdi>
      </p>
    );
  }
  return EVENTS[kind] ? (
    <p class="note">
      {who} {EVENTS[kind]}
    </p>
  ) : null;
}
