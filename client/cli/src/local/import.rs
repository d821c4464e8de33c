//! Takes over the files of release 407e9d3, in which each further window had a database and a token of its own.

use std::fs;
use std::ops::RangeInclusive;

use anyhow::Result;
use sweepers_core::text::error_text;
use sweepers_game::RoomName;
use sweepers_server::operations::merge_games;

use super::solo_rooms::SoloRooms;
use super::{DATABASE, TOKEN_KEY};
use crate::profile::Profile;
use crate::tokens::Tokens;

/// Those of `local-N.db`.
const NUMBERS: RangeInclusive<u32> = 2..=8;

/// Returns a warning if a database could not be imported. It is then tried again at the next start.
pub fn earlier_databases(profile: &Profile) -> Option<String> {
    let mut warning = None;
    for stem in NUMBERS.map(|number| format!("local-{number}")) {
        if profile.data.join(format!("{stem}.db")).exists()
            && let Err(error) = import_database(profile, &stem)
        {
            warning = Some(format!(
                "The games in {stem}.db are left out: {}.",
                error_text::error(&error)
            ));
        }
    }
    import_notes(profile, TOKEN_KEY);
    warning
}

/// `stem` is the file's name without its ending, and also what its token is filed under.
fn import_database(profile: &Profile, stem: &str) -> Result<()> {
    let file = |ending: &str| profile.data.join(format!("{stem}{ending}"));
    let tokens = Tokens::of(profile);
    let source_token = tokens.credentials(stem, "")?.token;
    let target_token = tokens.credentials(TOKEN_KEY, "")?.token;
    merge_games(
        &file(".db"),
        &source_token,
        &profile.data.join(DATABASE),
        &target_token,
    )?;
    import_notes(profile, stem);
    fs::rename(file(".db"), file(".db.imported"))?;
    _ = fs::rename(file(".db-wal"), file(".db.imported-wal"));
    _ = fs::remove_file(file(".db-shm"));
    _ = fs::remove_file(file(".db.lock"));
    Ok(())
}

/// Beside each database, one note had its server's address and another the room of its last solo game.
fn import_notes(profile: &Profile, stem: &str) {
    _ = fs::remove_file(profile.data.join(format!("{stem}.address")));
    let note = profile.data.join(format!("{stem}.solo"));
    if let Ok(text) = sweepers_limits::read_small_text(&note)
        && let Ok(room) = RoomName::new(&text)
        && SoloRooms::in_data_folder(&profile.data)
            .claim(&room)
            .is_some()
    {
        _ = fs::remove_file(note);
    }
}
