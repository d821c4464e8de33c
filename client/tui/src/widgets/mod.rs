//! What every screen is built from.

mod backdrop;
mod buttons;
mod chart;
mod frames;
mod invitation;
mod large;
mod menu;
mod note;
mod prompt;
mod table;
mod text;
mod text_field;

pub use backdrop::backdrop;
pub use buttons::{Buttons, click};
pub use chart::chart;
pub use frames::{centred, frame, panel, section, take_top};
pub use invitation::{invitation, narrow_invitation, ways_in};
pub use large::large;
pub use menu::Menu;
pub use note::Note;
pub use prompt::Prompt;
pub use table::Grid;
pub use text::{bar, highlighted, lines, paragraph, wrap};
pub use text_field::TextField;
