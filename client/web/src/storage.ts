/** What this browser remembers about the player. Later releases must read these names. */

import { randomHex } from "./random";

export interface Saved {
  /** The secret that identifies the player on this server. */
  token: string;
  /** The token that a recovery link replaced, so that the player can go back to it. */
  previousToken: string;
  /** Empty until the player has chosen or accepted a name. */
  name: string;
  theme: "system" | "dark" | "light";
  /** How long a finger must rest on a cell to flag it. */
  holdMs: number;
  /** The room of the latest solo game. */
  soloRoom: string;
  /** The room of the latest game against a bot. */
  botRoom: string;
  /** The latest room with other players in which this player has a seat. */
  sharedRoom: string;
  /** Whether the player has a result that they would lose with their token. */
  hasResults: boolean;
  hasSeenRecoveryLink: boolean;
}

const KEY = "sweepers.1";

/** Also serves as the whole memory in a browser that blocks storage. */
let latest: Saved = {
  token: randomHex(32),
  previousToken: "",
  name: "",
  theme: "system",
  holdMs: 350,
  soloRoom: "",
  botRoom: "",
  sharedRoom: "",
  hasResults: false,
  hasSeenRecoveryLink: false,
};

/** Reads the storage each time, because another tab may have changed it. */
export function saved(): Saved {
  try {
    const text = localStorage.getItem(KEY);
    if (text === null) {
      localStorage.setItem(KEY, JSON.stringify(latest));
    } else {
      latest = { ...latest, ...(JSON.parse(text) as Partial<Saved>) };
    }
  } catch {
    // Storage is blocked or damaged. The game works until the tab is closed.
  }
  return latest;
}

export function save(change: Partial<Saved>): void {
  latest = { ...saved(), ...change };
  try {
    localStorage.setItem(KEY, JSON.stringify(latest));
  } catch {
    // As above.
  }
}
