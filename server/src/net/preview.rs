//! The title and the description that chat programs show for a room's link.
//!
//! They run no script, so the server writes these into the page.

use sweepers_api::pb;
use sweepers_game::RoomName;

/// The part of `index.html` between these two comments is replaced.
const START: &str = "<!-- preview -->";
const END: &str = "<!-- /preview -->";

/// What is said about a link. It is made of fixed words, numbers and a room's name, none of which
/// can hold a character that means something in HTML.
pub(super) struct Preview {
    title: String,
    description: String,
}

/// The room that a path such as `/room/friday` leads to.
pub(super) fn linked_room(path: &str) -> Option<RoomName> {
    let (_, name) = path
        .strip_prefix('/')?
        .split_once('/')
        .filter(|(screen, name)| ["room", "watch"].contains(screen) && !name.is_empty())?;
    RoomName::new(name).ok()
}

impl Preview {
    /// The preview for a room that is unlisted or does not exist. It is the same for all of them.
    pub fn of_any_room() -> Self {
        Self {
            title: "Join a game of Sweepers".to_owned(),
            description: "Minesweeper with friends, in your browser. There is nothing to install."
                .to_owned(),
        }
    }

    pub fn of_listed_room(name: &RoomName, settings: &pb::Settings) -> Self {
        let game = match settings.mode() {
            pb::Mode::Unspecified | pb::Mode::Versus => "Compete for points on one board",
            pb::Mode::Coop => "Clear one board together",
            pb::Mode::Race => "Race to clear the same board",
            pb::Mode::Flags => "Take turns to find the mines",
        };
        let mines = sweepers_game::words::count(settings.mines, "mine");
        let (width, height) = (settings.width, settings.height);
        Self {
            title: format!("Join {name} on Sweepers"),
            description: format!("Minesweeper with friends. {game}: {width}×{height}, {mines}."),
        }
    }

    /// Returns `index` with this preview in place of its own.
    pub fn insert_into(&self, index: &str) -> String {
        let (before, rest) = index.split_once(START).unwrap_or((index, ""));
        let (_, after) = rest.split_once(END).unwrap_or_default();
        let Self { title, description } = self;
        format!(
            "{before}<title>{title}</title>\
            <meta property=\"og:title\" content=\"{title}\" />\
            <meta name=\"description\" property=\"og:description\" content=\"{description}\" />{after}"
        )
    }
}
