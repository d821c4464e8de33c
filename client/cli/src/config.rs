//! Reads the config file, and combines it with the flags and variables that override it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use serde::{Deserialize, Deserializer};
use sweepers_api::Address;
use sweepers_game::PlayerName;
use sweepers_limits::read_small_file;
use sweepers_tui::{Capabilities, CellSize, Keymap, LookAndFeel, Preferences, ThemeName};

use crate::args::GlobalArgs;

/// The contents of `config.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    #[serde(deserialize_with = "parse_name")]
    name: Option<PlayerName>,
    #[serde(deserialize_with = "parse_server")]
    server: Option<Address>,
    /// A file of certificates. A relative path starts at the folder of the config file.
    ca: Option<PathBuf>,
    #[serde(deserialize_with = "parse_choice")]
    theme: Option<ThemeName>,
    ascii: Option<bool>,
    bell: Option<bool>,
    drag: Option<bool>,
    animation: Option<bool>,
    #[serde(deserialize_with = "parse_choice")]
    cell_size: Option<CellSize>,
    confirm_restart: Option<bool>,
    keys: Keymap,
}

fn parse_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<PlayerName>, D::Error> {
    PlayerName::new(&String::deserialize(deserializer)?)
        .map(Some)
        .map_err(serde::de::Error::custom)
}

fn parse_server<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Address>, D::Error> {
    String::deserialize(deserializer)?
        .parse()
        .map(Some)
        .map_err(serde::de::Error::custom)
}

/// Parses one of the names that the flag of the same setting takes.
fn parse_choice<'de, D: Deserializer<'de>, T: ValueEnum>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let name = String::deserialize(deserializer)?;
    T::from_str(name.trim(), true).map(Some).map_err(|_| {
        let choices = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<_> = choices.map(|it| it.get_name().to_owned()).collect();
        serde::de::Error::custom(format!("{name:?} is not one of {}", names.join(", ")))
    })
}

/// The settings in force. A flag or its variable takes precedence over the file.
pub struct ClientConfig {
    pub name: Option<PlayerName>,
    pub server: Option<Address>,
    /// PEM certificates to trust in place of the system's.
    pub ca: Option<Vec<u8>>,
    pub look: LookAndFeel,
}

impl ClientConfig {
    /// The file at `default_path` may be missing, but one that `--config` names must exist.
    pub fn load(flags: &GlobalArgs, default_path: &Path) -> Result<Self> {
        let path = flags.config.as_deref().unwrap_or(default_path);
        let file = match read_small_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && flags.config.is_none() => {
                ConfigFile::default()
            }
            read => read
                .map_err(anyhow::Error::from)
                .and_then(|bytes| parse(&bytes))
                .context(path.display().to_string())?,
        };
        // A binding that no terminal can send is only a warning, so that a file which has one still
        // loads.
        for warning in file.keys.warnings() {
            _ = writeln!(io::stderr(), "sweepers: {}: {warning}", path.display());
        }
        let capabilities = Capabilities::detect(|name| std::env::var(name).unwrap_or_default());
        let in_file = Preferences {
            theme: file.theme,
            ascii: file.ascii,
            bell: file.bell,
            drag: file.drag,
            animation: file.animation,
            cell_size: file.cell_size,
            confirm_restart: file.confirm_restart,
        };
        let config_folder = path.parent().unwrap_or(path);
        let ca_path = flags
            .ca
            .clone()
            .or(file.ca.map(|ca| config_folder.join(ca)));
        Ok(Self {
            name: flags.common.name.clone().or(file.name),
            server: flags.server.clone().or(file.server),
            ca: ca_path.as_deref().map(read_certificates).transpose()?,
            look: LookAndFeel::new(
                flags.common.preferences.or(in_file),
                capabilities,
                file.keys,
            ),
        })
    }
}

fn read_certificates(path: &Path) -> Result<Vec<u8>> {
    read_small_file(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Parses a config file. An error is one line, which starts with the number of the line at fault.
fn parse(bytes: &[u8]) -> Result<ConfigFile> {
    let text = sweepers_game::decode_text(bytes).context("it is neither UTF-8 nor UTF-16")?;
    toml::from_str(&text).map_err(|error| {
        let before = error
            .span()
            .and_then(|span| text.get(..span.start))
            .unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        let message = error.message().trim().replace('\n', "; ");
        anyhow!("line {line}: {message}")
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
                "line 2: \"pink\" is not one of dark, light",
            ),
            ("\n\nnmae = \"ann\"", "line 3: unknown field `nmae`"),
            ("bell = true\nname = \"\"", "line 2: a player's name"),
            ("server = \"box:x\"", "line 1: \"x\" is no port"),
            (
                "[keys]\nflag = \"x\"\nopen = [\"space\", \"hyper-x\"]",
                "line 3: \"hyper-x\" is not a key",
            ),
            ("[keys]\n\nfly = \"x\"", "line 3: \"fly\" is not an action"),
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
