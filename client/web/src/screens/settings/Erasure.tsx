/** Erases the player from the server and from this browser, once they have confirmed it. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { players } from "../../api/client";
import { retry } from "../../api/retry";
import { navigate } from "../../router";
import { forgetEverything, saved } from "../../storage";
import { Dialog } from "../../ui/Dialog";
import { useAction } from "../../ui/hooks";
import { ErrorLine } from "../../ui/Page";
import { applyTheme } from "../../ui/theme";

async function erase(): Promise<void> {
  // The token is kept until the server has answered, since nothing could erase the player without it.
  await retry(() => players.forget({}));
  forgetEverything();
  applyTheme();
  navigate("/?erased", { replace: true });
}

export function Erasure(): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  const action = useAction();
  return (
    <section class="panel-box">
      <h2>Erase yourself</h2>
      <p>
        This removes your name, chat, rating, scores and solo games from the server, and all that
        this browser keeps for it. In games that you shared with others, a placeholder stands for
        you.
      </p>
      <button onClick={() => setAsking(true)}>Erase me…</button>
      {isAsking && (
        <Dialog title="Erase everything?" onClose={() => setAsking(false)}>
          <p>This cannot be undone, not even with your recovery link.</p>
          {saved().previousToken && (
            <p>
              Who you were before you used a recovery link stays on the server, but this browser
              forgets the way back. Go back first, if you want to keep or erase that player.
            </p>
          )}
          <ErrorLine text={action.error} />
          <div class="buttons">
            <button class="danger" disabled={action.isBusy} onClick={() => action.run(erase)}>
              Erase me for good
            </button>
            <button autofocus onClick={() => setAsking(false)}>
              Keep everything
            </button>
          </div>
        </Dialog>
      )}
    </section>
  );
}
