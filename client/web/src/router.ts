/** Moves between screens without loading the page again. */

import { useEffect, useState } from "preact/hooks";

/** Goes to `url`. With `replace`, the back button skips the current screen. */
export function navigate(url: string, { replace = false } = {}): void {
  if (replace) {
    history.replaceState(null, "", url);
  } else {
    history.pushState(null, "", url);
  }
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Takes a plain click on one of our own links. The browser keeps any other, such as Ctrl-click. */
function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const hasModifier = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (link?.origin === location.origin && event.button === 0 && !hasModifier) {
    event.preventDefault();
    navigate(link.pathname + link.search);
  }
}

/** The current path. */
export function useLocation(): string {
  // The query is part of the state, so that a link which changes only that is rendered too.
  const [, setUrl] = useState(location.href);
  useEffect(() => {
    const update = (): void => setUrl(location.href);
    addEventListener("popstate", update);
    addEventListener("click", followLink);
    update();
    return () => {
      removeEventListener("popstate", update);
      removeEventListener("click", followLink);
    };
  }, []);
  return location.pathname;
}

export function queryParameter(name: string): string | null {
  return new URLSearchParams(location.search).get(name);
}

export function roomLink(room: string): string {
  return `${location.origin}/room/${room}`;
}
