//! Prepares an EVF video of version 4 for `ms_toollib`.
//!
//! That library skips the first byte of a board event or a metric event, and then reads the rest of it as
//! further events. Neither kind says anything that the mouse events do not, so each becomes a pause.

const VERSION: u8 = 4;
/// From the version up to the first text.
const FIXED_HEADER_BYTES: usize = 34;
const IS_TRANSCODED: u8 = 0b1000;
const END: u8 = 0;
const PAUSE: u8 = 255;

/// `None` if `bytes` are no whole video of that version.
pub fn with_only_mouse_events(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut rest = skip_header(bytes)?;
    let mut video = bytes[..bytes.len() - rest.len()].to_vec();
    let header_length = video.len();
    loop {
        let kind = *rest.first()?;
        let length = match kind {
            END => break,
            1..=80 => 6,
            81..=99 => 2,
            100..=199 => 4,
            200 => 12,
            201 => 4 + text_length(rest.get(4..)?)?,
            PAUSE => 3,
            _ => return None,
        };
        let event = rest.split_off(..length)?;
        match kind {
            1..=80 => video.extend(event),
            // The library wants a mouse event first, and the game's clock has not started before one.
            _ if video.len() == header_length => {}
            PAUSE => video.extend(event),
            _ => video.extend([PAUSE, 0, event[1]]),
        }
    }
    video.extend(rest);
    Some(video)
}

/// Returns what follows the header, which begins with the events.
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

/// With the zero that ends it.
fn text_length(bytes: &[u8]) -> Option<usize> {
    Some(bytes.iter().position(|&byte| byte == 0)? + 1)
}
