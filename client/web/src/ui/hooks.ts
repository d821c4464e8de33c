import { useEffect, useLayoutEffect, useReducer, useState } from "preact/hooks";

import { errorText } from "../api/errors";
import type { Emitter } from "../emitter";

export interface Loaded<T> {
  /** Both this and `error` are unset while it is loading. */
  value?: T;
  error?: string;
  reload: () => void;
}

/** Loads something once, and again when one of `inputs` changes. */
export function useLoad<T>(load: () => Promise<T>, inputs: unknown[] = []): Loaded<T> {
  const [result, setResult] = useState<{ value?: T; error?: string }>({});
  const [attempt, setAttempt] = useState(0);
  useLayoutEffect(() => {
    let isCurrent = true;
    load().then(
      (value) => isCurrent && setResult({ value }),
      (error: unknown) => isCurrent && setResult({ error: errorText(error) }),
    );
    return () => {
      isCurrent = false;
    };
  }, [attempt, ...inputs]);
  const reload = (): void => {
    setResult({});
    setAttempt(attempt + 1);
  };
  return { ...result, reload };
}

export interface Action {
  /** Does nothing while the previous call is running. */
  run: (call: () => Promise<void>) => void;
  isBusy: boolean;
  error: string | undefined;
}

/** For a button or a form that calls the server, and shows any refusal beside itself. */
export function useAction(): Action {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  const run = (call: () => Promise<void>): void => {
    if (!isBusy) {
      setBusy(true);
      setError(undefined);
      call()
        .catch((failure: unknown) => setError(errorText(failure)))
        .finally(() => setBusy(false));
    }
  };
  return { run, isBusy, error };
}

/** A function that renders the component again. */
export function useRerender(): () => void {
  const [, bump] = useReducer((renders: number) => renders + 1, 0);
  return () => bump(undefined);
}

/** Renders the component again when an event of `source` has changed what `read` returns. */
export function useWatched(source: Emitter, read: () => unknown[]): void {
  const rerender = useRerender();
  useLayoutEffect(() => {
    let shown = read().join();
    return source.subscribe(() => {
      if (shown !== read().join()) {
        shown = read().join();
        rerender();
      }
    });
  }, [source]);
}

/** Renders the component again at this interval, for its clocks. Returns the time. */
export function useNow(intervalMs: number): number {
  const rerender = useRerender();
  useEffect(() => {
    const timer = setInterval(rerender, intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return performance.now();
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = title === "Sweepers" ? title : `${title} · Sweepers`;
  }, [title]);
}
