//! How well and how fast a bot plays, as a player writes it.

use std::fmt;
use std::str::FromStr;

use sweepers_game::Level;

/// In hundredths of a 3BV a second.
const PACES: std::ops::RangeInclusive<u32> = 10..=1_000;

/// The 3BV that a bot clears in a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace(u32);

impl Pace {
    /// To a tenth, and within what a bot can do.
    pub fn nearest(per_second: f64) -> Self {
        Self((((per_second * 10.0).round() * 10.0) as u32).clamp(*PACES.start(), *PACES.end()))
    }

    fn per_second(self) -> f64 {
        f64::from(self.0) / 100.0
    }
}

impl FromStr for Pace {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let hundredths = text
            .trim()
            .replace(',', ".")
            .parse()
            .map(|pace: f64| (pace * 100.0).round() as u32);
        let pace = hundredths.ok().filter(|pace| PACES.contains(pace));
        pace.map(Self)
            .ok_or_else(|| "a pace is in 3BV/s, from 0.1 to 10".to_owned())
    }
}

pub fn level(text: &str) -> Result<Level, String> {
    let level = Level::ALL
        .iter()
        .copied()
        .find(|level| level.name().eq_ignore_ascii_case(text.trim()));
    level.ok_or_else(|| "the levels are easy, medium and hard".to_owned())
}

/// A level, at its own pace or at another. It is written `hard`, `hard@1.5` or `1.5`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Skill {
    pub level: Level,
    pace: Option<Pace>,
}

impl Skill {
    /// What a menu offers, from the slowest, each with a word on it.
    pub const LADDER: [(Self, &str); 9] = [
        (Self::of(Level::Easy), "a beginner"),
        (Self::paced(Level::Medium, 45), "a casual player"),
        (Self::of(Level::Medium), "a regular"),
        (Self::paced(Level::Medium, 100), "a keen player"),
        (Self::paced(Level::Hard, 150), "a strong player"),
        (Self::of(Level::Hard), "an expert"),
        (Self::paced(Level::Hard, 300), "a master"),
        (Self::paced(Level::Hard, 400), "a world-class player"),
        (Self::paced(Level::Hard, 550), "a champion"),
    ];

    pub const fn of(level: Level) -> Self {
        Self { level, pace: None }
    }

    const fn paced(level: Level, hundredths: u32) -> Self {
        Self {
            level,
            pace: Some(Pace(hundredths)),
        }
    }

    /// Without a level, it takes the one whose own pace is nearest.
    pub fn new(level: Option<Level>, pace: Option<Pace>) -> Self {
        let distance =
            |level: Level| pace.map(|pace| (level.pace() / pace.per_second()).ln().abs());
        let by_distance = Level::ALL
            .iter()
            .filter_map(|&level| Some((level, distance(level)?)));
        let nearest = by_distance
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(level, _)| level);
        Self {
            level: level.or(nearest).unwrap_or(Level::Medium),
            pace,
        }
    }

    /// In 3BV a second.
    pub fn pace(self) -> f64 {
        self.pace.map_or(self.level.pace(), Pace::per_second)
    }

    /// What its level's delays are multiplied by.
    pub fn slowness(self) -> f64 {
        self.level.pace() / self.pace()
    }

    /// Such as "an expert, 2.1 3BV/s".
    pub fn describe(self) -> String {
        let who = Self::LADDER
            .iter()
            .find(|(skill, _)| *skill == self)
            .map_or("a bot", |(_, who)| who);
        format!("{who}, {} 3BV/s", self.pace())
    }
}

impl FromStr for Skill {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('@') {
            Some((name, pace)) => Ok(Self::new(Some(level(name)?), Some(pace.parse()?))),
            None if text.contains(char::is_numeric) => Ok(Self::new(None, Some(text.parse()?))),
            None => level(text)
                .map(Self::of)
                .map_err(|why| why + "; or give a pace in 3BV/s"),
        }
    }
}

impl fmt::Display for Skill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.level.name())?;
        self.pace
            .map_or(Ok(()), |pace| write!(f, "@{}", pace.per_second()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skill_is_read_as_it_is_written_and_a_pace_alone_picks_its_level() {
        for (skill, _) in Skill::LADDER {
            assert_eq!(skill.to_string().parse(), Ok(skill));
        }
        assert!(Skill::LADDER.is_sorted_by(|a, b| a.0.pace() < b.0.pace()));
        let read = |text: &str| text.parse::<Skill>().map(|skill| skill.to_string());
        assert_eq!(
            [" 0,2", "1", "6"].map(read),
            ["easy@0.2", "medium@1", "hard@6"].map(|it| Ok(it.into()))
        );
        for text in ["0", "-1", "11", "1e9", "hard@NaN", "hard@", "fast", ""] {
            assert!(read(text).is_err(), "{text}");
        }
    }
}
