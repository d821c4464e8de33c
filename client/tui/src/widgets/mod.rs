//! The building blocks that screens share: boxes, menus, tables, text fields and text layout.

mod backdrop;
mod buttons;
mod chart;
mod data_table;
mod frames;
mod help_page;
mod invitation;
mod large;
mod menu;
mod page;
mod popup;
mod prompt;
mod qr;
mod scrolling;
mod table;
mod table_screen;
mod tabs;
mod text;
mod text_field;

pub use backdrop::backdrop;
pub use buttons::{Buttons, click};
pub use chart::Chart;
pub use data_table::{DataRow, DataTable, TableAction};
pub use frames::{PANEL_MARGIN, centred, frame, last_row, panel, section, take_top};
pub use help_page::HelpPage;
pub use invitation::{invitation, join_commands, narrow_invitation, with_qr_code};
pub use large::large_text;
pub use menu::Menu;
pub use page::Page;
pub use popup::TextPopup;
pub use prompt::Prompt;
pub use table::TextTable;
pub use table_screen::{TableChoice, TableScreen};
pub use tabs::Tabs;
pub use text::{bar, fact, highlighted, lines, paragraph, wrap, wrap_styled};
pub use text_field::TextField;
