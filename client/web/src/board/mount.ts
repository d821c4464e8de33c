/** Brings a board to life in its elements: it sizes, paints and listens until it is removed. */

import { hasWon } from "../room/status";
import { type Cell, isOpen, type RoomView } from "../room/view";
import { onThemeChange } from "../ui/theme";
import { moveResult, surroundings } from "./describe";
import { AccessibleGrid } from "./grid";
import { listenForInput } from "./input";
import { playKey } from "./keyboard";
import { Painter } from "./painter";
import { playerColour } from "./sprites";
import type { BoardState } from "./state";
import { isForPage } from "../ui/keys";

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
  private hadWon: boolean;
  private hadOpenCells = false;
  private wantsFocus = false;

  constructor(
    private readonly board: BoardState,
    private readonly elements: BoardElements,
  ) {
    const { signal } = this.removal;
    const { session } = board;
    this.painter = new Painter(elements.context, board);
    this.grid = new AccessibleGrid(elements.grid, board);
    this.hadWon = session.view !== undefined && hasWon(session.view);

    const observer = new ResizeObserver(() => this.draw());
    observer.observe(elements.root);
    const stops = [
      () => observer.disconnect(),
      () => this.grid.close(),
      board.subscribe(() => this.requestFrame()),
      session.subscribe((event) => {
        if (event.kind === "stage") {
          this.painter.effects.clear();
          this.hadOpenCells = false;
        } else if (event.kind === "uncovered" && session.view) {
          this.onUncovered(session.view, event.cells);
        }
      }),
    ];
    signal.addEventListener("abort", () => stops.forEach((stop) => stop()));
    onThemeChange(() => {
      this.painter.sprites.clear();
      this.requestFrame();
    }, signal);
    listenForInput(board, elements.root, elements.holdRing, signal);
    addEventListener("keydown", (event) => this.onKey(event), { signal });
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
    const { view } = this.board.session;
    if (!view || this.removal.signal.aborted) {
      return;
    }
    this.fit(view);
    if (hasWon(view) && !this.hadWon) {
      this.painter.effects.victory(view, this.board.cursor);
    }
    this.hadWon = hasWon(view);
    if (this.painter.paint(view, performance.now())) {
      this.requestFrame();
    }
    this.grid.update(view);
    if (
      this.wantsFocus ||
      (this.board.showsCursor && this.elements.grid.contains(document.activeElement))
    ) {
      this.wantsFocus = false;
      this.grid.focus();
    }
  }

  private fit(view: RoomView): void {
    const { camera } = this.board;
    const { clientWidth, clientHeight } = this.elements.root;
    const sizes = [view.width, view.height, clientWidth, clientHeight].join();
    if (sizes !== this.fittedTo) {
      this.fittedTo = sizes;
      camera.fit(view, clientWidth, clientHeight);
      camera.reveal(camera.slotOf(this.board.cursor));
      this.grid.reset();
    }
    // On a large board, the area that is open at the start may be out of view.
    if (!this.hadOpenCells && view.takesMoves) {
      this.hadOpenCells = true;
      const start = view.tiles.findIndex(isOpen);
      if (start !== -1) {
        this.board.goTo(start);
      }
    }
  }

  private onUncovered(view: RoomView, cells: Cell[]): void {
    const { effects } = this.painter;
    const [first] = cells;
    if (first === undefined) {
      return;
    }
    const mine = cells.find((cell) => view.tile(cell) === "X");
    const start = cells.includes(this.board.cursor) ? this.board.cursor : first;
    if (mine === undefined) {
      effects.flood(view, cells, start, playerColour(view.openedBy[start] || 1));
    } else {
      effects.burst(view, mine);
    }
    const own = cells.filter((cell) => view.openedBy[cell] === view.you);
    if (own.length > 0) {
      this.elements.speech.textContent = moveResult(view, own);
    }
  }

  private onKey(event: KeyboardEvent): void {
    if (!isForPage(event)) {
      return;
    }
    if (event.key === ".") {
      this.elements.speech.textContent = surroundings(this.board);
    } else if (playKey(this.board, event)) {
      event.preventDefault();
      this.board.showsCursor = true;
      this.wantsFocus = true;
      this.board.changed();
    }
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
