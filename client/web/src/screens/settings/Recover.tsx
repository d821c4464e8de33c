/** Takes over the identity in a recovery link, once the player has confirmed it. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { players } from "../../api/client";
import { reason } from "../../api/errors";
import { retry } from "../../api/retry";
import { navigate } from "../../router";
import { save, saved } from "../../storage";
import { useLoad } from "../../ui/hooks";
import { Page, Problem, WhenLoaded } from "../../ui/Page";

/** Reads the token, and takes it out of the address bar and the history. */
function takeToken(): string | undefined {
  const token = /^#([0-9a-f]{64})$/i.exec(location.hash)?.[1]?.toLowerCase();
  history.replaceState(null, "", location.pathname);
  return token;
}

export function Recover(): JSX.Element {
  const [token] = useState(takeToken);
  return (
    <Page title="Recovery link">
      {token ? (
        <Confirmation token={token} />
      ) : (
        <Problem text="This recovery link is not complete. Open all of it again." />
      )}
    </Page>
  );
}

/** The name that `token` plays under. It is empty if the server does not know the token. */
async function nameOf(token: string): Promise<string> {
  const headers = { authorization: `Bearer ${token}` };
  try {
    return (await retry(() => players.getProfile({}, { headers }))).profile?.name ?? "";
  } catch (error) {
    if (reason(error) === "NOT_INVITED") {
      return "";
    }
    throw error;
  }
}

function Confirmation({ token }: { token: string }): JSX.Element {
  const loaded = useLoad(() => nameOf(token));
  const current = saved();
  const accept = (name: string): void => {
    if (token !== current.token) {
      save({ token, previousToken: current.token, name, soloRoom: "", hasSeenRecoveryLink: true });
    }
    navigate("/", { replace: true });
  };
  return (
    <WhenLoaded loaded={loaded}>
      {(name) => (
        <div class="state">
          <p>
            {name
              ? `This link belongs to ${name}.`
              : "Nobody has played with this link on this server yet."}
          </p>
          {current.hasResults && token !== current.token && (
            <p class="note">You can go back to playing as {current.name} in the settings.</p>
          )}
          <div class="buttons">
            <button class="primary" onClick={() => accept(name)}>
              Use it in this browser
            </button>
            <a class="button" href="/">
              Cancel
            </a>
          </div>
        </div>
      )}
    </WhenLoaded>
  );
}
