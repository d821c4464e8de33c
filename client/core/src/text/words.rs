//! The game in words, for the screen and for line mode alike.

use std::time::{Duration, UNIX_EPOCH};

use sweepers_api::{View, pb, printable};
pub use sweepers_game::words::{clock, count, percent, sentence, short_time};
use sweepers_game::{Mode, Preset, Setting, Size, Unranked};

const MINUTES_PER_HOUR: u64 = 60;
const MINUTES_PER_DAY: u64 = 24 * MINUTES_PER_HOUR;

/// A time with its milliseconds, such as `01:01.005`.
pub fn final_time(ms: u64) -> String {
    format!("{}.{:03}", clock(ms), ms % 1_000)
}

/// The seconds that a countdown shows, which are rounded up.
pub fn seconds(ms: u64) -> u64 {
    ms.div_ceil(1_000)
}

/// The duration of a setting, such as "5 s" or "0.5 s".
pub fn duration(ms: u32) -> String {
    format!("{} s", f64::from(ms) / 1_000.0)
}

/// How long ago a time was, such as "5 min ago".
pub fn ago(unix_ms: u64) -> String {
    let now = UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
    match now.saturating_sub(unix_ms / 1_000) / 60 {
        0 => "just now".to_owned(),
        minutes if minutes < MINUTES_PER_HOUR => format!("{minutes} min ago"),
        minutes if minutes < 2 * MINUTES_PER_DAY => format!("{} h ago", minutes / MINUTES_PER_HOUR),
        minutes => format!("{} days ago", minutes / MINUTES_PER_DAY),
    }
}

/// A day and a time in UTC, such as "2031-03-09 14:05".
pub fn date(unix_ms: u64) -> String {
    /// The last moment that has a year of four digits.
    const LATEST_MS: u64 = 253_402_300_799_000;
    let time = UNIX_EPOCH + Duration::from_millis(unix_ms.min(LATEST_MS));
    let timestamp = humantime::format_rfc3339_seconds(time).to_string();
    format!("{} {}", &timestamp[..10], &timestamp[11..16])
}

/// Whether these are the rules of a game for one player.
pub fn is_solo(settings: &pb::Settings) -> bool {
    settings.max_players == 1 && settings.mode().known().is_some_and(Mode::is_cooperative)
}

/// The name of the kind of game, such as "solo", "versus" or "rated race".
pub fn mode(settings: &pb::Settings) -> &'static str {
    match settings.occasion() {
        pb::Occasion::RatedRace => "rated race",
        pb::Occasion::Daily => "daily",
        _ if is_solo(settings) => "solo",
        _ => settings.mode().known().map_or("another game", Mode::name),
    }
}

/// The name of the board's preset, or else its size and its number of mines.
pub fn board(settings: &pb::Settings) -> String {
    let &pb::Settings {
        width,
        height,
        mines,
        ..
    } = settings;
    let preset = Size::new(width, height)
        .ok()
        .and_then(|size| Preset::matching(size, mines));
    preset.map_or_else(
        || format!("{width}x{height} with {}", count(mines, "mine")),
        |preset| preset.name.to_owned(),
    )
}

/// The rules on one line, such as "versus, expert, no-guess, 3 stages".
pub fn rules(settings: &pb::Settings) -> String {
    each_rule(settings).join(", ")
}

/// The parts of [`rules`]: the mode, the board, and each option that is switched on.
pub fn each_rule(settings: &pb::Settings) -> Vec<String> {
    let freeze_is_a_choice = settings
        .mode()
        .known()
        .is_some_and(|mode| mode.has(Setting::Scoring));
    let extras = [
        (settings.no_guess, "no-guess".to_owned()),
        (settings.hard, "hard".to_owned()),
        (settings.no_flood, "no flood".to_owned()),
        (settings.no_chord, "no chords".to_owned()),
        (settings.lives > 1, format!("{} lives", settings.lives)),
        (settings.stages > 0, count(settings.stages, "stage")),
        (
            settings.scoring() == pb::Scoring::Even,
            "even scoring".to_owned(),
        ),
        (
            freeze_is_a_choice && settings.freeze_ms > 0,
            format!("{} freeze", duration(settings.freeze_ms)),
        ),
        (settings.starting_area, "starting area".to_owned()),
        (settings.refereed, "refereed".to_owned()),
        (settings.prepared, "fixed board".to_owned()),
    ];
    let extras = extras
        .into_iter()
        .filter_map(|(on, text)| on.then_some(text));
    [mode(settings).to_owned(), board(settings)]
        .into_iter()
        .chain(extras)
        .collect()
}

/// Says whether the stage counts for the high scores, and if not, why.
pub fn ranking(view: &View) -> &'static str {
    match view.progress().unranked().known() {
        _ if view.settings().occasion() == pb::Occasion::RatedRace => "rated",
        None if view.progress().unranked == 0 => "ranked",
        Some(Unranked::Prepared) => "unranked: fixed board",
        Some(Unranked::CustomBoard) => "no high score: custom board",
        Some(Unranked::Bot) => "unranked: with a bot",
        Some(Unranked::TooEasy) => "unranked: too easy",
        Some(Unranked::Hint) => "unranked: hint used",
        Some(Unranked::Paused) => "unranked: was paused",
        Some(Unranked::Interrupted) => "unranked: interrupted",
        Some(Unranked::Contest) | None => "unranked",
    }
}

/// The text that follows the player's name in a line of the room's log, such as " hit a mine".
/// Returns `None` for a kind of line that is newer than this client.
pub fn log_action(line: &pb::LogLine) -> Option<String> {
    let action = match line.kind() {
        pb::LogKind::Chat => return Some(format!(": {}", line.text)),
        pb::LogKind::Joined => "joined",
        pb::LogKind::Left => "left",
        pb::LogKind::Removed => "was removed by the host",
        pb::LogKind::Mine => "hit a mine",
        pb::LogKind::Cleared => "cleared the board",
        pb::LogKind::Bombed => "dropped the bomb",
        pb::LogKind::Won => "won",
        pb::LogKind::Unspecified => return None,
    };
    Some(format!(" {action}"))
}

/// A result in a table of scores: its time if it has one, or else its points.
pub fn result(score: u64, time_ms: Option<u64>) -> String {
    time_ms.map_or_else(|| count(score, "point"), final_time)
}

/// Tells the player of a new personal best or record.
pub fn record(record: &pb::Record) -> String {
    let result = result(record.score, record.time_ms);
    let table = printable(&record.table);
    match record.rank {
        0 => format!("New personal best in {table}: {result}."),
        1 => format!("New record in {table}: {result}!"),
        rank => format!("New personal best in {table}: {result}, in place {rank}."),
    }
}

pub fn announcement(announcement: &pb::Announcement) -> String {
    format!("From the server: {}", printable(&announcement.text))
}

/// A racer's current rating. While it is provisional, it is only "about" that.
pub fn rating(rating: &pb::RaceRating) -> String {
    format!(
        "{}{}",
        if rating.provisional { "about " } else { "" },
        rating.before.saturating_add(rating.change.unwrap_or(0))
    )
}

/// What a rated race has done to the viewer's rating, once that is known.
pub fn rating_change(view: &View) -> Option<String> {
    let pb::RaceRating {
        before,
        change,
        provisional,
    } = view.me()?.rating?;
    let Some(change) = change else {
        return view
            .phase()
            .is_over()
            .then(|| "The race is called off, and no rating changes.".to_owned());
    };
    let suffix = if provisional {
        ". It will settle after about a dozen races"
    } else {
        ""
    };
    Some(format!(
        "Your rating goes from {before} to {} ({change:+}){suffix}.",
        before.saturating_add(change)
    ))
}

/// Such as "1st", "2nd" or "11th".
pub fn ordinal(place: u32) -> String {
    let ending = match (place % 100, place % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{place}{ending}")
}

/// Names the winners, such as "ann wins" or "ann and bob tie". Returns `None` until there is one.
pub fn winners(view: &View) -> Option<String> {
    let name = |id| {
        // A winner may have left the room since. Until there are results, only the log names them.
        let result = view.results().iter().find(|result| result.player_id == id);
        let logged = view.log().iter().rfind(|line| line.player_id == id);
        result
            .map(|result| result.name.as_str())
            .or(view.player(id).map(|player| player.name.as_str()))
            .or(logged.map(|line| line.name.as_str()))
            .unwrap_or("Somebody")
    };
    let names: Vec<_> = view
        .progress()
        .winner_ids
        .iter()
        .copied()
        .map(name)
        .collect();
    match names[..] {
        [] => None,
        [name] => Some(format!("{name} wins")),
        _ => Some(format!("{} tie", names.join(" and "))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_shows_hours_only_when_there_are_any() {
        assert_eq!(
            [0, 59_999, 1_000_000, 3_600_000].map(clock),
            ["00:00", "00:59", "16:40", "1:00:00"]
        );
        assert_eq!(final_time(61_005), "01:01.005");
    }
}
