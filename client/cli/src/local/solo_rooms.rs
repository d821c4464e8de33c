//! The solo games that may be unfinished. Each has an empty file, which the window that shows it locks.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use sweepers_game::RoomName;

use crate::profile::private_options;

pub struct SoloRooms(PathBuf);

impl SoloRooms {
    pub fn in_data_folder(data: &Path) -> Self {
        Self(data.join("unfinished"))
    }

    /// The latest first.
    pub fn list(&self) -> Vec<RoomName> {
        let read = |entry: fs::DirEntry| {
            let room = RoomName::new(entry.file_name().to_str()?).ok()?;
            Some((entry.metadata().ok()?.modified().ok()?, room))
        };
        let mut rooms: Vec<_> = fs::read_dir(&self.0)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(read)
            .collect();
        rooms.sort_by_key(|(began, _)| Reverse(*began));
        rooms.into_iter().map(|(_, room)| room).collect()
    }

    /// Lists the room, and returns its lock unless another window has that.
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
