//! Generates random room names and invitations that are easy to read aloud and hard to guess.

use rand::seq::IndexedRandom;
use sweepers_game::{RoomName, TextError};

/// At least 160 words of at most 4 letters. Seven of them give over 51 bits in 34 characters.
const WORDS: &str = "acid ant apex arch army atom aunt axe baby back bag bank barn bath bell belt bike bird boat \
    body bolt bone book boot box bulb bus cafe cake calm camp cape card cat cave chef chin city clay club coal \
    coin cook cork corn cow crab crow cube cup dart dawn desk dice dish dog doll dome door dove drum duck dune \
    dust echo edge egg elk elm epic exit face farm fern fig film fire fish flag foam fog fork fox frog game gate \
    gift glow goat gold golf gulf harp hat hawk herb hero hill home hook horn hut ice idea ink iron ivy jam jar \
    jazz jet joke jump kelp king kite kiwi lake lamp lava leaf lime lion loaf map mask milk mint moon moss moth \
    mule nest net note nut oak oven owl palm park pen pig pine pink plum poem pond pony quiz raft ramp rice rock \
    roof rope ruby salt sand ship silk sky snow sofa soup star swan taxi tent town tree tuba vase wasp wing wolf \
    yarn yoga zinc zoo";
const WORDS_IN_A_NAME: usize = 7;
const WORDS_IN_A_SHORT_NAME: usize = 2;
/// This gives over 36 bits. An address may guess ten times a second, and so would need centuries.
const WORDS_IN_AN_INVITATION: usize = 5;

/// A name for a room that anybody may find, such as `owl-fern`. Each failed attempt adds a word.
pub(crate) fn short_room_name(attempt: usize) -> Result<RoomName, TextError> {
    random_words((WORDS_IN_A_SHORT_NAME + attempt).min(WORDS_IN_A_NAME))
}

/// A secret name for a room. With an `invitation`, the name ends with that, so that it lets a newcomer in.
pub(crate) fn random_room_name(invitation: Option<&RoomName>) -> Result<RoomName, TextError> {
    let Some(invitation) = invitation else {
        return random_words(WORDS_IN_A_NAME);
    };
    // Every guest knows the invitation, so the rest of the name must be hard to guess too. It is
    // made of hex digits, because that many random words would make the name too long.
    let secret = hex::encode(rand::random::<[u8; 5]>());
    // If the host has edited the invitation and it is too long for this, an ordinary name is used.
    RoomName::new(&format!("{secret}-{invitation}")).or_else(|_| random_words(WORDS_IN_A_NAME))
}

/// A new secret for `Access::Invitation`, short enough to read aloud.
pub fn random_invitation() -> Result<RoomName, TextError> {
    random_words(WORDS_IN_AN_INVITATION)
}

fn random_words(count: usize) -> Result<RoomName, TextError> {
    let words: Vec<_> = WORDS.split(' ').collect();
    let mut rng = rand::rng();
    let chosen: Vec<_> = (0..count)
        .filter_map(|_| words.choose(&mut rng).copied())
        .collect();
    RoomName::new(&chosen.join("-"))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_name_has_fifty_random_bits_and_fits() {
        let words: BTreeSet<_> = WORDS.split(' ').collect();
        assert!(words.iter().all(|word| word.len() <= 4));
        assert_eq!(words.len(), WORDS.split(' ').count());
        assert!((words.len() as f64).log2() * WORDS_IN_A_NAME as f64 >= 50.0);
        assert!((words.len() as f64).log2() * WORDS_IN_AN_INVITATION as f64 >= 36.0);
        assert!(
            words
                .iter()
                .all(|word| RoomName::new(&[*word; WORDS_IN_A_NAME].join("-")).is_ok())
        );
    }
}
