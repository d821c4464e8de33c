//! Reads files with a limit on their size, because a path may name something huge or endless, such
//! as `/dev/zero`.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// The limit for settings, tokens, keys and certificates. A system's whole bundle of root
/// certificates takes about a quarter of it.
const SMALL_FILE_MIB: usize = 1;

/// Reads to the end, or fails once there is more than `max_mib`.
pub fn read_up_to(source: impl Read, max_mib: usize) -> io::Result<Vec<u8>> {
    let max_bytes = max_mib << 20;
    let mut bytes = Vec::new();
    source.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > max_bytes {
        return Err(io::Error::new(
            ErrorKind::FileTooLarge,
            format!("it is over {max_mib} MiB"),
        ));
    }
    Ok(bytes)
}

/// Reads a file of up to 1 MiB.
pub fn read_small_file(path: &Path) -> io::Result<Vec<u8>> {
    read_up_to(File::open(path)?, SMALL_FILE_MIB)
}

/// Reads a UTF-8 file of up to 1 MiB.
pub fn read_small_text(path: &Path) -> io::Result<String> {
    io::read_to_string(&read_small_file(path)?[..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_itself_is_read_and_an_endless_source_is_refused() {
        let exact = read_up_to(io::repeat(7).take(1 << 20), 1).unwrap();
        assert_eq!(exact.len(), 1 << 20);
        let endless = read_up_to(io::repeat(7), 1).unwrap_err();
        assert_eq!(endless.to_string(), "it is over 1 MiB");
    }
}
