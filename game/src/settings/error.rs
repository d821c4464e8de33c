//! The reasons for which a board or a set of rules is refused.

/// Why a room cannot be played with the given options. The messages are shown to players.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum SettingsError {
    /// A number is outside its limits.
    #[error("{what} must be from {min} to {max}, not {found}")]
    Range {
        what: &'static str,
        found: u32,
        min: u32,
        max: u32,
    },
    /// A setting was given that only one other mode, `mode`, supports.
    #[error("only a {mode} room can have {what}")]
    OtherMode {
        what: &'static str,
        mode: &'static str,
    },
    /// The options contradict each other, or do not fit the board.
    #[error("{0}")]
    Conflict(&'static str),
    /// A setting was given that several modes support, but not the room's `mode`.
    #[error("a {mode} room cannot have {what}")]
    NotThisMode {
        what: &'static str,
        mode: &'static str,
    },
}

impl SettingsError {
    /// Fails unless `found` is from `min` to `max`. `what` names the number in the message.
    pub(crate) fn check(what: &'static str, found: u32, min: u32, max: u32) -> Result<(), Self> {
        if (min..=max).contains(&found) {
            Ok(())
        } else {
            Err(Self::Range {
                what,
                found,
                min,
                max,
            })
        }
    }

    /// Fails with the message `why` if `conflict` is true.
    pub(crate) fn refuse_if(conflict: bool, why: &'static str) -> Result<(), Self> {
        if conflict {
            Err(Self::Conflict(why))
        } else {
            Ok(())
        }
    }
}
