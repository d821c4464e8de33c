/** The page's keyboard shortcuts. */

import { useEffect, useRef } from "preact/hooks";

import type { IconName } from "./Icon";

/** Whether a key is a shortcut of the page, and not meant for a field, a button or the browser. */
export function isForPage(event: KeyboardEvent): boolean {
  const target = event.target instanceof Element ? event.target : document.body;
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const activates = event.key === " " || event.key === "Enter";
  // A slider has use only for the keys that move it.
  const movesSlider = /^(Arrow|Page|Home|End)/.test(event.key);
  const isTaken = target.closest(
    `input${movesSlider ? "" : ":not([type=range])"}, select, textarea, dialog${activates ? ", button, a" : ""}`,
  );
  return !hasModifier && !isTaken;
}

/** Something that the player can do by a button or a key. */
export interface Command {
  label: string;
  /** As in `KeyboardEvent.key`. The terminal client has the same. */
  key: string;
  run: () => void;
  icon?: IconName;
  /** For a switch, whether it is on. */
  isOn?: boolean;
  isDisabled?: boolean;
  /** Whether holding its key runs it again and again. */
  repeats?: boolean;
}

/** The label and the key, for a tooltip. */
export function tooltip({ label, key }: Command): string {
  const keyName = key === " " ? "Space" : key.replace("Arrow", "");
  return key ? `${label} (${keyName})` : label;
}

/** Runs the first of `commands` that has the key which is pressed. */
export function useKeys(commands: Command[]): void {
  const latest = useRef(commands);
  latest.current = commands;
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const typed = event.key.toLowerCase();
      const command = latest.current.find(
        ({ key, isDisabled }) => !isDisabled && key.toLowerCase() === typed,
      );
      const isFresh = !event.defaultPrevented && (!event.repeat || command?.repeats);
      if (command && isForPage(event) && isFresh) {
        event.preventDefault();
        command.run();
      }
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
