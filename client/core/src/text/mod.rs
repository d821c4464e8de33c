//! The game as text and JSON. The screens and line mode share this wording.

pub mod columns;
pub mod error_text;
pub mod json;
pub mod odds;
pub mod words;
