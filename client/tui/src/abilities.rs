//! What the environment says that this terminal can show. A player's own choice comes before it.

use crate::theme::Depth;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Abilities {
    pub colour: bool,
    pub depth: Depth,
    pub unicode: bool,
}

impl Default for Abilities {
    fn default() -> Self {
        Self::of(|_| String::new())
    }
}

impl Abilities {
    /// The variables that are read, beside `TERM`.
    pub const VARIABLES: [&str; 5] = ["COLORTERM", "LANG", "LC_ALL", "LC_CTYPE", "NO_COLOR"];

    /// `variable` reads the environment, and is empty for what is not set.
    pub fn of(variable: impl Fn(&str) -> String) -> Self {
        let term = variable("TERM");
        let is_basic = term == "dumb"
            || term
                .strip_prefix("vt")
                .is_some_and(|it| it.starts_with(char::is_numeric));
        // Where no locale is set, as in most containers and on Windows, the terminal is a modern one.
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
            .map(&variable)
            .into_iter()
            .find(|it| !it.is_empty());
        Self {
            colour: !is_basic && variable("NO_COLOR").is_empty(),
            depth: match (variable("COLORTERM").as_str(), term.as_str()) {
                ("truecolor" | "24bit", _) => Depth::True,
                (_, "linux" | "ansi" | "cygwin" | "xterm-color") => Depth::Sixteen,
                _ if term.ends_with("-16color") || term.ends_with("-8color") => Depth::Sixteen,
                // SSH seldom passes COLORTERM on, but these terminals have a type of their own.
                (_, "alacritty" | "foot" | "wezterm" | "xterm-ghostty" | "xterm-kitty") => {
                    Depth::True
                }
                _ if term.ends_with("-direct") => Depth::True,
                _ => Depth::Xterm,
            },
            unicode: !is_basic
                && locale.is_none_or(|it| it.to_lowercase().replace('-', "").contains("utf8")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_terminal_or_a_plain_locale_gets_only_what_it_can_show() {
        for (environment, colour_and_unicode) in [
            ("", (true, true)),
            ("TERM=vte-256color LANG=de_DE.utf8", (true, true)),
            ("LC_ALL=C LANG=en_GB.UTF-8", (true, false)),
            ("LC_CTYPE=UTF-8 LANG=C NO_COLOR=1", (false, true)),
            ("TERM=vt100", (false, false)),
            ("TERM=dumb", (false, false)),
        ] {
            let set = |name: &str| {
                environment
                    .split(' ')
                    .find_map(|it| it.strip_prefix(name)?.strip_prefix('='))
            };
            let abilities = Abilities::of(|name| set(name).unwrap_or_default().to_owned());
            assert_eq!(
                (abilities.colour, abilities.unicode),
                colour_and_unicode,
                "{environment}"
            );
        }
    }
}
