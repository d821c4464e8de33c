//! Converts between the enums of `sweepers_game` and their protobuf counterparts.

use sweepers_game::{
    Ending, Level as BotLevel, Mark, Mode, Outcome, Pattern, Phase, Scoring, Unranked, Verdict,
};

use crate::pb;

/// Converts both ways between a game enum and the protobuf enum with the same name and variants.
/// The protobuf one also has `Unspecified`.
macro_rules! same_variants {
    ($name:ident: $($variant:ident),*) => {
        impl From<$name> for pb::$name {
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => Self::$variant,)*
                }
            }
        }

        impl pb::$name {
            /// Converts to the enum of `sweepers_game`, or returns `None` for `Unspecified`.
            pub fn known(self) -> Option<$name> {
                match self {
                    $(Self::$variant => Some($name::$variant),)*
                    Self::Unspecified => None,
                }
            }
        }
    };
}

same_variants!(Mode: Versus, Coop, Race, Flags);
same_variants!(Scoring: Rising, Even);
same_variants!(Mark: Flag, Question, None);
same_variants!(Outcome: Unchanged, Opened, Cleared, Mine, Found);
same_variants!(Phase: Waiting, Countdown, Ready, Playing, Paused, Cleared, Lost);
same_variants!(Unranked: Prepared, CustomBoard, Contest, Bot, TooEasy, Hint, Paused, Interrupted);
same_variants!(Ending: Completed, Mine, AllOut, Idle, Forfeit, Abandoned, CalledOff);
same_variants!(BotLevel: Easy, Medium, Hard);
same_variants!(Verdict: First, Certain, Forced, Needless, Blunder);
same_variants!(
    Pattern: FullNumber, SatisfiedNumber, OneOne, OneTwo, OneTwoOne, OneTwoTwoOne, ReducedOneOne,
    ReducedOneTwo, ReducedOneTwoOne, ReducedOneTwoTwoOne, Chain, MineCount
);
