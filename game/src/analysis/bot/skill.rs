//! A bot's skill: its level, which is how well it reasons, and its pace, which is how fast it
//! plays.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Level;

/// The paces that a bot can have, in hundredths of 3BV/s.
const PACE_RANGE: std::ops::RangeInclusive<u32> = 10..=1_000;

/// Why a text or a number is not a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum SkillError {
    #[error("a pace is in 3BV/s, from 0.1 to 10")]
    Pace,
    #[error("the levels are easy, medium and hard")]
    Level,
    #[error("the levels are easy, medium and hard; or give a pace in 3BV/s")]
    LevelOrPace,
}

/// A speed in hundredths of 3BV/s. A board's 3BV is the least number of clicks that clears it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace(u32);

impl Pace {
    /// Checks a speed in 3BV/s.
    pub fn new(per_second: f64) -> Result<Self, SkillError> {
        let hundredths = (per_second * 100.0).round() as u32;
        if PACE_RANGE.contains(&hundredths) {
            Ok(Self(hundredths))
        } else {
            Err(SkillError::Pace)
        }
    }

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
    type Err = SkillError;

    fn from_str(text: &str) -> Result<Self, SkillError> {
        let number = text.trim().replace(',', ".").parse();
        Self::new(number.map_err(|_| SkillError::Pace)?)
    }
}

impl FromStr for Level {
    type Err = SkillError;

    /// Parses a level's name, ignoring case.
    fn from_str(text: &str) -> Result<Self, SkillError> {
        let mut levels = Self::ALL.iter().copied();
        levels
            .find(|level| level.name().eq_ignore_ascii_case(text.trim()))
            .ok_or(SkillError::Level)
    }
}

/// A level and a pace. It is written `hard`, `hard@1.5` or `1.5`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    /// How well it reasons.
    pub level: Level,
    /// `None` means the level's own pace.
    pace: Option<Pace>,
}

impl Skill {
    /// A level at its own pace.
    pub const fn of(level: Level) -> Self {
        Self { level, pace: None }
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

    /// The pace, unless it is the level's own.
    pub fn chosen_pace(self) -> Option<f64> {
        self.pace.map(Pace::per_second)
    }

    /// A description for menus, such as "an expert, 2.1 3BV/s".
    pub fn describe(self) -> String {
        let label = match (self.pace, self.level) {
            (None, Level::Easy) => "a beginner",
            (None, Level::Medium) => "a regular",
            (None, Level::Hard) => "an expert",
            (Some(_), _) => "a bot",
        };
        format!("{label}, {} 3BV/s", self.pace())
    }

    /// The name of the bot with this `number` among those of its skill: `hard`, then `hard-2`, and
    /// so on.
    pub fn bot_name(self, number: usize) -> String {
        if number == 1 {
            self.to_string()
        } else {
            format!("{self}-{number}")
        }
    }

    /// The skill of a bot that [`Skill::bot_name`] has named.
    pub(crate) fn from_bot_name(name: &str) -> Option<Self> {
        name.split('-').next()?.parse().ok()
    }
}

impl FromStr for Skill {
    type Err = SkillError;

    fn from_str(text: &str) -> Result<Self, SkillError> {
        match text.split_once('@') {
            Some((level, pace)) => Ok(Self::new(Some(level.parse()?), Some(pace.parse()?))),
            None if text.contains(char::is_numeric) => Ok(Self::new(None, Some(text.parse()?))),
            None => match text.parse() {
                Ok(level) => Ok(Self::of(level)),
                Err(_) => Err(SkillError::LevelOrPace),
            },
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
        for name in ["easy", "medium@0.45", "hard@3"] {
            let skill: Skill = name.parse().unwrap();
            assert_eq!(skill.to_string(), name);
            assert_eq!(Skill::from_bot_name(&skill.bot_name(2)), Some(skill));
        }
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
