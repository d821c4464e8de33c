//! The client's own files: where they are, and how they are read and written.

mod memory;
mod private_files;
mod tokens;
mod user_paths;

pub use memory::{load_memory, parse_memory, write_memory};
pub use private_files::{new_secret, private_options, read_or_create_secret, write_private};
pub use tokens::TokenFiles;
pub use user_paths::UserPaths;
