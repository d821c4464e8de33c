/** Keeps a feed open for the sectors in view, and moves it as the view moves. */

import type { WatchWorldResponse } from "../api/gen/sweepers/v1/world_pb";
import { type Connection, LiveStream } from "../api/stream";
import { world } from "../api/world";
import type { Coordinates } from "../board/cells";
import { area, contains, encloses, type Window, withMargin } from "./sectors";

/** The server's limit for one feed. */
export const MAX_WATCHED_SECTORS = 64;

interface Feed {
  window: Window;
  stream: LiveStream<WatchWorldResponse>;
}

interface Handlers {
  onMessage: (message: WatchWorldResponse) => void;
  onConnection: (connection: Connection) => void;
}

export class Lookout {
  private current: Feed | undefined;
  /** A feed that has sent nothing yet. It replaces `current` once it has, so that there is no gap. */
  private opening: Feed | undefined;
  private wanted: Window | undefined;
  private isClosed = false;

  constructor(private readonly handlers: Handlers) {}

  /** `inView` is the sectors in view. From too far away, the feed stays where it is. */
  lookAt(inView: Window): void {
    if (this.isClosed || area(inView) > MAX_WATCHED_SECTORS) {
      return;
    }
    this.wanted = inView;
    // One feed opens at a time, so that a quick drag does not replace each before it has sent anything.
    const needed = withMargin(inView, 1, MAX_WATCHED_SECTORS);
    if (!this.opening && !(this.current && encloses(this.current.window, needed))) {
      this.open(withMargin(inView, 2, MAX_WATCHED_SECTORS));
    }
  }

  /** Whether a feed shows this sector. If so, and the terrain lacks it, it is locked. */
  covers(sector: Coordinates): boolean {
    return this.current !== undefined && contains(this.current.window, sector);
  }

  close(): void {
    this.isClosed = true;
    this.current?.stream.close();
    this.opening?.stream.close();
  }

  private open(window: Window): void {
    const stream = new LiveStream<WatchWorldResponse>({
      open: (signal) => world.watchWorld({ window, heartbeats: true }, { signal }),
      isContinued: this.current !== undefined,
      heartbeatOf: ({ heartbeat }) => heartbeat,
      onConnection: (connection) => this.handlers.onConnection(connection),
      onMessage: (message) => {
        if (this.opening?.stream === stream) {
          this.current?.stream.close();
          this.current = this.opening;
          this.opening = undefined;
          this.lookAt(this.wanted ?? window);
        }
        this.handlers.onMessage(message);
      },
    });
    this.opening = { window, stream };
  }
}
