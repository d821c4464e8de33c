/** Numbers, times and rules in words. */

import { Mode, Occasion, type Preset, type Settings } from "./api/gen/sweepers/v1/game_pb";

export function count(amount: number | bigint, noun: string): string {
  return `${amount} ${noun}${Number(amount) === 1 ? "" : "s"}`;
}

/** Such as "1:05". */
export function clock(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** Such as "12.345 s" or "1:05.120". */
export function finalTime(time: number | bigint): string {
  const ms = Number(time);
  const fraction = String(ms % 1000).padStart(3, "0");
  return ms < 60_000 ? `${Math.floor(ms / 1000)}.${fraction} s` : `${clock(ms)}.${fraction}`;
}

/** The seconds that a countdown shows. */
export function secondsLeft(ms: number): number {
  return Math.ceil(ms / 1000);
}

export function ordinal(place: number): string {
  const isTeen = place % 100 >= 11 && place % 100 <= 13;
  return `${place}${(isTeen ? undefined : ["th", "st", "nd", "rd"][place % 10]) ?? "th"}`;
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The first character of a name. */
export function initial(name: string): string {
  return [...name][0] ?? "";
}

/** A chance from 0 to 1, in percent. Only a certainty is 0 or 100. */
export function percent(chance: number): number {
  const isCertain = chance === 0 || chance === 1;
  return isCertain ? chance * 100 : Math.min(99, Math.max(1, Math.round(chance * 100)));
}

/** The time of day if it was today, and otherwise the date, both in the player's own time zone. */
export function when(unixMs: bigint): string {
  const date = new Date(Number(unixMs));
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString("en-GB", isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

export function sentence(text: string): string {
  return capitalized(/[.!?]$/.test(text) ? text : `${text}.`);
}

export const MODES: { mode: Mode; name: string; tagline: string }[] = [
  { mode: Mode.VERSUS, name: "Versus", tagline: "Compete for points on one board." },
  { mode: Mode.COOP, name: "Co-op", tagline: "Clear one board together." },
  { mode: Mode.RACE, name: "Race", tagline: "Be first to clear the same board." },
  { mode: Mode.FLAGS, name: "Flags", tagline: "Take turns to find the mines." },
];

export function isSolo(settings: Settings): boolean {
  return settings.mode === Mode.COOP && settings.maxPlayers === 1;
}

export function modeName(settings: Settings): string {
  if (settings.occasion === Occasion.DAILY) return "Daily";
  if (settings.occasion === Occasion.RATED_RACE) return "Rated race";
  if (isSolo(settings)) return "Solo";
  return MODES.find(({ mode }) => mode === settings.mode)?.name ?? "Another game";
}

export function matchingPreset(settings: Settings, presets: Preset[]): Preset | undefined {
  const { width, height, mines } = settings;
  return presets.find((it) => it.width === width && it.height === height && it.mines === mines);
}

export function boardName(settings: Settings, presets: Preset[]): string {
  const size = `${settings.width}×${settings.height}, ${count(settings.mines, "mine")}`;
  return matchingPreset(settings, presets)?.name ?? size;
}

/** How a game with these settings is played and won. */
export function rules(settings: Settings): string[] {
  const freeze = `${settings.freezeMs / 1000} s`;
  switch (settings.mode) {
    case Mode.COOP:
      return [
        "You win by opening every cell that has no mine.",
        settings.lives > 1
          ? `You have ${settings.lives} lives, and each mine costs one.`
          : "If you open a mine, you lose.",
      ];
    case Mode.RACE:
      return [
        "Everybody has a copy of the same board. The first to clear it wins.",
        `A mine freezes you for ${freeze}, and each further one for longer.`,
      ];
    case Mode.FLAGS:
      return [
        "Here you want to open the mines. Whoever finds most of them wins.",
        "If you find one, you move again. Once a game, while you are behind, you can drop a bomb.",
      ];
    default:
      return [
        "Everybody opens cells on the same board, and each cell gives points.",
        settings.freezeMs > 0
          ? `A mine costs that stage's points, and freezes you for ${freeze}.`
          : "A mine puts you out.",
        ...(settings.stages > 0
          ? [`Most points after ${count(settings.stages, "stage")} wins.`]
          : []),
      ];
  }
}
