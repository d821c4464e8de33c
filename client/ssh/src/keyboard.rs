//! Turns a terminal's bytes into keys, clicks and pastes, however they were cut into packets.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};
use sweepers_tui::Input;

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
/// Longer than any key's or click's.
const MAX_SEQUENCE: usize = 64;
/// The rest of a longer paste is dropped. No field takes as much.
const MAX_PASTE: usize = 4_096;
/// An Esc that nothing follows for this long is the key.
const LONE_ESC: Duration = Duration::from_millis(50);
/// Any other sequence that is left unfinished for this long is dropped.
const UNFINISHED: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Keyboard {
    /// The start of a sequence.
    pending: Vec<u8>,
}

impl Keyboard {
    pub fn take(&mut self, byte: u8) -> Option<Input> {
        let is_paste = self.pending.starts_with(PASTE_START);
        if byte == ESC && !is_paste {
            let before = self.give_up();
            self.pending.push(ESC);
            return before;
        }
        if is_paste && self.pending.len() >= MAX_PASTE {
            // Only enough of its tail is kept to know the end by.
            self.pending.remove(self.pending.len() - PASTE_END.len());
        }
        self.pending.push(byte);
        match terminput::Event::parse_from(&self.pending) {
            Ok(None) if is_paste || self.pending.len() < MAX_SEQUENCE => None,
            parsed => {
                self.pending = Vec::new();
                input(terminput_crossterm::to_crossterm(parsed.ok()??).ok()?)
            }
        }
    }

    /// How long to wait for the rest of a sequence, if one has begun.
    pub fn patience(&self) -> Option<Duration> {
        (!self.pending.is_empty()).then(|| {
            if self.pending == [ESC] {
                LONE_ESC
            } else {
                UNFINISHED
            }
        })
    }

    /// Nothing more has come.
    pub fn give_up(&mut self) -> Option<Input> {
        (std::mem::take(&mut self.pending) == [ESC]).then(|| Input::Key(KeyCode::Esc.into()))
    }
}

fn input(event: Event) -> Option<Input> {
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

    fn read(bytes: &[u8]) -> Vec<String> {
        let mut keyboard = Keyboard::default();
        let mut inputs: Vec<_> = bytes
            .iter()
            .filter_map(|&byte| keyboard.take(byte))
            .collect();
        inputs.extend(keyboard.give_up());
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
        let meant = [
            "Up",
            "Char('é')",
            "Esc",
            "BackTab",
            "Down(Left) 2 3",
            r#"Paste("q\u{3}")"#,
            "Interrupt",
            "Esc",
        ];
        assert_eq!(read(typed.as_bytes()), meant);
    }

    #[test]
    fn no_part_of_a_huge_paste_becomes_keys() {
        let inputs = read(&[PASTE_START, &[b'q'; 100_000], PASTE_END, b"f"].concat());
        assert!(inputs[0].len() < MAX_PASTE + 20 && inputs[1..] == ["Char('f')"]);
    }

    #[test]
    fn no_bytes_cause_a_panic_or_pile_up() {
        let parts = [
            "\x1b", "\x1b[", "\x1b[<", "\x1b[M", "\x1bO", "0", "1", "99999", ";", ":", "M", "m",
            "~", "u", "R", " ",
        ];
        let (mut dice, mut keyboard) = (
            rand_chacha::ChaCha8Rng::seed_from_u64(1),
            Keyboard::default(),
        );
        for _ in 0..300_000 {
            let part = if dice.random_bool(0.1) {
                &[dice.random()]
            } else {
                parts.choose(&mut dice).unwrap().as_bytes()
            };
            part.iter().for_each(|&byte| _ = keyboard.take(byte));
            assert!(keyboard.pending.len() <= MAX_SEQUENCE);
        }
    }
}
