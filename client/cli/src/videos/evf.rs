//! Rewrites an EVF video of version 4 so that `ms_toollib` can read it.
//!
//! That library skips the first byte of a board event or a metric event, and then misreads the rest
//! of it as further events. Only the mouse events are needed, so every other event is replaced by a
//! pause of the same duration.

const VERSION: u8 = 4;
/// The length of the header from the version up to the first text field.
const FIXED_HEADER_BYTES: usize = 34;
/// The bit of the header's summary byte that marks a converted video, which has two more text
/// fields.
const IS_TRANSCODED: u8 = 0b1000;

// The first byte of an event gives its kind.
const END: u8 = 0;
const FIRST_MOUSE_EVENT: u8 = 1;
const LAST_MOUSE_EVENT: u8 = 80;
const FIRST_STATE_EVENT: u8 = 81;
const LAST_STATE_EVENT: u8 = 99;
const FIRST_BOARD_EVENT: u8 = 100;
const LAST_BOARD_EVENT: u8 = 199;
const NUMBER_METRIC: u8 = 200;
const TEXT_METRIC: u8 = 201;
const PAUSE: u8 = 255;

/// Returns `None` if `bytes` are not a complete video of version 4.
pub fn with_only_mouse_events(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut rest = skip_header(bytes)?;
    let mut video = bytes[..bytes.len() - rest.len()].to_vec();
    let header_length = video.len();
    loop {
        let kind = *rest.first()?;
        let length = match kind {
            END => break,
            FIRST_MOUSE_EVENT..=LAST_MOUSE_EVENT => 6,
            FIRST_STATE_EVENT..=LAST_STATE_EVENT => 2,
            FIRST_BOARD_EVENT..=LAST_BOARD_EVENT => 4,
            NUMBER_METRIC => 12,
            TEXT_METRIC => 4 + text_length(rest.get(4..)?)?,
            PAUSE => 3,
            _ => return None,
        };
        let event = rest.split_off(..length)?;
        match kind {
            FIRST_MOUSE_EVENT..=LAST_MOUSE_EVENT => video.extend(event),
            // Anything before the first mouse event is dropped. The library requires a mouse event
            // first, and the game's clock has not started yet.
            _ if video.len() == header_length => {}
            PAUSE => video.extend(event),
            // An event's second byte is the time since the one before. A pause has two bytes for
            // that.
            _ => video.extend([PAUSE, 0, event[1]]),
        }
    }
    video.extend(rest);
    Some(video)
}

/// Returns the bytes after the header, which begin with the events.
fn skip_header(mut bytes: &[u8]) -> Option<&[u8]> {
    let &[VERSION, summary, _, rows, columns, ..] = bytes.split_off(..FIXED_HEADER_BYTES)? else {
        return None;
    };
    let texts = if summary & IS_TRANSCODED == 0 { 4 } else { 6 };
    skip_texts(&mut bytes, texts)?;
    let device_id_length = take_u16(&mut bytes)?;
    let board_length = (usize::from(rows) * usize::from(columns)).div_ceil(8);
    bytes.split_off(..usize::from(device_id_length) + board_length)?;
    let metric_names = take_u16(&mut bytes)?;
    skip_texts(&mut bytes, metric_names)?;
    Some(bytes)
}

fn take_u16(bytes: &mut &[u8]) -> Option<u16> {
    Some(u16::from_be_bytes(bytes.split_off(..2)?.try_into().ok()?))
}

fn skip_texts(bytes: &mut &[u8], count: u16) -> Option<()> {
    for _ in 0..count {
        bytes.split_off(..text_length(bytes)?)?;
    }
    Some(())
}

/// The length of the text at the start of `bytes`, including the zero that ends it.
fn text_length(bytes: &[u8]) -> Option<usize> {
    Some(bytes.iter().position(|&byte| byte == 0)? + 1)
}
