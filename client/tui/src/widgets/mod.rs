//! The building blocks that screens share: boxes, menus, tables, text fields and text layout.

mod backdrop;
mod buttons;
mod chart;
mod frames;
mod invitation;
mod large;
mod menu;
mod popup;
mod prompt;
mod table;
mod text;
mod text_field;

pub use backdrop::backdrop;
pub use buttons::{Buttons, click};
pub use chart::chart;
pub use frames::{PANEL_MARGIN, centred, frame, last_row, panel, section, take_top};
pub use invitation::{invitation, join_commands, narrow_invitation};
pub use large::large_text;
pub use menu::Menu;
pub use popup::TextPopup;
pub use prompt::Prompt;
pub use table::TextTable;
pub use text::{bar, highlighted, lines, paragraph, wrap, wrap_styled};
pub use text_field::TextField;
