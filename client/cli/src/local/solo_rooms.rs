//! The list of solo games that may be unfinished.
//!
//! Each game has an empty file that is named after its room. The window that shows the game locks
//! the file, so that no other window resumes the game or gives it up.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use sweepers_game::RoomName;

use crate::storage::private_options;

/// The folder of those files.
pub struct SoloRooms(PathBuf);

impl SoloRooms {
    pub fn in_data_folder(data_dir: &Path) -> Self {
        Self(data_dir.join("unfinished"))
    }

    /// Returns the rooms, the newest first.
    pub fn list(&self) -> Vec<RoomName> {
        let read = |entry: fs::DirEntry| {
            let room = RoomName::new(entry.file_name().to_str()?).ok()?;
            Some((entry.metadata().ok()?.modified().ok()?, room))
        };
        let Ok(entries) = fs::read_dir(&self.0) else {
            return Vec::new();
        };
        let mut rooms: Vec<_> = entries.flatten().filter_map(read).collect();
        rooms.sort_by_key(|(created, _)| Reverse(*created));
        rooms.into_iter().map(|(_, room)| room).collect()
    }

    /// Adds the room to the list, and returns its locked file. Returns `None` if another window
    /// holds the lock, or the file cannot be created.
    pub fn claim(&self, room: &RoomName) -> Option<File> {
        fs::create_dir_all(&self.0).ok()?;
        let file = private_options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(self.0.join(room.as_str()))
            .ok()?;
        file.try_lock().ok()?;
        Some(file)
    }

    pub fn forget(&self, room: &RoomName) {
        _ = fs::remove_file(self.0.join(room.as_str()));
    }
}
