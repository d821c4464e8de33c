//! Reading the fields that several requests have.

use sweepers_api::pb::{FULL_ID_LENGTH, MAX_REQUEST_ID, Settings, TAG_LENGTH};
use sweepers_game::PlayerName;
use tonic::Status;

use super::Service;
use crate::errors;
use crate::identity::Caller;

const MAX_PAGE: u32 = 100;
/// What reading a list from the store counts as, in snapshots.
const LIST_COST: u32 = 5;

pub(super) fn charge_list(service: &Service, caller: &Caller) -> Result<(), Status> {
    Ok(service
        .limits
        .snapshots
        .take(caller.peer.address, LIST_COST)?)
}

/// Charges for a list, and returns how long it may be.
pub(super) fn page(service: &Service, caller: &Caller, asked: u32) -> Result<u32, Status> {
    charge_list(service, caller)?;
    Ok(if asked == 0 {
        MAX_PAGE
    } else {
        asked.min(MAX_PAGE)
    })
}

/// `None` if it is empty.
pub(super) fn player_name(text: &str) -> Result<Option<PlayerName>, Status> {
    Some(text.trim())
        .filter(|name| !name.is_empty())
        .map(PlayerName::new)
        .transpose()
        .map_err(errors::invalid)
}

pub(super) fn request_id(id: String) -> Result<String, Status> {
    match id.chars().nth(MAX_REQUEST_ID) {
        None => Ok(id),
        Some(_) => Err(errors::invalid(format_args!(
            "a request_id is up to {MAX_REQUEST_ID} characters"
        ))),
    }
}

/// Reads a player's tag or full id, also with the # that tables show before it.
pub(super) fn tag_or_id(text: &str) -> Result<String, Status> {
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

/// Checks a name that the store will look up, such as a table's or a replay's.
pub(super) fn key(what: &str, text: String) -> Result<String, Status> {
    let plain = text.len() <= 100
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if plain {
        Ok(text.to_ascii_lowercase())
    } else {
        Err(errors::invalid(format_args!(
            "{what} is up to 100 of a-z, 0-9 and -"
        )))
    }
}

pub(super) fn options(settings: Option<Settings>) -> Result<sweepers_game::Options, Status> {
    settings
        .unwrap_or_default()
        .try_into()
        .map_err(|error| errors::unknown_value("mode or a scoring", error))
}
