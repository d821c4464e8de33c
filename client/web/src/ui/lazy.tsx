/** Screens and parts whose code is only fetched when they are opened. */

import type { JSX } from "preact";

import { useLoad } from "./hooks";
import { Loading, Page, Problem } from "./Page";

export interface ScreenProps {
  /** The last part of a path such as `/replay/ID`, or empty. */
  id: string;
}

export type Screen = (props: ScreenProps) => JSX.Element;

type Component<Props> = (props: Props) => JSX.Element;

/** `frame` goes around what is shown until the component is there. */
export function lazyPart<Props extends object>(
  load: () => Promise<Component<Props>>,
  frame = (state: JSX.Element): JSX.Element => state,
): Component<Props> {
  let Loaded: Component<Props> | undefined;
  return (props) => {
    const { error } = useLoad(async () => void (Loaded ??= await load()));
    if (Loaded) {
      return <Loaded {...props} />;
    }
    // After an upgrade of the server, the old page's files are gone. Only a reload helps then.
    const text = "This part could not be loaded. You may be offline, or Sweepers has been updated.";
    return frame(error ? <Problem text={text} retry={() => location.reload()} /> : <Loading />);
  };
}

export function lazy(load: () => Promise<Screen>): Screen {
  return lazyPart(load, (state) => <Page title="Sweepers">{state}</Page>);
}
