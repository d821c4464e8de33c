import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { players } from "../../api/client";
import { playerName } from "../../room/create";
import { navigate } from "../../router";
import { save, type Saved, saved } from "../../storage";
import { Choice, NameField, submitting } from "../../ui/fields";
import { useAction, useRerender } from "../../ui/hooks";
import { ErrorLine, Page } from "../../ui/Page";
import { CopyField, QrCode } from "../../ui/Share";
import { applyTheme } from "../../ui/theme";
import { Erasure } from "./Erasure";

const THEMES: { value: Saved["theme"]; name: string }[] = [
  { value: "system", name: "Automatic" },
  { value: "dark", name: "Dark" },
  { value: "light", name: "Light" },
];
const HOLD_TIMES = [
  { value: 250, name: "Short" },
  { value: 350, name: "Medium" },
  { value: 500, name: "Long" },
];

export function Settings(): JSX.Element {
  const rerender = useRerender();
  const { theme, holdMs } = saved();
  const change = (part: Partial<Saved>): void => {
    save(part);
    applyTheme();
    rerender();
  };
  return (
    <Page title="Settings">
      <NameForm />
      <div class="form">
        <Choice
          label="Theme"
          options={THEMES}
          value={theme}
          onChange={(theme) => change({ theme })}
        />
        <Choice
          label="Hold to flag"
          options={HOLD_TIMES}
          value={holdMs}
          onChange={(holdMs) => change({ holdMs })}
          note="How long your finger must rest on a cell."
        />
      </div>
      <RecoveryLink />
      <Erasure />
    </Page>
  );
}

function NameForm(): JSX.Element {
  const [name, setName] = useState(playerName);
  const action = useAction();
  const rename = async (): Promise<void> => {
    await players.setName({ name });
    save({ name });
  };
  const isSaved = name === saved().name;
  return (
    <form onSubmit={submitting(() => action.run(rename))}>
      <div class="field-row">
        <NameField label="Your name" value={name} onChange={setName} />
        <button disabled={isSaved || action.isBusy}>{isSaved ? "Saved" : "Save"}</button>
      </div>
      <ErrorLine text={action.error} />
    </form>
  );
}

function RecoveryLink(): JSX.Element {
  const [isShown, setShown] = useState(false);
  const [pasted, setPasted] = useState("");
  const { token, previousToken } = saved();
  // A browser never sends the part after the # to a server, so the token reaches no log.
  const link = `${location.origin}/recover#${token}`;
  const show = (): void => {
    save({ hasSeenRecoveryLink: true });
    setShown(true);
  };
  const recover = (text: string): void =>
    navigate(`/recover#${/[0-9a-f]{64}/i.exec(text)?.[0] ?? ""}`);
  return (
    <section class="panel-box">
      <h2>Recovery link</h2>
      <p>
        It moves your name, rating and scores to another device, or to the terminal with{" "}
        <code>sweepers identity --import</code>. Keep it secret: whoever has it is you.
      </p>
      {isShown ? (
        <>
          <CopyField label="Your recovery link" text={link} />
          <QrCode text={link} />
        </>
      ) : (
        <button onClick={show}>Show my recovery link</button>
      )}
      <form class="field-row" onSubmit={submitting(() => recover(pasted))}>
        <label class="field">
          Use a link or a token from elsewhere
          <input
            required
            autoComplete="off"
            value={pasted}
            onInput={(event) => setPasted(event.currentTarget.value)}
          />
        </label>
        <button>Use</button>
      </form>
      {previousToken && (
        <button onClick={() => recover(previousToken)}>Go back to who you were before</button>
      )}
    </section>
  );
}
