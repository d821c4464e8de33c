/** Moves between screens without loading the page again. */

import { useLayoutEffect, useState } from "preact/hooks";

/** Safari refuses a page that changes its address more than about three times a second. */
const QUERY_DELAY_MS = 400;

/** Goes to `url`. With `replace`, the back button skips the current screen. */
export function navigate(url: string, { replace = false } = {}): void {
  if (replace) {
    history.replaceState(null, "", url);
  } else {
    history.pushState(null, "", url);
    scrollTo(0, 0);
  }
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Takes a plain click on one of our own links. The browser keeps any other, such as Ctrl-click. */
function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const hasModifier = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (link?.origin === location.origin && !link.target && event.button === 0 && !hasModifier) {
    event.preventDefault();
    navigate(link.pathname + link.search);
  }
}

/** Counts the player's steps from one address to the next. Each step begins a screen afresh. */
export function useVisit(): number {
  const [visit, setVisit] = useState(0);
  useLayoutEffect(() => {
    const update = (): void => setVisit((count) => count + 1);
    addEventListener("popstate", update);
    addEventListener("click", followLink);
    return () => {
      removeEventListener("popstate", update);
      removeEventListener("click", followLink);
    };
  }, []);
  return visit;
}

export function queryParameter(name: string): string | null {
  return new URLSearchParams(location.search).get(name);
}

/** A parameter that is a whole number from 0 up. Anything else counts as absent. */
export function queryNumber(name: string): number | undefined {
  const text = queryParameter(name) ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/** A path, by default the current one, with these parameters. Those that are `undefined` are left out. */
export function withQuery(
  parameters: Record<string, string | number | undefined>,
  path = location.pathname,
): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value !== undefined) {
      query.set(name, String(value));
    }
  }
  // A comma needs no escape in a query, and a place in the world reads better with one.
  const text = query.toString().replaceAll("%2C", ",");
  return text ? `${path}?${text}` : path;
}

/** Keeps a screen's state in its address, so that a reload or the back button returns to it. */
export function useQuery(parameters: Record<string, string | number | undefined>): void {
  const url = withQuery(parameters);
  const { pathname } = location;
  useLayoutEffect(() => {
    const write = (): void => {
      if (location.pathname === pathname) {
        history.replaceState(history.state, "", url);
      }
    };
    const timer = setTimeout(write, QUERY_DELAY_MS);
    // A click may lead to another screen before the timer has run out.
    addEventListener("click", write, { capture: true, once: true });
    return () => {
      clearTimeout(timer);
      removeEventListener("click", write, { capture: true });
    };
  }, [url]);
}

export function roomLink(room: string): string {
  return `${location.origin}/room/${room}`;
}
