//! The loop that runs a live screen, for rooms and the world alike. It waits for input, for an
//! event from the server, or for the next frame, and it never waits for anything else.

use anyhow::Result;

use crate::pacing::FramePacer;
use crate::ui::{Input, Ui};

/// A screen that changes both by input and by events from elsewhere.
pub trait LiveScreen {
    type Event;
    /// Why the loop has stopped.
    type Exit;

    /// Waits for the next event. It must be cancel-safe.
    async fn next_event(&mut self) -> Result<Self::Event>;

    fn on_event(&mut self, event: Self::Event, ui: &mut Ui) -> Result<ScreenUpdate<Self::Exit>>;

    /// While this is false, input stays in the device's queue. An event must end that soon.
    fn is_ready_for_input(&self) -> bool {
        true
    }

    fn on_input(&mut self, input: Input, ui: &mut Ui) -> Result<ScreenUpdate<Self::Exit>>;

    /// Draws a frame. Returns in how many milliseconds the screen will change by itself, if it
    /// will.
    fn draw_frame(&mut self, ui: &mut Ui) -> Result<Option<u64>>;
}

/// What an input or an event has done, which decides how soon the next frame is drawn.
pub enum ScreenUpdate<Exit> {
    /// The player should see the change at once.
    Changed,
    /// A move was sent. The frame waits briefly, so that it can show the answer too.
    MoveSent,
    /// Another player has changed the board. A busy machine draws this less often.
    ChangedByOthers,
    /// The change is too small to be worth a frame of its own.
    ChangedSlightly,
    Exit(Exit),
}

/// Runs `screen` until it asks to exit. `draws_remotely` says that other players share the machine.
pub async fn run<S: LiveScreen>(
    screen: &mut S,
    ui: &mut Ui,
    draws_remotely: bool,
) -> Result<S::Exit> {
    let mut pacer = FramePacer::new(draws_remotely);
    // Drawing lays the screen out, and a click needs that layout.
    pacer.frame_drawn(screen.draw_frame(ui)?);
    loop {
        // Input and events go before drawing, unless a flood of them has held the frame back.
        let takes_input = screen.is_ready_for_input() && !pacer.is_overdue();
        let update = tokio::select! {
            biased;
            input = ui.input(), if takes_input => screen.on_input(input?, ui)?,
            event = screen.next_event(), if !pacer.is_overdue() => screen.on_event(event?, ui)?,
            () = pacer.due() => {
                pacer.frame_drawn(screen.draw_frame(ui)?);
                continue;
            }
        };
        match update {
            ScreenUpdate::Changed => pacer.changed(),
            ScreenUpdate::MoveSent => pacer.move_sent(),
            ScreenUpdate::ChangedByOthers => pacer.changed_by_others(),
            ScreenUpdate::ChangedSlightly => pacer.changed_slightly(),
            ScreenUpdate::Exit(exit) => return Ok(exit),
        }
    }
}
