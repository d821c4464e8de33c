import type { JSX } from "preact";

/** Each is a stroke in a square of 24 by 24. */
const PATHS = {
  back: "M15 5l-7 7 7 7",
  bomb: "M17 14a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15 9l3-3M20 3v1M21 7h1",
  bot: "M5 9h14v10H5zM12 9V5M9 13v2M15 13v2M2 13v2M22 13v2",
  calendar: "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4",
  chart: "M4 4v16h16M8 15l4-5 3 3 5-7",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  clock: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M12 7v5l3 2",
  close: "M6 6l12 12M18 6L6 18",
  dig: "M17 3l4 4M19 5l-8 8M8 10l6 6-3 3c-2 2-7 2-8 2 0-1 0-6 2-8z",
  expand: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  flag: "M6 21V4l12 4.5L6 13",
  globe: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M3 12h18M12 3c5 5 5 13 0 18-5-5-5-13 0-18",
  help: "M9 9a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1.2-1.5 2.4M12 18v.1",
  hint: "M9 18h6M10 21h4M9 15a6 6 0 1 1 6 0z",
  invite: "M13 8a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0M3 20c0-7 13-7 13 0M19 8v6M16 11h6",
  learn: "M2 9l10-5 10 5-10 5zM6 11v5c3 3 9 3 12 0v-5",
  list: "M4 6h16M4 12h16M4 18h16",
  map: "M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zM9 4v14M15 6v14",
  mine: "M17 12a5 5 0 1 1-10 0 5 5 0 0 1 10 0M12 3v4M12 17v4M3 12h4M17 12h4M6 6l2 2M16 16l2 2M18 6l-2 2M8 16l-2 2",
  next: "M9 5l7 7-7 7",
  odds: "M19 5L5 19M9 7a2 2 0 1 1-4 0 2 2 0 0 1 4 0M19 17a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  pause: "M8 5v14M16 5v14",
  person: "M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M4 21c0-8 16-8 16 0",
  play: "M7 4l13 8-13 8z",
  point: "M15 12a3 3 0 1 1-6 0 3 3 0 0 1 6 0M12 2v4M12 18v4M2 12h4M18 12h4",
  race: "M13 2L5 14h6l-1 8 9-13h-6z",
  restart: "M20 12a8 8 0 1 1-2.5-5.8M18 2v5h-5",
  settings: "M4 7h16M4 17h16M9 4v6M15 14v6",
  speed: "M4 6l7 6-7 6zM13 6l7 6-7 6z",
  trophy: "M7 4h10v5a5 5 0 0 1-10 0zM7 6H3c0 4 2 5 4 5M17 6h4c0 4-2 5-4 5M12 14v6M8 20h8",
  warning: "M12 3l10 18H2zM12 10v4M12 17.5v.1",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
