//! Builds the statuses with which the server refuses a call.
//!
//! Each has a gRPC code, a reason such as `ROOM_FULL` for programs, and a message for people.
//! `docs/api.md` lists the reasons.

use std::fmt::Display;
use std::time::Duration;

use sweepers_api::refusal;
use sweepers_game::world::WorldCell;
use sweepers_game::{Day, Refusal, RoomName};
use tonic::{Code, Status};

/// The status for a command that the game's rules refused. The match has no wildcard, so that a new
/// [`Refusal`] does not compile until it has a code and a reason.
pub(crate) fn from_refusal(refused: &Refusal) -> Status {
    let (code, reason) = match refused {
        Refusal::OffBoard { .. } => (Code::InvalidArgument, "OFF_BOARD"),
        Refusal::Settings(_) => (Code::InvalidArgument, "BAD_SETTINGS"),
        Refusal::NoSuchPlayer(_) => (Code::InvalidArgument, "NO_SUCH_PLAYER"),
        Refusal::NotSeated => (Code::PermissionDenied, "NOT_SEATED"),
        Refusal::NotHost(_) => (Code::PermissionDenied, "NOT_HOST"),
        Refusal::Locked | Refusal::NotInvited => (Code::PermissionDenied, "ROOM_LOCKED"),
        Refusal::Referee => (Code::PermissionDenied, "REFEREE"),
        Refusal::Removed => (Code::PermissionDenied, "REMOVED"),
        Refusal::Muted => (Code::PermissionDenied, "MUTED"),
        Refusal::NoSuchLine => (Code::NotFound, "NO_SUCH_LINE"),
        Refusal::NameTaken(_) => (Code::AlreadyExists, "NAME_TAKEN"),
        Refusal::Full(_) => (Code::ResourceExhausted, "ROOM_FULL"),
        Refusal::WrongStage { .. } => (Code::Aborted, "WRONG_STAGE"),
        Refusal::Out(_) => (Code::FailedPrecondition, "OUT"),
        Refusal::TooSoon(_) => (Code::FailedPrecondition, "TOO_SOON"),
        Refusal::NotYourTurn => (Code::FailedPrecondition, "NOT_YOUR_TURN"),
        Refusal::NoBomb(_) => (Code::FailedPrecondition, "NO_BOMB"),
        Refusal::WrongPhase(_) => (Code::FailedPrecondition, "WRONG_PHASE"),
        Refusal::NotInThisMode(_) => (Code::FailedPrecondition, "WRONG_MODE"),
    };
    let wait = match *refused {
        Refusal::TooSoon(ms) => Some(Duration::from_millis(ms)),
        _ => None,
    };
    refusal(code, reason, refused.to_string(), wait)
}

/// A field of the request is malformed or out of range.
pub(crate) fn invalid(why: impl Display) -> Status {
    refusal(Code::InvalidArgument, "BAD_REQUEST", why.to_string(), None)
}

/// An enum field holds a number that this server does not know.
pub(crate) fn unknown_value(field: &str, error: prost::UnknownEnumValue) -> Status {
    invalid(format_args!(
        "{} is not a {field} that this server knows",
        error.0
    ))
}

pub(crate) fn unauthenticated(why: &str) -> Status {
    refusal(Code::Unauthenticated, "BAD_TOKEN", why, None)
}

pub(crate) fn denied(reason: &str, why: &str) -> Status {
    refusal(Code::PermissionDenied, reason, why, None)
}

pub(crate) fn no_room(name: &RoomName) -> Status {
    refusal(
        Code::NotFound,
        "NO_SUCH_ROOM",
        format!("there is no room called \"{name}\""),
        None,
    )
}

pub(crate) fn not_found(reason: &str, why: &str) -> Status {
    refusal(Code::NotFound, reason, why, None)
}

pub(crate) fn room_exists(name: &RoomName) -> Status {
    refusal(
        Code::AlreadyExists,
        "ROOM_EXISTS",
        format!("there is already a room called \"{name}\""),
        None,
    )
}

pub(crate) fn nothing_to_review(why: impl Display) -> Status {
    refusal(
        Code::FailedPrecondition,
        "NOTHING_TO_REVIEW",
        why.to_string(),
        None,
    )
}

pub(crate) fn not_in_world() -> Status {
    denied(
        "NOT_SEATED",
        "you are not in the world; call JoinWorld first",
    )
}

pub(crate) fn off_world(cell: WorldCell) -> Status {
    refusal(
        Code::InvalidArgument,
        "OFF_BOARD",
        format!("{cell} is beyond the edge of the world"),
        None,
    )
}

/// The player has abandoned too many quick matches, and must wait before searching again.
pub(crate) fn walked_out(wait: Duration) -> Status {
    let why = format!(
        "you have walked out of several pairings, and can search again in {} s",
        wait.as_secs() + 1
    );
    refusal(Code::FailedPrecondition, "TOO_SOON", why, Some(wait))
}

/// Like [`walked_out`], for the players at the caller's address together.
pub(crate) fn address_walked_out(wait: Duration) -> Status {
    let why = format!(
        "players at your address have walked out of several pairings; until you have finished a race, \
         you can search again in {} s",
        wait.as_secs() + 1
    );
    refusal(Code::FailedPrecondition, "TOO_SOON", why, Some(wait))
}

/// A repeated request was already carried out, but its reply can no longer be rebuilt.
pub(crate) fn reply_deleted() -> Status {
    let why = "that request was carried out in an earlier stage, whose history has been deleted";
    refusal(Code::Aborted, "WRONG_STAGE", why, None)
}

pub(crate) fn searching_elsewhere() -> Status {
    refusal(
        Code::Aborted,
        "SEARCHING_ELSEWHERE",
        "you have begun another search, which takes this one's place",
        None,
    )
}

pub(crate) fn search_erased() -> Status {
    refusal(
        Code::Aborted,
        "ERASED",
        "you have been erased from this server, which ends your search",
        None,
    )
}

pub(crate) fn digger_erased() -> Status {
    refusal(
        Code::Aborted,
        "ERASED",
        "you have been erased from this server; enter the world again to start afresh",
        None,
    )
}

pub(crate) fn wrong_day(asked: Day, today: Day) -> Status {
    let why = format!("the board of {asked} cannot be begun, because the server's day is {today}");
    refusal(Code::FailedPrecondition, "WRONG_DAY", why, None)
}

/// `candidates` describes each player whom the tag could mean, beginning with their full id.
pub(crate) fn ambiguous_tag(tag: &str, candidates: &[String]) -> Status {
    let why = format!(
        "several players have the tag {tag}; give {}",
        candidates.join(" or ")
    );
    refusal(Code::InvalidArgument, "AMBIGUOUS_TAG", why, None)
}

/// The reason of [`unanswered`].
pub(crate) const UNANSWERED: &str = "UNANSWERED";

/// Ends a feed whose client has stopped answering heartbeats.
pub(crate) fn unanswered(limit: Duration) -> Status {
    let why = format!(
        "no heartbeat of this feed was answered for {} s",
        limit.as_secs()
    );
    refusal(Code::Unavailable, UNANSWERED, why, None)
}

pub(crate) fn too_large(max_bytes: usize) -> Status {
    let why =
        format!("the request is too large: the limit is {max_bytes} bytes (--max-request-bytes)");
    refusal(Code::ResourceExhausted, "TOO_LARGE", why, None)
}

/// The call ran past the server's own time limit.
pub(crate) fn too_slow(limit: Duration) -> Status {
    unavailable(format_args!(
        "the call did not finish within {} s",
        limit.as_secs()
    ))
}

/// The call ran past the deadline that its client set.
pub(crate) fn past_deadline() -> Status {
    refusal(
        Code::DeadlineExceeded,
        "DEADLINE_EXCEEDED",
        "the call's own deadline has passed",
        None,
    )
}

pub(crate) fn unavailable(why: impl Display) -> Status {
    refusal(Code::Unavailable, "UNAVAILABLE", why.to_string(), None)
}

pub(crate) fn shutting_down() -> Status {
    refusal(
        Code::Unavailable,
        "SHUTTING_DOWN",
        "the server is shutting down",
        None,
    )
}

/// Another node now owns the room, the world or the queue. The call was not carried out, so it is
/// safe to repeat.
pub(crate) fn moved() -> Status {
    refusal(
        Code::Unavailable,
        "ROOM_MOVING",
        "the game is moving to another node; try again shortly",
        None,
    )
}

/// The server is too far behind to take the call. It was not carried out, so it is safe to repeat.
pub(crate) fn overloaded() -> Status {
    let why = "the server is too far behind to take this call; try again shortly";
    refusal(
        Code::Unavailable,
        "OVERLOADED",
        why,
        Some(Duration::from_secs(1)),
    )
}

pub(crate) fn store_down() -> Status {
    refusal(
        Code::Unavailable,
        "STORE_DOWN",
        "the server's database is failing; try again shortly",
        None,
    )
}
