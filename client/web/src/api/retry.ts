/** The one policy for trying a call again. */

import { isTemporary, retryDelayMs } from "./errors";

const FIRST_DELAY_MS = 100;
const MAX_DELAY_MS = 2_000;
/** Somebody is looking at a spinner during these calls, so they soon get the error instead. */
const MAX_ATTEMPTS = 5;
const MAX_PATIENCE_MS = 5_000;

/** How long to wait after `failures` failures in a row. Jitter spreads a crowd's attempts. */
export function backoffMs(failures: number, error: unknown): number {
  const delay = Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), MAX_DELAY_MS);
  return Math.max(delay * (0.5 + Math.random() / 2), retryDelayMs(error));
}

/** Waits for `ms`, or until `signal` is aborted. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
  });
}

/** Makes a call that is safe to repeat, and tries a few more times if it fails for now. */
export async function retry<T>(call: () => Promise<T>): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await call();
    } catch (error) {
      const delay = backoffMs(failures, error);
      if (!isTemporary(error) || failures === MAX_ATTEMPTS || delay > MAX_PATIENCE_MS) {
        throw error;
      }
      await sleep(delay);
    }
  }
}
