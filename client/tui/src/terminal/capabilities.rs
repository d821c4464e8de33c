//! Works out from environment variables what a terminal can show. These are only defaults: a
//! player's own preferences override them.

use crate::theme::ColourDepth;

/// What a terminal can show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capabilities {
    pub colour: bool,
    pub depth: ColourDepth,
    pub unicode: bool,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self::detect(|_| String::new())
    }
}

impl Capabilities {
    /// The environment variables that [`Self::of`] reads, besides `TERM`.
    pub const VARIABLES: [&str; 5] = ["COLORTERM", "LANG", "LC_ALL", "LC_CTYPE", "NO_COLOR"];

    /// Detects the capabilities. `variable` returns an environment variable's value, or an empty
    /// string if it is not set.
    pub fn detect(variable: impl Fn(&str) -> String) -> Self {
        let term = variable("TERM");
        let is_basic = is_basic_terminal(&term);
        Self {
            colour: !is_basic && variable("NO_COLOR").is_empty(),
            depth: colour_depth(&term, &variable("COLORTERM")),
            unicode: !is_basic && locale_allows_unicode(&variable),
        }
    }
}

/// Whether `TERM` names a terminal with neither colour nor Unicode, such as `dumb` or `vt100`.
fn is_basic_terminal(term: &str) -> bool {
    let model = term.strip_prefix("vt");
    term == "dumb" || model.is_some_and(|model| model.starts_with(char::is_numeric))
}

fn colour_depth(term: &str, colorterm: &str) -> ColourDepth {
    if matches!(colorterm, "truecolor" | "24bit") {
        return ColourDepth::TrueColour;
    }
    match term {
        "linux" | "ansi" | "cygwin" | "xterm-color" => ColourDepth::Sixteen,
        _ if term.ends_with("-16color") || term.ends_with("-8color") => ColourDepth::Sixteen,
        // SSH seldom passes COLORTERM on, but these terminals can be recognised by their TERM.
        "alacritty" | "foot" | "wezterm" | "xterm-ghostty" | "xterm-kitty" => {
            ColourDepth::TrueColour
        }
        _ if term.ends_with("-direct") => ColourDepth::TrueColour,
        _ => ColourDepth::Xterm256,
    }
}

fn locale_allows_unicode(variable: impl Fn(&str) -> String) -> bool {
    for name in ["LC_ALL", "LC_CTYPE", "LANG"] {
        let locale = variable(name);
        if !locale.is_empty() {
            return locale.to_lowercase().replace('-', "").contains("utf8");
        }
    }
    // Most containers and Windows set no locale, yet their terminals are modern ones.
    true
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
            let lookup = |name: &str| {
                environment
                    .split(' ')
                    .find_map(|assignment| assignment.strip_prefix(name)?.strip_prefix('='))
            };
            let capabilities =
                Capabilities::detect(|name| lookup(name).unwrap_or_default().to_owned());
            assert_eq!(
                (capabilities.colour, capabilities.unicode),
                colour_and_unicode,
                "{environment}"
            );
        }
    }
}
