//! What a gateway remembers of its visitors: one small file each.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use sweepers_gateway::Memories;
use sweepers_play::platform::Memory;

use crate::profile::{parse_memory, write_memory};

/// Keys cost nothing to make, so only this many of the latest visitors are sure to be remembered.
const REMEMBERED: usize = 100_000;

pub struct VisitorFiles {
    folder: PathBuf,
    most: usize,
    new_files: AtomicUsize,
}

impl VisitorFiles {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder, most: REMEMBERED, new_files: AtomicUsize::new(0) }
    }

    /// Release 407e9d3 kept names here, also those of players whom the server has erased since. This
    /// takes them out, once.
    pub fn remove_names(&self) {
        let done = self.folder.with_extension("without-names");
        if done.exists() {
            return;
        }
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if let Some(mut memory) = read_file(&entry.path())
                && memory.name.take().is_some()
            {
                write_memory(&entry.path(), &memory);
            }
        }
        _ = fs::write(done, "");
    }

    fn forget_the_oldest(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            entries.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path()))).collect();
        files.sort_unstable();
        files.iter().rev().skip(self.most).for_each(|(_, path)| _ = fs::remove_file(path));
    }
}

fn read_file(path: &Path) -> Option<Memory> {
    parse_memory(&fs::read(path).ok()?).ok()
}

impl Memories for VisitorFiles {
    fn read(&self, key: &str) -> Option<Memory> {
        let path = self.folder.join(key);
        _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        read_file(&path)
    }

    fn write(&self, key: &str, memory: &Memory) {
        let path = self.folder.join(key);
        if !path.exists() && self.new_files.fetch_add(1, Ordering::Relaxed).is_multiple_of(self.most / 10) {
            self.forget_the_oldest();
        }
        write_memory(&path, memory);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_new_keys_is_bounded_and_a_regular_stays() {
        let folder = tempfile::tempdir().unwrap();
        let (files, mut memory) =
            (VisitorFiles { most: 20, ..VisitorFiles::in_folder(folder.path().into()) }, Memory::default());
        memory.has_played_bots = true;
        files.write("regular", &memory);
        for key in 0..60 {
            assert!(files.read("regular").as_ref() == Some(&memory));
            files.write(&key.to_string(), &Memory::default());
        }
        assert!(fs::read_dir(folder.path()).unwrap().count() <= 22);
    }

    #[test]
    fn a_file_of_the_last_release_loses_its_name_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let files = VisitorFiles::in_folder(folder.path().join("visitors"));
        let mut memory = parse_memory(include_bytes!("../play/tests/fixtures/memory.json")).unwrap();
        files.write("ann", &memory);
        files.remove_names();
        assert!(memory.name.take().is_some());
        assert!(files.read("ann") == Some(memory));
    }
}
