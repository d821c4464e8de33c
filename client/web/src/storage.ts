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
  /** Whether the player has begun the tutorial, or turned it down. */
  hasSeenTutorial: boolean;
  hasSeenWorldRules: boolean;
  /** On a server that needs an invitation, the name in the link that let this browser in. */
  invitation: string;
}

const KEY = "sweepers.1";
/** Every key that the page stores begins with this. */
const KEY_PREFIX = "sweepers.";

function newcomer(): Saved {
  return {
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
    hasSeenTutorial: false,
    hasSeenWorldRules: false,
    invitation: "",
  };
}

/** An object in `localStorage`. In a browser that blocks storage, it lasts until the tab is closed. */
export class StoredValue<T extends object> {
  private latest: T;
  private wasStored = false;

  constructor(
    private readonly key: string,
    private readonly initial: () => T,
  ) {
    this.latest = initial();
  }

  /** Reads the storage each time, because another tab may have changed it. */
  read(): T {
    try {
      const text = localStorage.getItem(this.key);
      if (text === null) {
        // If it was there before, the player has erased it, perhaps in another tab.
        this.latest = this.wasStored ? this.initial() : this.latest;
        this.write();
      } else {
        this.wasStored = true;
        this.latest = { ...this.latest, ...(JSON.parse(text) as Partial<T>) };
      }
    } catch {
      // Storage is blocked or damaged.
    }
    return this.latest;
  }

  update(change: (value: T) => void): void {
    change(this.read());
    this.write();
  }

  private write(): void {
    try {
      localStorage.setItem(this.key, JSON.stringify(this.latest));
      this.wasStored = true;
    } catch {
      // As above.
    }
  }
}

const player = new StoredValue(KEY, newcomer);

export function saved(): Saved {
  return player.read();
}

export function save(change: Partial<Saved>): void {
  player.update((value) => Object.assign(value, change));
}

/** Whether to offer the tutorial. */
export function isNewcomer(): boolean {
  const { hasSeenTutorial, hasResults } = saved();
  return !hasSeenTutorial && !hasResults;
}

/** Forgets everything about the player, and gives the browser a new identity. */
export function forgetEverything(): void {
  try {
    for (const storage of [localStorage, sessionStorage]) {
      const keys = Object.keys(storage).filter((key) => key.startsWith(KEY_PREFIX) && key !== KEY);
      keys.forEach((key) => storage.removeItem(key));
    }
  } catch {
    // Storage is blocked, so it holds nothing.
  }
  save(newcomer());
}
