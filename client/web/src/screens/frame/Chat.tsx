/** A chat, in a room or in the world. A player can hide whom they do not want to read, and report a line. */

import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { Dialog } from "../../ui/Dialog";
import { submitting } from "../../ui/fields";
import { useAction } from "../../ui/hooks";
import { ErrorLine } from "../../ui/Page";
import { count } from "../../words";

export interface ChatLine {
  id: bigint;
  /** The id of whoever said it. */
  author: number;
  name: string;
  text: string;
  /** The name of a CSS variable. */
  colour: string;
  isOwn: boolean;
}

interface Props {
  title: string;
  lines: ChatLine[];
  /** The authors whom the player has hidden. The chat changes it, and then calls `onHide`. */
  hidden: Set<number>;
  onHide: () => void;
  /** Without it, the player can only read. */
  say: ((text: string) => Promise<unknown>) | undefined;
  report: (lineId: bigint) => Promise<unknown>;
  field: RefObject<HTMLInputElement | null>;
  onEscape: () => void;
}

export function Chat({
  title,
  lines,
  hidden,
  onHide,
  say,
  report,
  field,
  onEscape,
}: Props): JSX.Element {
  const [text, setText] = useState("");
  const [chosen, setChosen] = useState<ChatLine>();
  const action = useAction();
  const log = useRef<HTMLDivElement>(null);
  const shown = lines.filter(({ author }) => !hidden.has(author));
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [shown.at(-1)?.id]);
  // The text stays in the field if it cannot be sent.
  const send = async (): Promise<void> => {
    await say?.(text);
    setText((typed) => (typed.startsWith(text) ? typed.slice(text.length) : typed));
  };
  const leaveOnEscape = (event: KeyboardEvent): void => {
    if (event.key === "Escape") {
      field.current?.blur();
      onEscape();
    }
  };
  const hide = (author: number): void => {
    hidden.add(author);
    setChosen(undefined);
    onHide();
  };
  const showAll = (): void => {
    hidden.clear();
    onHide();
  };
  return (
    <section class="chat">
      <h2>{title}</h2>
      <div ref={log} class="log" role="log" aria-label={title} tabIndex={0}>
        {shown.map((line, index) => (
          <p key={line.id || -index} style={{ "--player": `var(${line.colour})` }}>
            {line.isOwn ? (
              <bdi class="who">{line.name}</bdi>
            ) : (
              <button class="who inline" title="Hide or report" onClick={() => setChosen(line)}>
                <bdi>{line.name}</bdi>
              </button>
            )}
            : <bdi>{line.text}</bdi>
          </p>
        ))}
      </div>
      {hidden.size > 0 && (
        <button class="inline note" onClick={showAll}>
          Show the {count(hidden.size, "hidden player")} again
        </button>
      )}
      {say && (
        <form class="copy-field" onSubmit={submitting(() => text.trim() && action.run(send))}>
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
      {chosen && (
        <LineDialog line={chosen} {...{ hide, report }} onClose={() => setChosen(undefined)} />
      )}
    </section>
  );
}

interface LineDialogProps {
  line: ChatLine;
  hide: (author: number) => void;
  report: Props["report"];
  onClose: () => void;
}

function LineDialog({ line, hide, report, onClose }: LineDialogProps): JSX.Element {
  const action = useAction();
  const reportAndHide = async (): Promise<void> => {
    await report(line.id);
    hide(line.author);
  };
  return (
    <Dialog title={`Chat from ${line.name}`} onClose={onClose}>
      <p>
        <bdi>{line.text}</bdi>
      </p>
      <p class="note">
        A report sends this line to whoever runs the server. Nobody is told that it came from you.
      </p>
      <ErrorLine text={action.error} />
      <div class="buttons">
        <button onClick={() => hide(line.author)}>Hide their chat</button>
        <button disabled={action.isBusy} onClick={() => action.run(reportAndHide)}>
          Report and hide
        </button>
      </div>
    </Dialog>
  );
}
