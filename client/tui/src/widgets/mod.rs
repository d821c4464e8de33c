//! What every screen is built from.

mod frames;
mod menu;
mod note;
mod prompt;
mod table;
mod text;
mod text_field;

pub use frames::{centred, frame, panel};
pub use menu::Menu;
pub use note::Note;
pub use prompt::Prompt;
pub use table::Grid;
pub use text::{highlighted, lines, wrap};
pub use text_field::TextField;
