/** Random values. They use only what a page without HTTPS has. */

export function randomHex(bytes: number): string {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}

const ADJECTIVES =
  "Bold Brave Calm Clever Eager Gentle Jolly Keen Lucky Merry Nimble Quick Sly Sunny";
const ANIMALS = "Badger Crane Ferret Fox Gecko Hare Heron Lynx Marten Mole Otter Owl Puffin Wren";

/** A name to offer to a newcomer, such as "Lucky Otter". */
export function randomName(): string {
  const pick = (list: string): string | undefined => {
    const words = list.split(" ");
    return words[Math.floor(Math.random() * words.length)];
  };
  return [pick(ADJECTIVES), pick(ANIMALS)].join(" ");
}
