//! How each kind of record is shown as a row of a table.

use sweepers_api::{pb, printable};

use crate::text::columns::Column;
use crate::text::json::Json;
use crate::text::words;

/// A record that can be listed in a table, or printed as JSON.
pub trait Entry: Json {
    const COLUMNS: &[Column];

    /// The text for each of [`Entry::COLUMNS`]. It is safe to print on a terminal.
    fn cells(&self) -> Vec<String>;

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
    const COLUMNS: &[Column] = &[
        Column::left(16),
        Column::right(3).gap(0),
        Column::left(5),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let rules = self.settings.unwrap_or_default();
        vec![
            printable(&self.room),
            self.players.to_string(),
            format!("/{}", rules.max_players),
            words::rules(&rules),
        ]
    }
}

impl Entry for pb::HighScore {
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

    fn people(&self) -> Vec<pb::Member> {
        self.members.clone()
    }

    fn replay_id(&self) -> Option<String> {
        Some(self.replay_id.clone())
    }
}

impl Entry for pb::PersonalBest {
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

    fn people(&self) -> Vec<pb::Member> {
        vec![pb::Member {
            name: self.name.clone(),
            tag: self.tag.clone(),
            player_id: 0,
            full_id: self.full_id.clone(),
        }]
    }
}

impl Entry for pb::ReplaySummary {
    const COLUMNS: &[Column] = &[
        Column::left(11),
        Column::left(20),
        Column::left(10),
        Column::left(0).gap(2),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let rules = self.settings.unwrap_or_default();
        let end = match self.phase() {
            _ if rules.occasion() == pb::Occasion::RatedRace => "called off",
            pb::Phase::Cleared => "cleared",
            pb::Phase::Lost => "lost",
            _ => "left",
        };
        let game = if rules.occasion == 0 {
            format!("{} {}", words::mode(&rules), words::board(&rules))
        } else {
            words::mode(&rules).to_owned()
        };
        let when = words::ago(self.finished_at_ms);
        let time = words::clock(self.elapsed_ms);
        let was_rated = self
            .results
            .first()
            .is_some_and(|winner| winner.rating_change.is_some());
        let (end, people) = match &self.people()[..] {
            [winner, loser] if was_rated => {
                let people = format!("{} beat {}", name_and_tag(winner), name_and_tag(loser));
                ("decided", people)
            }
            people => (end, list_names(people)),
        };
        vec![when, game, end.to_owned(), time, people]
    }

    fn people(&self) -> Vec<pb::Member> {
        // `members` lists those who moved, but a rated race belongs to both racers regardless.
        if self.settings.unwrap_or_default().occasion() != pb::Occasion::RatedRace {
            return self.members.clone();
        }
        let member = |result: &pb::PlayerResult| pb::Member {
            name: result.name.clone(),
            tag: result.tag.clone(),
            player_id: result.player_id,
            full_id: result.full_id.clone(),
        };
        self.results.iter().map(member).collect()
    }

    fn replay_id(&self) -> Option<String> {
        Some(self.id.clone())
    }
}
