//! What the tests share. A test file imports all of it with `use crate::support::*`.

mod assertions;
mod boards;
mod certificate;
mod database;
mod player;
mod servers;
mod waiting;
mod world;

pub use assertions::*;
pub use boards::*;
pub use certificate::*;
pub use database::Database;
pub(crate) use database::on_every_database;
pub use player::*;
pub use servers::*;
pub use waiting::*;
pub use world::*;
