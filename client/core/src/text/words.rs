//! The game in words, for the screen and for line mode alike.

use sweepers_api::{View, pb, printable};
use sweepers_game::{Mode, Preset, Setting, Size, Unranked};

/// A message of the server's, as a sentence.
pub fn sentence(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(characters)
        .chain(['.'])
        .collect()
}

/// `mm:ss`, and from an hour on `h:mm:ss`.
pub fn clock(ms: u64) -> String {
    let (hours, minutes, seconds) = (ms / 3_600_000, ms / 60_000 % 60, ms / 1_000 % 60);
    if hours > 0 {
        format!("{hours}:{minutes:02}:{seconds:02}")
    } else {
        format!("{minutes:02}:{seconds:02}")
    }
}

pub fn final_time(ms: u64) -> String {
    format!("{}.{:03}", clock(ms), ms % 1_000)
}

/// Whole seconds still to wait.
pub fn seconds(ms: u64) -> u64 {
    ms.div_ceil(1_000)
}

/// A setting, such as "5 s" or "0.5 s".
pub fn duration(ms: u32) -> String {
    format!("{} s", f64::from(ms) / 1_000.0)
}

pub fn ago(unix_ms: u64) -> String {
    let now = std::time::UNIX_EPOCH
        .elapsed()
        .map_or(0, |since| since.as_secs());
    match now.saturating_sub(unix_ms / 1_000) / 60 {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2_880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1_440),
    }
}

pub fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether these are the rules of the classic game, for one player.
pub fn is_solo(settings: &pb::Settings) -> bool {
    settings.max_players == 1 && settings.mode().known().is_some_and(Mode::is_cooperative)
}

pub fn mode(settings: &pb::Settings) -> &'static str {
    match settings.occasion() {
        pb::Occasion::RatedRace => "rated race",
        pb::Occasion::Daily => "daily",
        _ if is_solo(settings) => "solo",
        _ => settings.mode().known().map_or("another game", Mode::name),
    }
}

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

/// Such as "versus, expert, no-guess, 3 stages".
pub fn rules(settings: &pb::Settings) -> String {
    each_rule(settings).join(", ")
}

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
        (settings.prepared, "prepared".to_owned()),
    ];
    let extras = extras
        .into_iter()
        .filter_map(|(on, text)| on.then_some(text));
    [mode(settings).to_owned(), board(settings)]
        .into_iter()
        .chain(extras)
        .collect()
}

/// Whether the stage counts for the high scores.
pub fn ranking(view: &View) -> &'static str {
    match view.progress().unranked().known() {
        _ if view.settings().occasion() == pb::Occasion::RatedRace => "rated",
        None if view.progress().unranked == 0 => "ranked",
        Some(Unranked::Prepared) => "unranked: prepared",
        Some(Unranked::CustomBoard) => "unranked: custom",
        Some(Unranked::Bot) => "unranked: a bot",
        Some(Unranked::TooEasy) => "unranked: too easy",
        Some(Unranked::Hint) => "unranked: hints",
        Some(Unranked::Paused) => "unranked: paused",
        Some(Unranked::Interrupted) => "unranked: resumed",
        _ => "unranked",
    }
}

/// What follows the name in a line of the log; `None` for a kind that is newer than this client.
pub fn deed(line: &pb::LogLine) -> Option<String> {
    let deed = match line.kind() {
        pb::LogKind::Chat => return Some(format!(": {}", line.text)),
        pb::LogKind::Joined => "joined",
        pb::LogKind::Left => "left",
        pb::LogKind::Removed => "was removed by the host",
        pb::LogKind::Mine => "hit a mine",
        pb::LogKind::Cleared => "cleared the board",
        pb::LogKind::Bombed => "dropped the bomb",
        pb::LogKind::Won => "won",
        _ => return None,
    };
    Some(format!(" {deed}"))
}

pub fn result(score: u64, time_ms: Option<u64>) -> String {
    time_ms.map_or_else(|| count(score, "point"), final_time)
}

pub fn record(record: &pb::Record) -> String {
    let (result, table) = (
        result(record.score, record.time_ms),
        printable(&record.table),
    );
    match record.rank {
        0 => format!("Your best yet in {table}: {result}."),
        1 => format!("New record in {table}: {result}!"),
        rank => format!("Your best yet in {table}: {result}, in place {rank}."),
    }
}

pub fn announcement(announcement: &pb::Announcement) -> String {
    format!("From the server: {}", printable(&announcement.text))
}

/// As it stands now, with a question mark while it is provisional.
pub fn rating(rating: &pb::RaceRating) -> String {
    format!(
        "{}{}",
        rating.before.saturating_add(rating.change.unwrap_or(0)),
        if rating.provisional { "?" } else { "" }
    )
}

/// What a rated race has done to the viewer's rating, once that is known.
pub fn rating_news(view: &View) -> Option<String> {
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
    let sure = if provisional {
        ", and is provisional"
    } else {
        ""
    };
    Some(format!(
        "Your rating goes from {before} to {} ({change:+}){sure}.",
        before.saturating_add(change)
    ))
}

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

/// Such as "ann wins"; `None` until somebody has.
pub fn winners(view: &View) -> Option<String> {
    // A winner may have left since.
    let logged = |id| {
        view.log()
            .iter()
            .rfind(|line| line.player_id == id)
            .map_or("Somebody", |line| &line.name)
    };
    let names: Vec<_> = view
        .progress()
        .winner_ids
        .iter()
        .map(|&id| view.player(id).map_or(logged(id), |it| &it.name))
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
    fn the_clock_keeps_counting() {
        assert_eq!(
            [0, 59_999, 1_000_000, 3_600_000].map(clock),
            ["00:00", "00:59", "16:40", "1:00:00"]
        );
        assert_eq!(final_time(61_005), "01:01.005");
    }
}
