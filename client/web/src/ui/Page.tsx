/** The frame of every screen but a game, and its states for loading and for errors. */

import type { ComponentChildren, JSX } from "preact";

import { type Loaded, useTitle } from "./hooks";
import { Icon } from "./Icon";

export function HomeLink(): JSX.Element {
  return (
    <a class="icon-button" href="/" aria-label="Home">
      <Icon name="back" />
    </a>
  );
}

export function Page({
  title,
  isWide = false,
  children,
}: {
  title: string;
  isWide?: boolean;
  children: ComponentChildren;
}): JSX.Element {
  useTitle(title);
  return (
    <main class={isWide ? "page wide" : "page"}>
      <header class="page-header">
        <HomeLink />
        <h1>{title}</h1>
      </header>
      {children}
    </main>
  );
}

export function Loading({ text = "Loading…" }: { text?: string }): JSX.Element {
  return (
    <p class="state" role="status">
      <span class="spinner" />
      {text}
    </p>
  );
}

export function Problem({ text, retry }: { text: string; retry?: () => void }): JSX.Element {
  return (
    <div class="state">
      <p role="alert">{text}</p>
      <div class="buttons">
        {retry && (
          <button class="primary" onClick={retry}>
            Try again
          </button>
        )}
        <a class="button" href="/">
          Go to the home page
        </a>
      </div>
    </div>
  );
}

export function ErrorLine({ text }: { text: string | undefined }): JSX.Element {
  return (
    <p class="error" role="alert">
      {text}
    </p>
  );
}

/** Shows `children` once their data has loaded. */
export function WhenLoaded<T>(props: {
  loaded: Loaded<T>;
  children: (value: T) => JSX.Element;
}): JSX.Element {
  const { value, error, reload } = props.loaded;
  if (error !== undefined) {
    return <Problem text={error} retry={reload} />;
  }
  return value === undefined ? <Loading /> : props.children(value);
}

/** Like `WhenLoaded`, for a screen that fills the window once it has its data. */
export function ScreenWhenLoaded<T>(props: {
  title: string;
  loaded: Loaded<T>;
  children: (value: T) => JSX.Element;
}): JSX.Element {
  const { title, loaded, children } = props;
  if (loaded.value !== undefined) {
    return children(loaded.value);
  }
  return (
    <Page title={title}>
      <WhenLoaded loaded={loaded}>{children}</WhenLoaded>
    </Page>
  );
}
