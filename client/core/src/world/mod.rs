//! A player's side of the world.

mod bot;
mod chart;
mod company;
mod expedition;
mod news;
mod spade;
mod work;

pub(crate) use bot::dig_on;
pub use chart::{Chart, percent_open};
pub use company::Company;
pub use expedition::Expedition;
pub use news::{News, RULES};
pub use work::Prospector;
