//! Why a board or a set of rules is refused.

/// Why rules cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum SettingsError {
    #[error("{what} must be from {min} to {max}, not {found}")]
    Range {
        what: &'static str,
        found: u32,
        min: u32,
        max: u32,
    },
    #[error("only a {mode} room can have {what}")]
    OtherMode {
        what: &'static str,
        mode: &'static str,
    },
    #[error("{0}")]
    Conflict(&'static str),
    #[error("a {mode} room cannot have {what}")]
    NotThisMode {
        what: &'static str,
        mode: &'static str,
    },
}

impl SettingsError {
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

    pub(crate) fn refuse_if(conflict: bool, why: &'static str) -> Result<(), Self> {
        if conflict {
            Err(Self::Conflict(why))
        } else {
            Ok(())
        }
    }
}
