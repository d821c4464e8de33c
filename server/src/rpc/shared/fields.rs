//! Validates the fields that several requests have, and charges for the lists that they ask for.

use sweepers_api::pb::{FULL_ID_LENGTH, MAX_REQUEST_ID, Settings, TAG_LENGTH};
use sweepers_game::PlayerName;
use tonic::Status;

use crate::errors;
use crate::identity::Caller;
use crate::rpc::Service;

const MAX_PAGE_SIZE: u32 = 100;
/// Reading a list from the database is charged as this many snapshots.
const LIST_COST: u32 = 5;
/// The longest text that [`lookup_key`] accepts, in bytes.
const MAX_KEY_LENGTH: usize = 100;

/// Charges the caller's address for reading one list from the database.
pub(crate) fn charge_list(service: &Service, caller: &Caller) -> Result<(), Status> {
    service
        .limits
        .snapshots
        .take(caller.peer.address, LIST_COST)?;
    Ok(())
}

/// Charges for one page of a list, and returns the page size to use. Zero asks for the largest.
pub(crate) fn charge_page(
    service: &Service,
    caller: &Caller,
    requested_size: u32,
) -> Result<u32, Status> {
    charge_list(service, caller)?;
    match requested_size {
        0 => Ok(MAX_PAGE_SIZE),
        size => Ok(size.min(MAX_PAGE_SIZE)),
    }
}

/// Validates an optional player name. Returns `None` if the text is blank.
pub(crate) fn player_name(text: &str) -> Result<Option<PlayerName>, Status> {
    match text.trim() {
        "" => Ok(None),
        name => PlayerName::new(name).map(Some).map_err(errors::invalid),
    }
}

/// Validates the id by which the server recognizes a repeated request.
pub(crate) fn request_id(id: String) -> Result<String, Status> {
    let is_too_long = id.chars().nth(MAX_REQUEST_ID).is_some();
    if is_too_long {
        return Err(errors::invalid(format_args!(
            "a request_id is up to {MAX_REQUEST_ID} characters"
        )));
    }
    Ok(id)
}

/// Validates a player's tag or full id, and returns it in lower case. It may begin with the `#`
/// that score tables show before a tag.
pub(crate) fn tag_or_id(text: &str) -> Result<String, Status> {
    let id = text.trim().trim_start_matches('#');
    if [TAG_LENGTH, FULL_ID_LENGTH].contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        Ok(id.to_ascii_lowercase())
    } else {
        Err(errors::invalid(format_args!(
            "a tag is {TAG_LENGTH} hexadecimal digits, and a full id {FULL_ID_LENGTH}"
        )))
    }
}

/// Validates a name that will be looked up in the database, such as a score table's or a replay's,
/// and returns it in lower case. `what` names the field in the error.
pub(crate) fn lookup_key(what: &str, text: String) -> Result<String, Status> {
    let is_valid = text.len() <= MAX_KEY_LENGTH
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if is_valid {
        Ok(text.to_ascii_lowercase())
    } else {
        Err(errors::invalid(format_args!(
            "{what} is up to {MAX_KEY_LENGTH} of a-z, 0-9 and -"
        )))
    }
}

/// Converts a request's settings to a room's options. Absent settings mean the defaults.
pub(crate) fn room_options(settings: Option<Settings>) -> Result<sweepers_game::Options, Status> {
    settings
        .unwrap_or_default()
        .try_into()
        .map_err(|error| errors::unknown_value("mode or a scoring", error))
}
