/** The cells in view as elements that lie over their pictures, for keyboards and screen readers. */

import type { Slot } from "./camera";
import type { Cell } from "./cells";
import { cellLabel } from "./describe";
import type { BoardState } from "./state";

/** While the board is being moved, its elements are only rebuilt once it has rested this long. */
const REBUILD_DELAY_MS = 120;

export class AccessibleGrid {
  private readonly cells = new Map<Cell, HTMLElement>();
  /** The top left slot that has an element. */
  private first: Slot = { column: 0, row: 0 };
  /** Identifies the slots and the size that the elements were built for. */
  private builtFor = "";
  private builtSize = 1;
  private shownAt = "";
  private timer: number | undefined;

  constructor(
    private readonly element: HTMLElement,
    private readonly board: BoardState,
  ) {}

  /** Makes the next update rebuild the elements at once, as for another board. */
  reset(): void {
    this.builtFor = "";
  }

  close(): void {
    clearTimeout(this.timer);
  }

  update(): void {
    const { camera, cursor, showsCursor, showsCells } = this.board;
    this.element.hidden = !showsCells;
    if (!showsCells) {
      return this.close();
    }
    const position = JSON.stringify([camera.origin, camera.cellSize]);
    const isMoving = position !== this.shownAt;
    this.shownAt = position;
    const needsCursor = showsCursor && !this.cells.has(cursor) && camera.shows(cursor);
    if (this.builtFor === "" || needsCursor) {
      this.build();
    } else if (isMoving) {
      clearTimeout(this.timer);
      this.timer = window.setTimeout(() => this.settle(), REBUILD_DELAY_MS);
      return this.place();
    }
    this.place();
    this.label();
  }

  /** Gives the keyboard's focus to the cell under the cursor. */
  focus(): void {
    this.cells.get(this.board.cursor)?.focus({ preventScroll: true });
  }

  /** The cell that `target` stands for, if it is one of these elements. */
  cellOf(target: EventTarget | null): Cell | undefined {
    const { x, y } = target instanceof HTMLElement ? target.dataset : ({} as DOMStringMap);
    return x === undefined ? undefined : this.board.geometry.cellAt(Number(x), Number(y));
  }

  private settle(): void {
    if (this.layout() !== this.builtFor) {
      this.build();
    }
    this.place();
    this.label();
  }

  /** A text that changes whenever other slots are in view, or their size changes. */
  private layout(): string {
    const { camera } = this.board;
    return JSON.stringify([camera.visible(), camera.cellSize]);
  }

  private build(): void {
    const { camera } = this.board;
    const { first, end } = camera.visible();
    const hadFocus = this.element.contains(document.activeElement);
    const rows: HTMLElement[] = [];
    this.cells.clear();
    for (let row = first.row; row < end.row; row++) {
      const rowElement = document.createElement("div");
      rowElement.setAttribute("role", "row");
      rowElement.setAttribute("aria-rowindex", String(row + 1));
      for (let column = first.column; column < end.column; column++) {
        const cell = camera.cellIn({ column, row });
        const { x, y } = this.board.geometry.xy(cell);
        const cellElement = document.createElement("div");
        cellElement.setAttribute("role", "gridcell");
        cellElement.setAttribute("aria-colindex", String(column + 1));
        cellElement.dataset.x = String(x);
        cellElement.dataset.y = String(y);
        rowElement.append(cellElement);
        this.cells.set(cell, cellElement);
      }
      rows.push(rowElement);
    }
    this.element.replaceChildren(...rows);
    this.element.setAttribute("aria-rowcount", String(camera.rows));
    this.element.setAttribute("aria-colcount", String(camera.columns));
    this.element.style.setProperty("--cell", `${camera.cellSize}px`);
    this.first = first;
    this.builtFor = this.layout();
    this.builtSize = camera.cellSize;
    this.label();
    if (hadFocus) {
      this.focus();
    }
  }

  private place(): void {
    const { camera } = this.board;
    const { x, y } = camera.corner(this.first);
    this.element.style.transform = `translate(${x}px, ${y}px) scale(${camera.cellSize / this.builtSize})`;
  }

  private label(): void {
    const { board } = this;
    // One cell can be reached with Tab. It is the cursor's, unless that has been panned out of view.
    const [firstCell] = this.cells.keys();
    const tabStop = this.cells.has(board.cursor) ? board.cursor : firstCell;
    for (const [cell, element] of this.cells) {
      setAttribute(element, "data-cell", board.tile(cell));
      setAttribute(element, "aria-label", cellLabel(board, cell));
      setAttribute(element, "tabindex", cell === tabStop ? "0" : "-1");
    }
  }
}

/** Sets an attribute only if that changes it, because a screen reader may repeat every change. */
function setAttribute(element: HTMLElement, name: string, value: string): void {
  if (element.getAttribute(name) !== value) {
    element.setAttribute(name, value);
  }
}
