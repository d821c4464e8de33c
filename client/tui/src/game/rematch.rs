//! How the next game comes about, once this one is over.

use sweepers_core::room::situation;
use sweepers_core::text::words;

use super::scene::Scene;
use crate::keys::{Control, Keymap};

/// More people than this are counted, and not named.
const NAMED: usize = 2;

/// A sentence for the viewer; `None` if they have no say.
pub fn prompt(scene: &Scene, keys: &Keymap) -> Option<String> {
    let (view, again) = (&scene.view, keys.key(Control::Again));
    if scene.is_referee() {
        return Some(format!("{again} starts the next game."));
    }
    let me = view.me().filter(|_| !scene.is_replay())?;
    if situation::is_arranged(view) {
        return Some(format!(
            "{again} {}.",
            if situation::is_daily(view) {
                "shows the day's table"
            } else {
                "searches again"
            }
        ));
    }
    let awaited = situation::awaited(view);
    let names = match awaited.len() {
        ..=NAMED => Vec::from_iter(awaited.iter().map(|player| player.name.as_str())).join(" and "),
        more => words::count(more as u64, "player"),
    };
    let overrule = if me.host {
        format!(" {} starts now.", keys.key(Control::Start))
    } else {
        String::new()
    };
    Some(match () {
        () if view.settings().refereed => "The referee starts the next game.".to_owned(),
        () if me.ready => format!("Waiting for {names}.{overrule}"),
        () if !awaited.is_empty() => format!("{again} says that you are ready for more."),
        () if situation::guests(view) > 0 => format!("The others are ready. {again} plays again."),
        () => format!("{again} plays again."),
    })
}
