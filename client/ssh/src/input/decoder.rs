//! Decodes the bytes from a terminal into keys, clicks and pastes. It takes one byte at a time, so
//! it does not matter how they were split into packets.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};
use sweepers_tui::Input;

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
/// This is longer than the escape sequence of any key or click.
const MAX_SEQUENCE_BYTES: usize = 64;
/// The rest of a longer paste is dropped. No text field accepts this much.
const MAX_PASTE_BYTES: usize = 4_096;
/// An ESC byte that nothing follows for this long is the Esc key, and not the start of a sequence.
const LONE_ESC_TIMEOUT: Duration = Duration::from_millis(50);
/// Any other sequence that is left unfinished for this long is dropped.
const SEQUENCE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct InputDecoder {
    /// The bytes of a sequence that is not complete yet.
    pending: Vec<u8>,
}

impl InputDecoder {
    /// Adds one byte, and returns the input that it completes, if any.
    pub fn push(&mut self, byte: u8) -> Option<Input> {
        let is_paste = self.pending.starts_with(PASTE_START);
        if byte == ESC && !is_paste {
            let before = self.flush();
            self.pending.push(ESC);
            return before;
        }
        if is_paste && self.pending.len() >= MAX_PASTE_BYTES {
            // Drop one byte, but keep enough of the latest ones to recognise `PASTE_END`.
            self.pending.remove(self.pending.len() - PASTE_END.len());
        }
        self.pending.push(byte);
        match terminput::Event::parse_from(&self.pending) {
            Ok(None) if is_paste || self.pending.len() < MAX_SEQUENCE_BYTES => None,
            parsed => {
                self.pending = Vec::new();
                // An invalid or overlong sequence is dropped.
                let event = parsed.ok()??;
                to_input(terminput_crossterm::to_crossterm(event).ok()?)
            }
        }
    }

    /// How long to wait for the rest of a sequence, if one has begun.
    pub fn timeout(&self) -> Option<Duration> {
        match self.pending[..] {
            [] => None,
            [ESC] => Some(LONE_ESC_TIMEOUT),
            _ => Some(SEQUENCE_TIMEOUT),
        }
    }

    /// Discards an unfinished sequence. If that was a lone ESC byte, it returns the Esc key.
    pub fn flush(&mut self) -> Option<Input> {
        let pending = std::mem::take(&mut self.pending);
        (pending == [ESC]).then(|| Input::Key(KeyCode::Esc.into()))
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
        let mut decoder = InputDecoder::default();
        let mut inputs: Vec<_> = bytes
            .iter()
            .filter_map(|&byte| decoder.push(byte))
            .collect();
        inputs.extend(decoder.flush());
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
