/** Whether a key is a shortcut of the page, and not meant for a field, a button or the browser. */
export function isForPage(event: KeyboardEvent): boolean {
  const target = event.target instanceof Element ? event.target : document.body;
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const activates = event.key === " " || event.key === "Enter";
  const isTaken = target.closest(
    `input, select, textarea, dialog${activates ? ", button, a" : ""}`,
  );
  return !hasModifier && !isTaken;
}
