//! Decodes the bytes from a terminal into keys, clicks and pastes. It takes one byte at a time, so
//! it does not matter how they were split into packets.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

use crate::ui::Input;

const ESC: u8 = 0x1b;
/// The start of most sequences, the "control sequence introducer".
const CSI: &[u8] = b"\x1b[";
/// The start of a mouse report in the oldest format, which has no last byte of its own.
const X10_MOUSE: &[u8] = b"\x1b[M";
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
/// This is longer than the escape sequence of any key or click.
const MAX_SEQUENCE_BYTES: usize = 64;
/// The rest of a longer paste is dropped. No text field accepts this much.
const MAX_PASTE_BYTES: usize = 4_096;
/// An ESC byte that nothing follows for this long is the Esc key, and not the start of a sequence.
const LONE_ESC_TIMEOUT: Duration = Duration::from_millis(50);
/// On a slow link the rest of a sequence can arrive after its ESC has counted as the Esc key. For
/// this long, it is still recognised, so that an arrow key is never played as letters.
const LATE_TAIL_TIMEOUT: Duration = Duration::from_secs(2);
/// Any other sequence that is left unfinished for this long is dropped.
const SEQUENCE_TIMEOUT: Duration = Duration::from_secs(5);

/// Call [`InputDecoder::push`] for each byte, and [`InputDecoder::flush`] whenever no byte has come
/// within [`InputDecoder::timeout`].
#[derive(Default)]
pub struct InputDecoder {
    /// The bytes of a sequence that is not complete yet.
    pending: Vec<u8>,
    /// Whether the latest ESC byte has been reported as the Esc key already.
    has_reported_esc: bool,
    /// Whether the previous byte was a carriage return.
    follows_return: bool,
}

impl InputDecoder {
    /// Adds one byte, and returns the input that it completes, if any.
    pub fn push(&mut self, byte: u8) -> Option<Input> {
        if self.pending.starts_with(PASTE_START) {
            if self.pending.len() >= MAX_PASTE_BYTES {
                // Drop one byte, but keep enough of the latest ones to recognise `PASTE_END`.
                self.pending.remove(self.pending.len() - PASTE_END.len());
            }
            return self.parse_with(byte);
        }
        let follows_return = std::mem::replace(&mut self.follows_return, byte == b'\r');
        match byte {
            ESC => {
                let before = self.flush();
                self.has_reported_esc = false;
                self.pending.push(ESC);
                before
            }
            // Enter can be sent as a carriage return, a line feed, or both.
            b'\n' if follows_return => None,
            b'\n' => self.parse_with(b'\r'),
            b'[' | b'O' if self.has_reported_esc && self.pending.is_empty() => {
                self.pending = vec![ESC, byte];
                None
            }
            _ => self.parse_with(byte),
        }
    }

    /// Adds `byte` to the pending sequence, and parses that.
    fn parse_with(&mut self, byte: u8) -> Option<Input> {
        self.has_reported_esc = false;
        self.pending.push(byte);
        let is_paste = self.pending.starts_with(PASTE_START);
        let has_room = is_paste || self.pending.len() < MAX_SEQUENCE_BYTES;
        // An unknown sequence is read to its last byte, so that its tail does not become keys.
        let is_parameter = self.pending.starts_with(CSI) && (0x20..0x40).contains(&byte);
        match terminput::Event::parse_from(&self.pending) {
            Ok(None) if has_room => None,
            Err(_) if has_room && is_parameter && !self.pending.starts_with(X10_MOUSE) => None,
            parsed => {
                self.pending = Vec::new();
                // An invalid or overlong sequence is dropped.
                let event = parsed.ok()??;
                to_input(terminput_crossterm::to_crossterm(event).ok()?)
            }
        }
    }

    /// How long to wait for the rest of a sequence, if one may have begun.
    pub fn timeout(&self) -> Option<Duration> {
        match (&self.pending[..], self.has_reported_esc) {
            ([], false) => None,
            ([ESC], _) => Some(LONE_ESC_TIMEOUT),
            (_, true) => Some(LATE_TAIL_TIMEOUT),
            (_, false) => Some(SEQUENCE_TIMEOUT),
        }
    }

    /// Gives up on an unfinished sequence. Returns the key that it was after all, if any.
    pub fn flush(&mut self) -> Option<Input> {
        let pending = std::mem::take(&mut self.pending);
        let had_reported_esc = std::mem::replace(&mut self.has_reported_esc, pending == [ESC]);
        let code = match pending[..] {
            [ESC] => KeyCode::Esc,
            [ESC, typed] if had_reported_esc => KeyCode::Char(typed.into()),
            _ => return None,
        };
        Some(Input::Key(code.into()))
    }
}

fn to_input(event: Event) -> Option<Input> {
    match event {
        Event::Key(key) if key.kind == KeyEventKind::Release => None,
        Event::Key(key)
            if (key.code, key.modifiers) == (KeyCode::Char('c'), KeyModifiers::CONTROL) =>
        {
            Some(Input::Interrupt)
        }
        Event::Key(key) => Some(Input::Key(key)),
        Event::Mouse(mouse) => Some(Input::Mouse(mouse)),
        Event::Paste(text) => Some(Input::Paste(text)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn decode(bytes: &[u8]) -> Vec<String> {
        decode_with_pauses(&[bytes])
    }

    /// Decodes packets, with one timeout after each.
    fn decode_with_pauses(packets: &[&[u8]]) -> Vec<String> {
        let mut decoder = InputDecoder::default();
        let mut inputs = Vec::new();
        for packet in packets {
            inputs.extend(packet.iter().filter_map(|&byte| decoder.push(byte)));
            inputs.extend(decoder.flush());
        }
        let name = |input| match input {
            Input::Key(key) => format!("{:?}", key.code),
            Input::Mouse(mouse) => format!("{:?} {} {}", mouse.kind, mouse.column, mouse.row),
            other => format!("{other:?}"),
        };
        inputs.into_iter().map(name).collect()
    }

    #[test]
    fn keys_clicks_and_pastes_are_told_apart() {
        let typed = "\x1b[Aé\x1b\x1b[Z\x1b[<0;3;4M\x1b[200~q\x03\x1b[201~\x03\x1b";
        let expected = [
            "Up",
            "Char('é')",
            "Esc",
            "BackTab",
            "Down(Left) 2 3",
            r#"Paste("q\u{3}")"#,
            "Interrupt",
            "Esc",
        ];
        assert_eq!(decode(typed.as_bytes()), expected);
    }

    #[test]
    fn the_late_tail_of_a_sequence_is_never_played_as_letters() {
        for (tail, expected) in [
            (&b"[A"[..], "Up"),
            (b"OD", "Left"),
            (b"[<0;3;4M", "Down(Left) 2 3"),
            // These were typed, because nothing follows them.
            (b"[", "Char('[')"),
            (b"O", "Char('O')"),
        ] {
            assert_eq!(decode_with_pauses(&[b"\x1b", tail]), ["Esc", expected]);
        }
        assert_eq!(decode(b"\x1b\x1b[A"), ["Esc", "Up"]);
        let mut decoder = InputDecoder::default();
        decoder.push(ESC);
        decoder.flush();
        decoder.push(b'[');
        assert_eq!(decoder.timeout(), Some(LATE_TAIL_TIMEOUT));
        let much_later = decode_with_pauses(&[b"\x1b", b"", b"[A"]);
        assert_eq!(much_later, ["Esc", "Char('[')", "Char('A')"]);
    }

    #[test]
    fn each_kind_of_line_end_is_one_enter() {
        assert_eq!(
            decode(b"\r \n \r\n").concat(),
            ["Enter"; 3].join("Char(' ')")
        );
    }

    #[test]
    fn an_unknown_sequence_is_dropped_whole() {
        assert_eq!(decode(b"\x1b[>0;276;0c\x1b[?62;4c\x1bOxf"), ["Char('f')"]);
    }

    #[test]
    fn no_part_of_a_huge_paste_becomes_keys() {
        let inputs = decode(&[PASTE_START, &[b'q'; 100_000], PASTE_END, b"f"].concat());
        assert!(inputs[0].len() < MAX_PASTE_BYTES + 20);
        assert_eq!(inputs[1..], ["Char('f')"]);
    }

    #[test]
    fn no_bytes_cause_a_panic_or_pile_up() {
        let parts = [
            "\x1b", "\x1b[", "\x1b[<", "\x1b[M", "\x1bO", "0", "1", "99999", ";", ":", "M", "m",
            "~", "u", "R", " ",
        ];
        let mut rng = rand::rngs::ChaCha8Rng::seed_from_u64(1);
        let mut decoder = InputDecoder::default();
        for _ in 0..300_000 {
            let part = if rng.random_bool(0.1) {
                &[rng.random()]
            } else {
                parts.choose(&mut rng).unwrap().as_bytes()
            };
            for &byte in part {
                decoder.push(byte);
            }
            assert!(decoder.pending.len() <= MAX_SEQUENCE_BYTES);
        }
    }
}
