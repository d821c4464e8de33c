/** Chooses between the dark and the light theme. */

import { saved } from "../storage";

const prefersLight = matchMedia("(prefers-color-scheme: light)");
const changes = new EventTarget();

export function applyTheme(): void {
  const { theme } = saved();
  const bySystem = prefersLight.matches ? "light" : "dark";
  document.documentElement.dataset.theme = theme === "system" ? bySystem : theme;
  changes.dispatchEvent(new Event("change"));
}

export function onThemeChange(listener: () => void, signal: AbortSignal): void {
  changes.addEventListener("change", listener, { signal });
}

prefersLight.addEventListener("change", applyTheme);
