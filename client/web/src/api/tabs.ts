/**
 * Decides which tabs may keep a stream open. Without HTTPS a browser has only six connections to a
 * server, for all of its tabs, and each stream takes one. So only the most recently used tabs hold
 * streams, and the others wait until they are used again.
 */

import { randomHex } from "../random";

const MAX_STREAMING_TABS = 3;
const USES = ["focus", "pointerdown", "keydown"];

interface Announcement {
  id: string;
  /** Whether that tab has just been used. Otherwise it has closed its stream. */
  isInUse: boolean;
}

/** One stream's claim on a connection. */
export class ConnectionClaim {
  private readonly id = randomHex(8);
  private readonly channel = new BroadcastChannel("sweepers.streams");
  private readonly released = new AbortController();
  /** The claims that have been used since this one was. */
  private readonly newer = new Set<string>();

  /** `onChange` is called whenever `isGranted` changes. */
  constructor(private readonly onChange: () => void) {
    this.channel.onmessage = ({ data }: MessageEvent<Announcement>) => {
      this.update(() => (data.isInUse ? this.newer.add(data.id) : this.newer.delete(data.id)));
    };
    const { signal } = this.released;
    for (const use of USES) {
      addEventListener(use, this.noteUse, { capture: true, signal });
    }
    document.addEventListener("visibilitychange", () => document.hidden || this.noteUse(), {
      signal,
    });
    // A tab that is closed or reloaded runs no other code.
    addEventListener("pagehide", () => this.announce(false), { signal });
    addEventListener("pageshow", () => this.announce(true), { signal });
    this.announce(true);
  }

  get isGranted(): boolean {
    return location.protocol === "https:" || this.newer.size < MAX_STREAMING_TABS;
  }

  release(): void {
    this.released.abort();
    this.announce(false);
    this.channel.close();
  }

  private readonly noteUse = (): void => {
    if (this.newer.size > 0) {
      this.announce(true);
      this.update(() => this.newer.clear());
    }
  };

  private announce(isInUse: boolean): void {
    this.channel.postMessage({ id: this.id, isInUse } satisfies Announcement);
  }

  private update(change: () => void): void {
    const wasGranted = this.isGranted;
    change();
    if (this.isGranted !== wasGranted) {
      this.onChange();
    }
  }
}
