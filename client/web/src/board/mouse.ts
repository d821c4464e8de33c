/**
 * The mouse, as in the classic game. The left button opens when it is released, the right one flags
 * when it is pressed, and the middle one or both together chord.
 */

const LEFT = 0;
const MIDDLE = 1;
const RIGHT = 2;
/** The bits of the left and the right button in `MouseEvent.buttons`. */
const BOTH_BUTTONS = 0b11;

/** What releasing a button would do. */
export type Held = "click" | "chord";

export interface MouseHandlers {
  flag: () => void;
  /** A button was released. */
  finish: (held: Held) => void;
}

export class MouseButtons {
  held: Held | undefined;

  constructor(private readonly handlers: MouseHandlers) {}

  /** `buttons` has all the buttons that are down now. */
  down(button: number, buttons: number): void {
    if (button === MIDDLE || (buttons & BOTH_BUTTONS) === BOTH_BUTTONS) {
      this.held = "chord";
    } else if (button === LEFT) {
      this.held = "click";
    } else if (button === RIGHT) {
      this.handlers.flag();
    }
  }

  /** Whichever button comes up first finishes a chord, and the other then does nothing. */
  up(): void {
    const { held } = this;
    this.held = undefined;
    if (held) {
      this.handlers.finish(held);
    }
  }

  cancel(): void {
    this.held = undefined;
  }
}
