//! Several servers on one PostgreSQL database. `.ci/run` selects the fault test by the name
//! `faults::`.

mod faults;
mod nodes;
