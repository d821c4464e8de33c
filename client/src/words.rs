//! The game in words, for the screen and for line mode alike.

use sweepers_api::{View, pb, printable};
use sweepers_game::{Mode, Preset, Size, Unranked};
use unicode_truncate::{Alignment, UnicodeTruncateStr};

use crate::situation;

/// An error and its causes, on one printable line.
pub fn error(error: &anyhow::Error) -> String {
    let text = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref::<tonic::Status>() {
        Some(status) => with_remedy(status.message()),
        None => cause.to_string(),
    };
    printable(&error.chain().map(text).collect::<Vec<_>>().join(": "))
}

/// Adds what to do about a connection that failed, where the libraries' words would not tell.
fn with_remedy(message: &str) -> String {
    let (what, cause) = message.split_once(": ").unwrap_or_default();
    let remedy = match cause {
        _ if what.starts_with("lost the connection") && !what.contains("https://") => {
            "if it has TLS, put https:// first"
        }
        _ if !what.starts_with("cannot reach") => return message.to_owned(),
        it if it.contains("refused") => "is a server running there?",
        it if it.contains("CaUsedAsEndEntity") => {
            "its certificate must be made with basicConstraints=CA:FALSE"
        }
        it if it.contains("UnknownIssuer") || it.contains("BadSignature") => {
            "--ca FILE trusts a private certificate"
        }
        it if it.contains("InvalidContentType") => "that port has no TLS, so leave https:// out",
        _ => return message.to_owned(),
    };
    format!("{message} ({remedy})")
}

/// What is wrong with some flags, on one line and without the usage.
pub fn usage_error(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text
        .lines()
        .map(str::trim)
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    printable(
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").trim_start_matches("error: "),
    )
}

/// A message of the server's, as a sentence.
pub fn sentence(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).chain(['.']).collect()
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

pub fn ago(unix_ms: u64) -> String {
    let now = std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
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

/// Cuts or pads `text` to exactly `width` columns.
pub fn fit(text: &str, width: usize) -> String {
    text.unicode_pad(width, Alignment::Left, true).into_owned()
}

pub fn mode(settings: &pb::Settings) -> &'static str {
    if situation::is_solo(settings) {
        "solo"
    } else {
        settings.mode().known().map_or("another game", Mode::name)
    }
}

pub fn tagline(mode: Mode) -> &'static str {
    match mode {
        Mode::Versus => "everyone on one board",
        Mode::Coop => "clear one board together",
        Mode::Race => "the same board, one copy each",
        Mode::Flags => "two take turns to find mines",
        _ => "",
    }
}

pub fn board(settings: &pb::Settings) -> String {
    let &pb::Settings { width, height, mines, .. } = settings;
    let preset = Size::new(width, height).ok().and_then(|size| Preset::matching(size, mines));
    preset.map_or_else(
        || format!("{width}x{height} with {}", count(mines, "mine")),
        |preset| preset.name.to_owned(),
    )
}

/// Such as "versus, expert, no-guess, 3 stages".
pub fn rules(settings: &pb::Settings) -> String {
    let extras = [
        (settings.no_guess, "no-guess".to_owned()),
        (settings.no_flood, "no flood".to_owned()),
        (settings.no_chord, "no chords".to_owned()),
        (settings.lives > 1, format!("{} lives", settings.lives)),
        (settings.stages > 0, count(settings.stages, "stage")),
        (settings.prepared, "prepared".to_owned()),
    ];
    let extras = extras.into_iter().filter_map(|(on, text)| on.then_some(text));
    [mode(settings).to_owned(), board(settings)].into_iter().chain(extras).collect::<Vec<_>>().join(", ")
}

/// Whether the stage counts for the high scores.
pub fn ranking(view: &View) -> &'static str {
    match view.progress().unranked().known() {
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
    let (result, table) = (result(record.score, record.time_ms), printable(&record.table));
    match record.rank {
        0 => format!("Your best yet in {table}: {result}."),
        1 => format!("New record in {table}: {result}!"),
        rank => format!("Your best yet in {table}: {result}, in place {rank}."),
    }
}

/// What the scoreboard says of a player: points, or in a race their progress or their place.
pub fn standing(view: &View, player: &pb::Player) -> String {
    match (view.mode(), player.place) {
        (Some(Mode::Race), 0) => {
            let whole = u64::from(player.opened) + u64::from(player.safe_left);
            format!("{}%", 100 * u64::from(player.opened) / whole.max(1))
        }
        (Some(Mode::Race), place) => ordinal(place),
        _ => situation::points(view, player).to_string(),
    }
}

fn ordinal(place: u32) -> String {
    let ending = match (place % 100, place % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{place}{ending}")
}

/// Where a race or a duel that is under way stands for the viewer.
pub fn contest(view: &View, now: u64) -> Option<String> {
    let left = seconds(view.countdown_ms(now));
    let to_finish = if left > 0 { format!(" The race ends in {left} s.") } else { String::new() };
    let turn = view.player(view.progress().turn_player_id);
    match (view.mode().filter(|_| view.phase().takes_moves())?, view.me()) {
        (Mode::Flags, me) => {
            let (turn, goal) = (turn?, view.settings().mines / 2 + 1);
            let whose = if me == Some(turn) { "Your".to_owned() } else { format!("{}'s", turn.name) };
            let missed =
                if turn.faults > 0 { format!(" Turns missed: {} of 3.", turn.faults) } else { String::new() };
            Some(format!("{whose} turn, {left} s. The first to find {goal} mines wins.{missed}"))
        }
        (Mode::Race, None) => Some(format!("The boards are secret until the race ends.{to_finish}")),
        (Mode::Race, Some(me)) if me.out => {
            Some(format!("This race has begun. You are in the next one.{to_finish}"))
        }
        (Mode::Race, Some(me)) if me.place > 0 => {
            Some(format!("You are {}, in {}.{to_finish}", ordinal(me.place), final_time(me.finish_ms)))
        }
        (Mode::Race, Some(me)) => match seconds(view.wait_ms(me.id, now)) {
            0 => winners(view).map(|winner| format!("{winner}.{to_finish}")),
            frozen => Some(format!("A mine! You are frozen for {frozen} s.{to_finish}")),
        },
        _ => None,
    }
}

/// Such as "ann wins"; `None` until somebody has.
pub fn winners(view: &View) -> Option<String> {
    let names: Vec<_> =
        view.progress().winner_ids.iter().filter_map(|&id| Some(view.player(id)?.name.as_str())).collect();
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
        assert_eq!([0, 59_999, 1_000_000, 3_600_000].map(clock), ["00:00", "00:59", "16:40", "1:00:00"]);
        assert_eq!(final_time(61_005), "01:01.005");
    }

    #[test]
    fn names_are_cut_by_their_width_on_screen() {
        assert_eq!(
            [fit("鳩でもわかる", 5), fit("🙂🙂", 3), fit("ann", 5), fit("ann", 0)],
            ["鳩で ", "🙂 ", "ann  ", ""]
        );
    }
}
