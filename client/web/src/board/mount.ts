/** Brings a board to life in its elements: it sizes, paints and listens until it is removed. */

import { isForPage } from "../ui/keys";
import { onThemeChange } from "../ui/theme";
import { isOpen } from "./cells";
import { surroundings } from "./describe";
import { AccessibleGrid } from "./grid";
import { listenForInput } from "./input";
import { playKey } from "./keyboard";
import { Painter, type Scenery } from "./painter";
import type { BoardState } from "./state";

export interface BoardElements {
  root: HTMLElement;
  context: CanvasRenderingContext2D;
  grid: HTMLElement;
  holdRing: HTMLElement;
  /** A live region, which a screen reader speaks. */
  speech: HTMLElement;
}

export class MountedBoard {
  private readonly painter: Painter;
  private readonly grid: AccessibleGrid;
  private readonly removal = new AbortController();
  private frame: number | undefined;
  /** The sizes of the board and of the view that the camera was fitted to. */
  private fittedTo = "";
  private spoken: BoardState["speech"];
  private wantsFocus = false;

  constructor(
    private readonly board: BoardState,
    private readonly elements: BoardElements,
    scenery: Scenery,
  ) {
    const { signal } = this.removal;
    this.painter = new Painter(elements.context, board, scenery);
    this.grid = new AccessibleGrid(elements.grid, board);

    const observer = new ResizeObserver(() => this.draw());
    observer.observe(elements.root);
    const stops = [
      () => observer.disconnect(),
      () => this.grid.close(),
      board.subscribe(() => this.requestFrame()),
    ];
    signal.addEventListener("abort", () => stops.forEach((stop) => stop()));
    onThemeChange(() => {
      this.painter.sprites.clear();
      this.requestFrame();
    }, signal);
    listenForInput(board, elements.root, elements.holdRing, signal);
    // Capturing lets the board take a key before its screen does.
    addEventListener("keydown", (event) => this.onKey(event), { signal, capture: true });
    elements.grid.addEventListener("focusin", (event) => this.onFocus(event), { signal });
    elements.grid.addEventListener("click", (event) => this.onClick(event), { signal });
    this.draw();
  }

  remove(): void {
    this.removal.abort();
    cancelAnimationFrame(this.frame ?? 0);
  }

  private requestFrame(): void {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      this.draw();
    });
  }

  private draw(): void {
    const { board, elements } = this;
    if (this.removal.signal.aborted) {
      return;
    }
    this.fit();
    if (this.painter.paint(performance.now())) {
      this.requestFrame();
    }
    this.grid.update();
    if (board.speech !== this.spoken) {
      this.spoken = board.speech;
      elements.speech.textContent = board.speech?.text ?? "";
    }
    if (this.wantsFocus || (board.showsCursor && this.hasFocus)) {
      this.wantsFocus = false;
      this.grid.focus();
    }
  }

  private get hasFocus(): boolean {
    return this.elements.grid.contains(document.activeElement);
  }

  private fit(): void {
    const { width, height } = this.board.geometry;
    const { clientWidth, clientHeight } = this.elements.root;
    const sizes = [width, height, clientWidth, clientHeight].join();
    if (sizes !== this.fittedTo) {
      this.fittedTo = sizes;
      this.board.resize(clientWidth, clientHeight);
      this.grid.reset();
    }
  }

  private onKey(event: KeyboardEvent): void {
    const { board } = this;
    if (!isForPage(event) || !(board.isPlayable || this.hasFocus)) {
      return;
    }
    if (event.key === ".") {
      board.speech = { text: surroundings(board) };
    } else if (playKey(board, event)) {
      board.showsCursor = true;
      this.wantsFocus = true;
    } else {
      return;
    }
    event.preventDefault();
    board.changed();
  }

  /** The focus has come by Tab, or from a screen reader. */
  private onFocus(event: FocusEvent): void {
    const cell = this.grid.cellOf(event.target);
    if (cell !== undefined) {
      this.board.showsCursor = true;
      this.board.pointAt(cell);
      this.requestFrame();
    }
  }

  /** A screen reader activates a cell with a click that no button or finger has made. */
  private onClick(event: MouseEvent): void {
    const cell = this.grid.cellOf(event.target);
    if (cell !== undefined && event.detail === 0) {
      this.board.useTool(cell, isOpen(this.board.tile(cell)), this.board.tool);
    }
  }
}
