//! How each kind of record is shown as a row of a table.

use sweepers_api::{pb, printable};
use sweepers_game::Mode;

use crate::text::columns::Column;
use crate::text::json::Json;
use crate::text::words;

/// The most winners, and the most other players, that a replay's row names.
const MAX_NAMES: usize = 16;

/// A record that can be listed in a table, or printed as JSON.
pub trait Entry: Json {
    const COLUMNS: &[Column];
    /// The heading of each of those columns.
    const HEADINGS: &[&str];

    /// The text for each of [`Entry::COLUMNS`]. It is safe to print on a terminal.
    fn cells(&self) -> Vec<String>;

    /// A number to compare the rows by, as bars.
    fn magnitude(&self) -> Option<f64> {
        None
    }

    /// The players that the row names.
    fn people(&self) -> Vec<pb::Member> {
        Vec::new()
    }

    /// The id of the row's replay. It is `None` if this kind of row never has one, and empty if
    /// only this row has none.
    fn replay_id(&self) -> Option<String> {
        None
    }
}

/// A player's name and tag, such as "ann #1a2b".
fn name_and_tag(member: &pb::Member) -> String {
    if member.tag.is_empty() {
        printable(&member.name)
    } else {
        printable(&format!("{} #{}", member.name, member.tag))
    }
}

fn list_names(members: &[pb::Member]) -> String {
    let names: Vec<_> = members.iter().map(name_and_tag).collect();
    names.join(", ")
}

impl Entry for pb::RoomSummary {
    const HEADINGS: &[&str] = &["Room", "Players", "Rules"];
    const COLUMNS: &[Column] = &[Column::left(16), Column::right(6).gap(3), Column::left(0)];

    fn cells(&self) -> Vec<String> {
        let rules = self.settings.unwrap_or_default();
        vec![
            printable(&self.room),
            format!("{}/{}", self.players, rules.max_players),
            words::rules(&rules),
        ]
    }
}

impl Entry for pb::TableRow {
    const HEADINGS: &[&str] = &["Place", "Player", "Points", "Last game", "Wins", "Games"];
    const COLUMNS: &[Column] = &[
        Column::right(3).gap(2),
        Column::left(16),
        Column::right(6).gap(2),
        Column::right(4).gap(2),
        Column::right(4).gap(2),
        Column::right(4),
    ];

    fn cells(&self) -> Vec<String> {
        vec![
            self.rank.to_string(),
            printable(&self.name),
            self.points.to_string(),
            format!("+{}", self.last_points),
            self.wins.to_string(),
            self.games.to_string(),
        ]
    }

    fn magnitude(&self) -> Option<f64> {
        Some(self.points.into())
    }
}

impl Entry for pb::HighScore {
    const HEADINGS: &[&str] = &["Place", "Result", "When", "Players"];
    const COLUMNS: &[Column] = &[
        Column::right(3).gap(2),
        Column::right(14).gap(2),
        Column::left(12),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let result = words::result(self.score, self.time_ms);
        vec![
            self.rank.to_string(),
            result,
            words::ago(self.set_at_ms),
            list_names(&self.members),
        ]
    }

    fn magnitude(&self) -> Option<f64> {
        Some(self.time_ms.unwrap_or(self.score) as f64)
    }

    fn people(&self) -> Vec<pb::Member> {
        self.members.clone()
    }

    fn replay_id(&self) -> Option<String> {
        Some(self.replay_id.clone())
    }
}

impl Entry for pb::PersonalBest {
    const HEADINGS: &[&str] = &["Table", "Result", "When"];
    const COLUMNS: &[Column] = &[Column::left(28), Column::right(14).gap(2), Column::left(0)];

    fn cells(&self) -> Vec<String> {
        let best = self.score.clone().unwrap_or_default();
        vec![
            printable(&self.table),
            words::result(best.score, best.time_ms),
            words::ago(best.set_at_ms),
        ]
    }

    fn replay_id(&self) -> Option<String> {
        self.score.as_ref()?.replay_id()
    }
}

impl Entry for pb::Profile {
    const HEADINGS: &[&str] = &["Place", "Rating", "Races", "Player"];
    const COLUMNS: &[Column] = &[
        Column::right(3).gap(2),
        Column::right(4).gap(2),
        Column::right(16).gap(2),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let won = format!("won {} of {}", self.rated_wins, self.rated_games);
        vec![
            self.rank.to_string(),
            format!("{:.0}", self.rating),
            won,
            list_names(&self.people()),
        ]
    }

    fn magnitude(&self) -> Option<f64> {
        Some(self.rating)
    }

    fn people(&self) -> Vec<pb::Member> {
        vec![pb::Member {
            name: self.name.clone(),
            tag: self.tag.clone(),
            player_id: 0,
            full_id: self.full_id.clone(),
        }]
    }
}

/// How a stage ended, in a word or two.
fn ending(replay: &pb::ReplaySummary) -> &'static str {
    let mode = replay.settings.unwrap_or_default().mode().known();
    match replay.ending() {
        pb::Ending::Completed if mode.is_some_and(Mode::seeks_mines) => "finished",
        pb::Ending::Completed => "cleared",
        pb::Ending::Mine => "hit a mine",
        pb::Ending::AllOut => "all out",
        pb::Ending::Idle => "nobody moved",
        pb::Ending::Forfeit => "forfeit",
        pb::Ending::Abandoned => "abandoned",
        pb::Ending::CalledOff => "called off",
        pb::Ending::Unspecified => "ended",
    }
}

/// The best player's time or score, and who won or led. A game without one shows its clock and its
/// players.
fn outcome(replay: &pb::ReplaySummary) -> (String, String) {
    let mode = replay.settings.unwrap_or_default().mode();
    let clock = words::final_time(replay.elapsed_ms);
    let has_leader = |best: &&pb::PlayerResult| {
        let leads_on_points = mode == pb::Mode::Versus && best.score > 0;
        mode != pb::Mode::Coop && (best.won || leads_on_points)
    };
    let Some(best) = replay.results.first().filter(has_leader) else {
        return (clock, list_names(&replay.people()));
    };
    let figure = match (best.time_ms, mode) {
        (Some(time_ms), _) => words::final_time(time_ms),
        (None, pb::Mode::Race) => clock,
        (None, pb::Mode::Flags) => words::count(best.score, "mine"),
        (None, _) => words::count(best.score, "point"),
    };
    let (first, others): (Vec<_>, Vec<_>) = replay
        .results
        .iter()
        .partition(|result| result.place == best.place);
    // Tags would leave no room for the verdict on a narrow screen.
    let names = |results: &[&pb::PlayerResult]| {
        let names = results.iter().take(MAX_NAMES).map(|it| printable(&it.name));
        Vec::from_iter(names).join(", ")
    };
    let people = match (best.won, first.len(), others.is_empty()) {
        (true, 1, true) => format!("{} won", names(&first)),
        (true, 1, false) => format!("{} beat {}", names(&first), names(&others)),
        (true, _, _) => format!("{} tied", names(&first)),
        (false, _, true) => names(&first),
        (false, _, false) => format!("{} led {}", names(&first), names(&others)),
    };
    (figure, people)
}

fn member(result: &pb::PlayerResult) -> pb::Member {
    pb::Member {
        name: result.name.clone(),
        tag: result.tag.clone(),
        player_id: result.player_id,
        full_id: result.full_id.clone(),
    }
}

impl Entry for pb::ReplaySummary {
    const HEADINGS: &[&str] = &["When", "Game", "Ending", "Result", "Players"];
    const COLUMNS: &[Column] = &[
        Column::left(11),
        Column::left(20),
        Column::left(12),
        Column::right(10).gap(2),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let rules = self.settings.unwrap_or_default();
        let game = if rules.occasion == 0 {
            format!("{} {}", words::mode(&rules), words::board(&rules))
        } else {
            words::mode(&rules).to_owned()
        };
        let (figure, people) = outcome(self);
        let when = words::ago(self.finished_at_ms);
        vec![when, game, ending(self).to_owned(), figure, people]
    }

    fn people(&self) -> Vec<pb::Member> {
        // `members` lists those who moved, but a rated race belongs to both racers regardless.
        if self.settings.unwrap_or_default().occasion() != pb::Occasion::RatedRace {
            return self.members.clone();
        }
        self.results.iter().map(member).collect()
    }

    fn replay_id(&self) -> Option<String> {
        Some(self.id.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_says_who_won_with_what_and_how_it_ended() {
        let row = |mode: pb::Mode, ending: pb::Ending, winner: pb::PlayerResult| {
            let result = |name: &str, place, rest| pb::PlayerResult {
                name: name.into(),
                place,
                ..rest
            };
            let replay = pb::ReplaySummary {
                settings: Some(pb::Settings {
                    mode: mode.into(),
                    ..Default::default()
                }),
                ending: ending.into(),
                elapsed_ms: 87_700,
                results: vec![
                    result("ann", 1, winner),
                    result("bob", 2, Default::default()),
                ],
                ..Default::default()
            };
            replay.cells()[2..].join("|")
        };
        let result = |won, score, time_ms| pb::PlayerResult {
            won,
            score,
            time_ms,
            ..Default::default()
        };
        assert_eq!(
            row(
                pb::Mode::Race,
                pb::Ending::Completed,
                result(true, 216, Some(27_700))
            ),
            "cleared|00:27.700|ann beat bob"
        );
        assert_eq!(
            row(pb::Mode::Flags, pb::Ending::Forfeit, result(true, 3, None)),
            "forfeit|3 mines|ann beat bob"
        );
        assert_eq!(
            row(pb::Mode::Versus, pb::Ending::Idle, result(false, 12, None)),
            "nobody moved|12 points|ann led bob"
        );
    }
}
