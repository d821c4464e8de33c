//! The command-line flags that describe a board and a room's rules, and their conversion to a
//! [`RoomPlan`].
//!
//! The doc comments on the flags are the text of `--help`.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;
use sweepers_game::{Mode, Options, Preset, Scoring, Setting, Settings, Size, Source};

use crate::platform::Platform;
use crate::platform::files;
use crate::room::plan::{self, RoomPlan};

/// A board as the player names it: a preset, or `WIDTHxHEIGHT`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoardShape {
    size: Size,
    /// The preset's mine count. It is zero for a plain size, which selects the default.
    mines: u32,
}

impl FromStr for BoardShape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        if let Some(&Preset { size, mines, .. }) =
            Preset::ALL.iter().find(|preset| preset.name == text)
        {
            return Ok(Self { size, mines });
        }
        let sides = text
            .split_once(['x', '×'])
            .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
        let Some((width, height)) = sides else {
            let names: Vec<_> = Preset::ALL.iter().map(|preset| preset.name).collect();
            let names = names.join(", ");
            return Err(format!("give a size such as 20x12, or one of {names}"));
        };
        Ok(Self {
            size: Size::new(width, height).map_err(|error| error.to_string())?,
            mines: 0,
        })
    }
}

/// Parses a mode's name, ignoring case and hyphens.
fn parse_mode(text: &str) -> Result<Mode, String> {
    let normalize = |name: &str| name.to_lowercase().replace('-', "");
    for &mode in Mode::ALL.iter() {
        if normalize(mode.name()) == normalize(text) {
            return Ok(mode);
        }
    }
    let names: Vec<_> = Mode::ALL.iter().map(|mode| mode.name()).collect();
    Err(format!("the modes are {}", names.join(", ")))
}

fn parse_scoring(text: &str) -> Result<Scoring, String> {
    match text.trim().to_lowercase().as_str() {
        "even" => Ok(Scoring::Even),
        "rising" => Ok(Scoring::Rising),
        _ => Err("scoring is even or rising".to_owned()),
    }
}

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "The board")]
pub struct BoardArgs {
    /// A standard board: beginner, classic, intermediate, expert or arena.
    #[arg(long, value_name = "NAME", conflicts_with_all = ["size", "width", "height"])]
    pub preset: Option<BoardShape>,
    /// The board's size. Each side is from 1 to 512.
    #[arg(long, value_name = "WIDTHxHEIGHT", conflicts_with_all = ["width", "height"])]
    size: Option<BoardShape>,
    /// The number of columns.
    #[arg(long, requires = "height", value_name = "N", value_parser = positive())]
    width: Option<u32>,
    /// The number of rows.
    #[arg(long, requires = "width", value_name = "N", value_parser = positive())]
    height: Option<u32>,
    /// The number of mines. Default: that of the standard board, or 15% of the cells.
    #[arg(long, value_name = "N", value_parser = positive())]
    mines: Option<u32>,
    /// Solo and co-op: how many mines it takes to lose. Default: 1.
    #[arg(long, value_name = "N", value_parser = positive())]
    lives: Option<u32>,
    /// Deals boards that logic alone can clear. This is the default in versus.
    #[arg(long)]
    no_guess: bool,
    /// Like --no-guess, and at least one move needs three or more numbers to work out.
    #[arg(long, conflicts_with = "guess")]
    hard: bool,
    /// Deals plain random boards, which may need a guess.
    #[arg(long, conflicts_with = "no_guess")]
    guess: bool,
    /// Plays this board: plain text, MBF, RAWVF, an AVF, RMV or EVF video, or - for standard input.
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    board: Option<PathBuf>,
    /// Empty areas do not open by themselves.
    #[arg(long)]
    no_flood: bool,
    /// Turns off chords, in which a click on a number opens the cells around it.
    #[arg(long)]
    no_chord: bool,
    /// Solo and co-op: starts with one area already open.
    #[arg(long)]
    starting_area: bool,
    /// The same seed gives the same boards. Such games do not count for the high scores.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

/// Parses a number of at least 1. Zero is rejected because the API reads it as "use the default".
fn positive() -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=i64::from(u32::MAX))
}

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "The room")]
pub struct RoomArgs {
    /// The kind of game: versus, co-op, race or flags. Default: versus.
    #[arg(long, value_parser = parse_mode)]
    mode: Option<Mode>,
    /// Versus: plays a match of this many boards, called stages. Default: no end.
    #[arg(long, value_name = "N")]
    stages: Option<u32>,
    /// Versus: the pause between stages. Default: 5000.
    #[arg(long, value_name = "MS")]
    intermission_ms: Option<u32>,
    /// Versus: how long a player who hit a mine must wait to rejoin. Default: 0.
    #[arg(long, value_name = "MS")]
    rejoin_ms: Option<u32>,
    /// Versus: short for --scoring rising --freeze-ms 0.
    #[arg(long)]
    classic: bool,
    /// Versus: even (1 point for each cell) or rising (late cells give more). Default: even in a match.
    #[arg(long, value_parser = parse_scoring)]
    scoring: Option<Scoring>,
    /// How long a player's first mine freezes them. In versus, 0 puts them out instead. Default: 5000 in a race or a match.
    #[arg(long, value_name = "MS")]
    freeze_ms: Option<u32>,
    /// Versus and race: ends a stage when nobody has opened a cell for this long. 0 means never. Default: 30000 in a match.
    #[arg(long, value_name = "MS")]
    idle_ms: Option<u32>,
    /// The countdown before a game. Default: 3000.
    #[arg(long, value_name = "MS")]
    countdown_ms: Option<u32>,
    /// Race: how long the others may play on after somebody has won. Default: 60000.
    #[arg(long, value_name = "MS", value_parser = positive())]
    finish_ms: Option<u32>,
    /// Flags: the time for one move. Default: 30000.
    #[arg(long, value_name = "MS", value_parser = positive())]
    turn_ms: Option<u32>,
    /// How many players fit in. Default: 64, or in Flags 2. In Flags, any others wait to play the winner.
    #[arg(long, value_name = "N", value_parser = positive())]
    max_players: Option<u32>,
    /// Leaves the room out of the server's list.
    #[arg(long)]
    unlisted: bool,
    /// Waits for the host to start the first game.
    #[arg(long)]
    wait: bool,
    /// Makes you the referee: you do not play, and only you can start games. Enter with `join`.
    #[arg(long)]
    refereed: bool,
    /// Lets in only the players with these tags. A tag is the code after a player's name.
    #[arg(long, value_name = "TAG,...", value_delimiter = ',')]
    invite: Vec<String>,
    #[command(flatten)]
    layout: BoardArgs,
}

impl BoardArgs {
    /// Whether the board is read from standard input.
    pub fn is_piped(&self) -> bool {
        self.board
            .as_ref()
            .is_some_and(|path| files::is_standard_input(path))
    }

    /// The plan for a solo game. Unless these flags give a size, it is that of the default board.
    pub fn plan_solo(mut self, platform: &dyn Platform) -> Result<RoomPlan> {
        if self.preset.or(self.size).is_none() && self.width.is_none() && self.board.is_none() {
            let Options {
                width,
                height,
                mines,
                ..
            } = plan::solo_defaults();
            let size = Size::new(width, height)?;
            self.preset = Some(BoardShape { size, mines });
        }
        self.plan(Options::solo(), platform)
    }

    /// Combines these board flags with the other rules in `room`. It reads the `--board` file, if
    /// there is one.
    fn plan(&self, room: Options, platform: &dyn Platform) -> Result<RoomPlan> {
        let source = match &self.board {
            Some(path) => Source::Layout(files::read_board(platform, path)?),
            None => self.seed.map_or(Source::Random, Source::Seed),
        };
        self.plan_with_source(room, source)
    }

    fn plan_with_source(&self, room: Options, source: Source) -> Result<RoomPlan> {
        let shape = self.preset.or(self.size);
        let width = self.width.or(shape.map(|shape| shape.size.width()));
        let height = self.height.or(shape.map(|shape| shape.size.height()));
        let mines = self.mines.or(shape.map(|shape| shape.mines));
        // In `Options`, zero selects the default.
        let mut options = Options {
            width: width.unwrap_or(0),
            height: height.unwrap_or(0),
            mines: mines.unwrap_or(0),
            lives: self.lives.unwrap_or(0),
            no_guess: self.no_guess || self.hard,
            hard: self.hard,
            no_flood: self.no_flood,
            no_chord: self.no_chord,
            starting_area: self.starting_area,
            ..room
        };
        let settings = Settings::new(options, &source)?;
        anyhow::ensure!(
            !(self.guess && settings.no_guess),
            "a {} always has no-guess boards",
            options.mode.name()
        );
        let mode_prefers_no_guess = Options::suggested(options.mode).no_guess;
        if mode_prefers_no_guess && !self.guess {
            // The preference applies only if the rules allow no-guess on this board.
            let with_no_guess = Options {
                no_guess: true,
                ..options
            };
            options.no_guess = Settings::new(with_no_guess, &source).is_ok();
        }
        Ok(RoomPlan {
            options,
            source,
            invited: Vec::new(),
        })
    }
}

impl RoomArgs {
    pub fn plan(&self, platform: &dyn Platform) -> Result<RoomPlan> {
        let invited = self
            .invite
            .iter()
            .map(|tag| tag.trim().trim_start_matches('#').to_owned())
            .collect();
        Ok(RoomPlan {
            invited,
            ..self.layout.plan(self.options()?, platform)?
        })
    }

    /// Converts the flags to new rules for an existing room. It rejects those that can only be set
    /// when a room is created.
    pub fn change(&self) -> Result<Options> {
        let is_prepared = self.layout.seed.is_some() || self.layout.board.is_some();
        anyhow::ensure!(!is_prepared, "--seed and --board only work for a new room");
        anyhow::ensure!(
            !self.refereed && self.invite.is_empty(),
            "--refereed and --invite only work for a new room"
        );
        let plan = self
            .layout
            .plan_with_source(self.options()?, Source::Random)?;
        Ok(plan.options)
    }

    /// The rules that do not concern the board.
    fn options(&self) -> Result<Options> {
        let mode = self.mode.unwrap_or_default();
        let stages = self.stages.unwrap_or(0);
        let is_versus = mode.has(Setting::Scoring);
        anyhow::ensure!(is_versus || !self.classic, "--classic is for versus");
        anyhow::ensure!(
            is_versus || self.freeze_ms != Some(0),
            "only in versus can the freeze be 0"
        );
        let defaults = Options {
            mode,
            ..Options::default()
        };
        let defaults = defaults.with_fair_rules(stages > 0 && !self.classic);
        let defaults = defaults.with_stages(stages);
        Ok(Options {
            scoring: self.scoring.unwrap_or(defaults.scoring),
            idle_ms: self.idle_ms.unwrap_or(defaults.idle_ms),
            countdown_ms: self.countdown_ms,
            refereed: self.refereed,
            intermission_ms: self.intermission_ms,
            rejoin_ms: self.rejoin_ms.unwrap_or(0),
            max_players: self.max_players.unwrap_or(0),
            freeze_ms: self.freeze_ms.unwrap_or(defaults.freeze_ms),
            finish_ms: self.finish_ms.unwrap_or(0),
            turn_ms: self.turn_ms.unwrap_or(0),
            unlisted: self.unlisted,
            wait_for_host: self.wait,
            ..defaults
        })
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        rules: RoomArgs,
    }

    #[test]
    fn a_match_has_even_scoring_and_a_freeze_unless_flags_override_them() {
        for (flags, expected) in [
            ("--stages 3", (Scoring::Even, 5_000, 30_000)),
            ("--stages 3 --classic", (Scoring::Rising, 0, 30_000)),
            (
                "--stages 3 --freeze-ms 0 --idle-ms 0",
                (Scoring::Even, 0, 0),
            ),
            ("--scoring Even", (Scoring::Even, 0, 0)),
            ("--mode versus", (Scoring::Rising, 0, 0)),
        ] {
            let options = Flags::parse_from(format!("set {flags}").split(' '))
                .rules
                .change()
                .unwrap();
            assert_eq!(
                (options.scoring, options.freeze_ms, options.idle_ms),
                expected,
                "{flags}"
            );
        }
    }
}
