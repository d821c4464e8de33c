//! The config file, under the flags and variables that override it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use serde::{Deserialize, Deserializer};
use sweepers_api::Address;
use sweepers_game::PlayerName;
use sweepers_limits::read_small_file;
use sweepers_tui::{Abilities, Keymap, Look, Preferences, ThemeName};

use crate::cli::Global;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(deserialize_with = "name")]
    name: Option<PlayerName>,
    #[serde(deserialize_with = "server")]
    server: Option<Address>,
    /// Relative to the config file.
    ca: Option<PathBuf>,
    #[serde(deserialize_with = "theme")]
    theme: Option<ThemeName>,
    ascii: Option<bool>,
    bell: Option<bool>,
    drag: Option<bool>,
    animation: Option<bool>,
    keys: Keymap,
}

fn name<'de, D: Deserializer<'de>>(from: D) -> Result<Option<PlayerName>, D::Error> {
    PlayerName::new(&String::deserialize(from)?)
        .map(Some)
        .map_err(serde::de::Error::custom)
}

fn server<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Address>, D::Error> {
    String::deserialize(from)?
        .parse()
        .map(Some)
        .map_err(serde::de::Error::custom)
}

fn theme<'de, D: Deserializer<'de>>(from: D) -> Result<Option<ThemeName>, D::Error> {
    let name = String::deserialize(from)?;
    let why =
        |_| format!("{name:?} is no theme; the themes are dark, light, colour-blind and mono");
    ThemeName::from_str(name.trim(), true)
        .map(Some)
        .map_err(why)
        .map_err(serde::de::Error::custom)
}

pub struct Config {
    pub name: Option<PlayerName>,
    pub server: Option<Address>,
    pub ca: Option<Vec<u8>>,
    pub look: Look,
}

impl Config {
    pub fn load(flags: &Global, default_path: &Path) -> Result<Self> {
        let path = flags.config.as_deref().unwrap_or(default_path);
        let file = match read_small_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && flags.config.is_none() => {
                File::default()
            }
            read => read
                .map_err(anyhow::Error::from)
                .and_then(|bytes| parse(&bytes))
                .context(path.display().to_string())?,
        };
        // Such a file has always opened, so this is no error.
        file.keys.warnings().for_each(|warning| {
            _ = writeln!(io::stderr(), "sweepers: {}: {warning}", path.display())
        });
        let terminal = Abilities::of(|name| std::env::var(name).unwrap_or_default());
        let in_file = Preferences {
            theme: file.theme,
            ascii: file.ascii,
            bell: file.bell,
            drag: file.drag,
            animation: file.animation,
        };
        let ca = flags
            .ca
            .clone()
            .or(file.ca.map(|ca| path.parent().unwrap_or(path).join(ca)));
        let ca = ca.map(|path| {
            read_small_file(&path).with_context(|| format!("cannot read {}", path.display()))
        });
        Ok(Self {
            name: flags.common.name.clone().or(file.name),
            server: flags.server.clone().or(file.server),
            ca: ca.transpose()?,
            look: Look::new(flags.common.preferences.or(in_file), terminal, file.keys),
        })
    }
}

fn parse(bytes: &[u8]) -> Result<File> {
    let text = sweepers_game::decode_text(bytes).context("it is neither UTF-8 nor UTF-16")?;
    toml::from_str(&text).map_err(|error| {
        let before = error
            .span()
            .and_then(|span| text.get(..span.start))
            .unwrap_or_default();
        anyhow!(
            "line {}: {}",
            before.matches('\n').count() + 1,
            error.message().trim().replace('\n', "; ")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_names_its_line() {
        for (text, start) in [
            (
                "name = \"ann\"\ntheme = \"pink\"",
                "line 2: \"pink\" is no theme",
            ),
            ("\n\nnmae = \"ann\"", "line 3: unknown field `nmae`"),
            ("bell = true\nname = \"\"", "line 2: a player's name"),
            ("server = \"box:x\"", "line 1: \"x\" is no port"),
            (
                "[keys]\nflag = \"x\"\nopen = [\"space\", \"hyper-x\"]",
                "line 3: \"hyper-x\" is no key",
            ),
            ("[keys]\n\nfly = \"x\"", "line 3: \"fly\" is no action"),
            (
                "[keys]\nflag = \"x\"\nopen = \"x\"",
                "line 1: x is the key of both",
            ),
            ("bell = true\nname = ", "line 2: "),
        ] {
            let error = parse(text.as_bytes()).err().unwrap().to_string();
            assert!(error.starts_with(start), "{error}");
        }
    }

    #[test]
    fn a_file_from_notepad_reads_the_same() {
        let text = "\u{feff}name = \"Zoë\"\r\nbell = true\r\ntheme = \"DARK\"\r\n";
        for bytes in [
            text.as_bytes().to_vec(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ] {
            let file = parse(&bytes).unwrap();
            assert_eq!(
                (file.name.unwrap().as_str(), file.bell, file.theme),
                ("Zoë", Some(true), Some(ThemeName::Dark))
            );
        }
    }
}
