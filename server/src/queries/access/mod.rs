//! Who may play: the operator's sanctions, and the guests of a hosted game.

pub(super) mod guests;
pub(super) mod reports;
pub(super) mod sanctions;
