/** Connects the browser's touch, mouse and wheel events to the board. */

import { saved } from "../storage";
import type { Point } from "./camera";
import { type Cell, isOpen } from "./cells";
import { MouseButtons } from "./mouse";
import type { BoardState } from "./state";
import { TouchGestures } from "./touch";

/** How many pixels of a pinch on a touchpad, or of Ctrl and the wheel, zoom by a factor of e. */
const WHEEL_PIXELS_PER_ZOOM = 200;
const PIXELS_PER_WHEEL_LINE = 32;
/** On a board that can be dragged, a click that moves further than this is a drag. */
const MAX_CLICK_MOVEMENT = 8;

/** Listens until `signal` is aborted. `holdRing` is the element that shows a hold's progress. */
export function listenForInput(
  board: BoardState,
  element: HTMLElement,
  holdRing: HTMLElement,
  signal: AbortSignal,
): void {
  const pointOf = (event: MouseEvent): Point => {
    const { left, top } = element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const cancelTouch = listenForTouch(board, element, holdRing, pointOf, signal);
  const cancelMouse = listenForMouse(board, element, pointOf, signal);
  const cancel = (): void => {
    cancelTouch();
    cancelMouse();
    board.setPress(undefined);
  };
  addEventListener("blur", cancel, { signal });
  addEventListener("resize", cancel, { signal });
  document.addEventListener("visibilitychange", cancel, { signal });
  signal.addEventListener("abort", cancel);
  element.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });

  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
    if (event.ctrlKey) {
      board.camera.zoom(Math.exp((-event.deltaY * scale) / WHEEL_PIXELS_PER_ZOOM), pointOf(event));
    } else {
      board.camera.pan(-event.deltaX * scale, -event.deltaY * scale);
    }
    cancel();
  };
  element.addEventListener("wheel", onWheel, { signal, passive: false });
}

function cellAt({ camera }: BoardState, point: Point): Cell | undefined {
  const slot = camera.slotAt(point);
  return slot && camera.cellIn(slot);
}

/** Returns a function that cancels the gesture. */
function listenForTouch(
  board: BoardState,
  element: HTMLElement,
  holdRing: HTMLElement,
  pointOf: (event: MouseEvent) => Point,
  signal: AbortSignal,
): () => void {
  const gestures = new TouchGestures({
    holdMs: () => saved().holdMs,
    press(point) {
      board.showsCursor = false;
      board.setPress(cellAt(board, point));
      if (board.press) {
        board.pointAt(board.press.cell);
      }
      if (board.press && !board.press.isChord && board.showsCells) {
        holdRing.style.translate = `${point.x}px ${point.y}px`;
        holdRing.style.setProperty("--hold", `${saved().holdMs}ms`);
        holdRing.dataset.state = "holding";
      }
    },
    release() {
      if (holdRing.dataset.state === "holding") {
        holdRing.dataset.state = "";
      }
      board.setPress(undefined);
    },
    tap: () => board.finishPress(),
    hold() {
      if (board.press?.isChord || !board.showsCells) {
        board.finishPress();
      } else if (board.press) {
        board.toggleMark(board.press.cell, "F");
        holdRing.dataset.state = "done";
        navigator.vibrate?.(15);
      }
    },
    pan(dx, dy) {
      board.camera.pan(dx, dy);
      board.changed();
    },
    zoom: (factor, centre) => board.camera.zoom(factor, centre),
  });
  const onFinger = (type: string, handle: (event: PointerEvent) => void): void => {
    const listener = (event: Event): void => {
      if (event instanceof PointerEvent && event.pointerType !== "mouse") {
        handle(event);
      }
    };
    element.addEventListener(type, listener, { signal });
  };
  onFinger("pointerdown", (event) => {
    // This keeps the browser from sending mouse events for the same touch.
    event.preventDefault();
    // The cell's element may be replaced during a pan, so the board itself takes the finger.
    element.setPointerCapture(event.pointerId);
    gestures.down(event.pointerId, pointOf(event), event.timeStamp);
  });
  onFinger("pointermove", (event) => gestures.move(event.pointerId, pointOf(event)));
  onFinger("pointerup", (event) => gestures.up(event.pointerId, pointOf(event), event.timeStamp));
  onFinger("pointercancel", () => gestures.cancel());
  // iOS would otherwise zoom on quick taps, and show its magnifier on a hold.
  element.addEventListener("touchstart", (event) => event.preventDefault(), {
    signal,
    passive: false,
  });
  return () => gestures.cancel();
}

/** It uses mouse events, because a second button fires no pointer event of its own. */
function listenForMouse(
  board: BoardState,
  element: HTMLElement,
  pointOf: (event: MouseEvent) => Point,
  signal: AbortSignal,
): () => void {
  let over: Cell | undefined;
  /** Where the left button went down, or during a drag where the pointer last was. */
  let grip: { point: Point; isDragging: boolean } | undefined;
  const buttons = new MouseButtons({
    flag() {
      if (over !== undefined) {
        board.toggleMark(over, "F");
      }
    },
    finish: () => board.finishPress(),
  });
  const showPress = (): void => {
    const isOnNumber = over !== undefined && isOpen(board.tile(over));
    board.setPress(over, buttons.held === "chord" || isOnNumber);
  };
  const track = (event: MouseEvent): boolean => {
    const before = over;
    over = cellAt(board, pointOf(event));
    if (over !== undefined && over !== before) {
      board.pointAt(over);
    }
    return over !== before;
  };

  const onDown = (event: MouseEvent): void => {
    // This stops the selection of text, and scrolling with the middle button.
    event.preventDefault();
    // Keys go to the board again after a click on it, and not to the chat or the last button.
    if (
      document.activeElement instanceof HTMLElement &&
      !element.contains(document.activeElement)
    ) {
      document.activeElement.blur();
    }
    track(event);
    board.showsCursor = false;
    // On a Mac, Ctrl and a click is a right click.
    buttons.down(event.ctrlKey && event.button === 0 ? 2 : event.button, event.buttons);
    if (buttons.held) {
      showPress();
    }
    const mayDrag = board.isDraggable && buttons.held === "click";
    grip = mayDrag ? { point: pointOf(event), isDragging: false } : undefined;
  };
  /** Returns whether the board is being dragged. */
  const drag = (point: Point): boolean => {
    if (!grip) {
      return false;
    }
    const dx = point.x - grip.point.x;
    const dy = point.y - grip.point.y;
    if (grip.isDragging || Math.hypot(dx, dy) > MAX_CLICK_MOVEMENT) {
      grip = { point, isDragging: true };
      buttons.cancel();
      board.camera.pan(dx, dy);
      board.setPress(undefined);
    }
    return grip.isDragging;
  };
  const onUp = (): void => {
    grip = undefined;
    buttons.up();
  };
  const onMove = (event: MouseEvent): void => {
    if (drag(pointOf(event))) {
      return;
    }
    // A press that was refused, or that belonged to the previous board, does not come back.
    const isPressing = board.press !== undefined || over === undefined;
    if (track(event) && buttons.held && isPressing) {
      showPress();
    }
  };
  element.addEventListener("mousedown", onDown, { signal });
  addEventListener("mousemove", onMove, { signal });
  addEventListener("mouseup", onUp, { signal });
  return () => {
    grip = undefined;
    buttons.cancel();
  };
}
