//! Imports the local games of the first release. There, each additional window had a database and a
//! token of its own, which are merged into `local.db` here.

use std::fs;
use std::ops::RangeInclusive;

use anyhow::Result;
use sweepers_core::text::error_text;
use sweepers_game::RoomName;
use sweepers_server::operations::merge_games;

use super::solo_rooms::SoloRooms;
use super::{DATABASE_FILE, TOKEN_KEY};
use crate::storage::{TokenFiles, UserPaths};

/// The values of N in `local-N.db`.
const DATABASE_NUMBERS: RangeInclusive<u32> = 2..=8;

/// Returns a warning if a database could not be imported. That one is tried again at the next
/// start.
pub fn import_legacy_databases(paths: &UserPaths) -> Option<String> {
    let mut warning = None;
    for stem in DATABASE_NUMBERS.map(|number| format!("local-{number}")) {
        if paths.data_dir.join(format!("{stem}.db")).exists()
            && let Err(error) = import_database(paths, &stem)
        {
            warning = Some(format!(
                "The games in {stem}.db are left out: {}.",
                error_text::error(&error)
            ));
        }
    }
    import_side_files(paths, TOKEN_KEY);
    warning
}

/// `stem` is the file's name without its extension, and also the key under which its token is
/// stored.
fn import_database(paths: &UserPaths, stem: &str) -> Result<()> {
    let file = |suffix: &str| paths.data_dir.join(format!("{stem}{suffix}"));
    let tokens = TokenFiles::of(paths);
    let source_token = tokens.credentials(stem, "")?.token;
    let target_token = tokens.credentials(TOKEN_KEY, "")?.token;
    merge_games(
        &file(".db"),
        &source_token,
        &paths.data_dir.join(DATABASE_FILE),
        &target_token,
    )?;
    import_side_files(paths, stem);
    fs::rename(file(".db"), file(".db.imported"))?;
    _ = fs::rename(file(".db-wal"), file(".db.imported-wal"));
    _ = fs::remove_file(file(".db-shm"));
    _ = fs::remove_file(file(".db.lock"));
    Ok(())
}

/// Handles the two files beside an old database. `.address` held its server's address, and is
/// deleted. `.solo` names its last solo game, which is added to the unfinished ones.
fn import_side_files(paths: &UserPaths, stem: &str) {
    _ = fs::remove_file(paths.data_dir.join(format!("{stem}.address")));
    let solo_file = paths.data_dir.join(format!("{stem}.solo"));
    if let Ok(text) = sweepers_limits::read_small_text(&solo_file)
        && let Ok(room) = RoomName::new(&text)
        && SoloRooms::in_data_folder(&paths.data_dir)
            .claim(&room)
            .is_some()
    {
        _ = fs::remove_file(solo_file);
    }
}
