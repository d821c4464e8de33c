//! A bot's skill: its level, which is how well it reasons, and its pace, which is how fast it
//! plays.

use std::fmt;
use std::str::FromStr;

use sweepers_game::Level;

/// The paces that a bot can have, in hundredths of 3BV/s.
const PACE_RANGE: std::ops::RangeInclusive<u32> = 10..=1_000;

/// A speed in hundredths of 3BV/s. A board's 3BV is the least number of clicks that clears it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace(u32);

impl Pace {
    /// Rounds a speed in 3BV/s to a tenth, and clamps it to what a bot can do.
    pub fn nearest(per_second: f64) -> Self {
        let tenths = (per_second * 10.0).round();
        let hundredths = (tenths * 10.0) as u32;
        Self(hundredths.clamp(*PACE_RANGE.start(), *PACE_RANGE.end()))
    }

    /// The level whose own pace is closest to this one, by their ratio.
    fn nearest_level(self) -> Option<Level> {
        let distance = |level: &Level| (level.pace() / self.per_second()).ln().abs();
        Level::ALL
            .iter()
            .copied()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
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
        match hundredths {
            Ok(hundredths) if PACE_RANGE.contains(&hundredths) => Ok(Self(hundredths)),
            _ => Err("a pace is in 3BV/s, from 0.1 to 10".to_owned()),
        }
    }
}

/// Parses a level's name, ignoring case.
pub fn level(text: &str) -> Result<Level, String> {
    let level = Level::ALL
        .iter()
        .copied()
        .find(|level| level.name().eq_ignore_ascii_case(text.trim()));
    level.ok_or_else(|| "the levels are easy, medium and hard".to_owned())
}

/// A level and a pace. It is written `hard`, `hard@1.5` or `1.5`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Skill {
    pub level: Level,
    /// `None` means the level's own pace.
    pace: Option<Pace>,
}

impl Skill {
    /// The skills that menus offer, slowest first, each with the kind of player that it resembles.
    pub const LADDER: [(Self, &str); 9] = [
        (Self::of(Level::Easy), "a beginner"),
        (Self::with_pace(Level::Medium, 45), "a casual player"),
        (Self::of(Level::Medium), "a regular"),
        (Self::with_pace(Level::Medium, 100), "a keen player"),
        (Self::with_pace(Level::Hard, 150), "a strong player"),
        (Self::of(Level::Hard), "an expert"),
        (Self::with_pace(Level::Hard, 300), "a master"),
        (Self::with_pace(Level::Hard, 400), "a world-class player"),
        (Self::with_pace(Level::Hard, 550), "a champion"),
    ];

    /// A level at its own pace.
    pub const fn of(level: Level) -> Self {
        Self { level, pace: None }
    }

    const fn with_pace(level: Level, hundredths: u32) -> Self {
        Self {
            level,
            pace: Some(Pace(hundredths)),
        }
    }

    /// If only a pace is given, the level is the one whose own pace is nearest. If neither is
    /// given, it is medium.
    pub fn new(level: Option<Level>, pace: Option<Pace>) -> Self {
        let level = level.or_else(|| pace?.nearest_level());
        Self {
            level: level.unwrap_or(Level::Medium),
            pace,
        }
    }

    /// The speed in 3BV/s.
    pub fn pace(self) -> f64 {
        self.pace.map_or(self.level.pace(), Pace::per_second)
    }

    /// The factor by which the level's delays are multiplied to reach this pace.
    pub fn delay_factor(self) -> f64 {
        self.level.pace() / self.pace()
    }

    /// A description for menus, such as "an expert, 2.1 3BV/s".
    pub fn describe(self) -> String {
        let label = Self::LADDER
            .iter()
            .find(|(skill, _)| *skill == self)
            .map_or("a bot", |(_, label)| label);
        format!("{label}, {} 3BV/s", self.pace())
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
        if let Some(pace) = self.pace {
            write!(f, "@{}", pace.per_second())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skill_parses_from_its_display_form_and_a_pace_alone_picks_the_level() {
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
