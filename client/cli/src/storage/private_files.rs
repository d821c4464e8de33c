//! Files that only their owner can read, and that never exist half written.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use sweepers_limits::read_small_text;
use tempfile::NamedTempFile;

/// Writes a file that only its owner can read, and atomically replaces any old one.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_temporary(path, bytes)?.persist(path)?;
    Ok(())
}

/// Reads a secret, after creating the file with `generate` if it is missing. If two processes race
/// to create it, both read the secret of the winner.
pub fn read_or_create_secret(
    path: &Path,
    generate: impl FnOnce() -> io::Result<String>,
) -> io::Result<String> {
    if !path.exists() {
        _ = write_temporary(path, generate()?.as_bytes())?.persist_noclobber(path);
    }
    read_small_text(path)
}

/// Options with which a newly created file can be read only by its owner.
pub fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Returns 64 random hexadecimal digits.
pub fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

/// Writes and syncs a private temporary file in the folder of `path`, ready to be renamed to it.
fn write_temporary(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}
