//! The sentences that explain one move of a review, and the game as a whole.

use super::{Review, ReviewedMove, WrongFlag};
use crate::Guess;
use crate::analysis::hint::describe_risk;
use crate::analysis::{Judgement, Verdict};
use crate::words::{clock, count, percent, short_time};

/// A chance below this would be rounded to 0%, so it is shown as "under 1%".
const MIN_CHANCE_SHOWN: f64 = 0.005;

impl ReviewedMove {
    /// Says whether the move was certain, a guess or a mistake, and what would have been better.
    pub fn text(&self) -> String {
        if self.chord.is_some() && self.mine.is_some() {
            return self.fatal_chord_text();
        }
        let mut sentences = Vec::new();
        if self.wrong_flag.is_some() {
            sentences.push("The marked flag was wrong, and made the mine look safe.".to_owned());
        }
        sentences.push(self.verdict_text());
        if self.chord.is_some() && self.judgement.risk > 0.0 {
            sentences.push("The chord relied on a flag that was not certain.".to_owned());
        }
        sentences.extend(self.advice.map(|guess| self.advice_text(&guess)));
        sentences.join(" ")
    }

    /// Blames the flag, and says what the move's proof is about.
    fn fatal_chord_text(&self) -> String {
        let flag = self.wrong_flag.as_ref().map(|flag| flag.cell);
        let culprit = match flag {
            Some(_) => "the marked flag",
            None => "one of its flags",
        };
        let lesson = match &self.proof {
            None => "",
            Some(proof) if proof.cells(false).any(|cell| Some(cell) == flag) => {
                " The numbers showed that the flagged cell was safe."
            }
            Some(_) if self.judgement.verdict == Verdict::Blunder => {
                " The numbers showed that it would open a mine."
            }
            Some(_) => " Another cell was certainly safe.",
        };
        format!("This chord set off a mine, because {culprit} was wrong.{lesson}")
    }

    fn verdict_text(&self) -> String {
        let Judgement { risk, is_exact, .. } = self.judgement;
        let outcome = match self.mine {
            Some(_) => ", and it was one",
            None => "",
        };
        let risk = format!("had {}{outcome}", describe_risk(risk, is_exact));
        match self.judgement.verdict {
            Verdict::First if self.mine.is_some() => "The first move hit a mine.".to_owned(),
            Verdict::First => "The first move.".to_owned(),
            Verdict::Certain => format!(
                "This cell was certainly safe. The move took {}.",
                short_time(self.thought)
            ),
            Verdict::Blunder => {
                "A blunder: the numbers showed that this cell was a mine.".to_owned()
            }
            Verdict::Needless => {
                format!("A needless guess: this cell {risk}. Another cell was certainly safe.")
            }
            Verdict::Forced if self.judgement.is_undecidable => format!(
                "A forced guess: this cell {risk}. No later move could have decided it, so there was no reason to wait."
            ),
            Verdict::Forced if is_exact => {
                format!("A forced guess: this cell {risk}. No cell was certainly safe.")
            }
            Verdict::Forced => format!("Probably a forced guess: this cell {risk}."),
        }
    }

    /// Compares a forced guess with the solver's.
    fn advice_text(&self, guess: &Guess) -> String {
        if guess.cell == self.cell {
            return "The solver would have chosen it too.".to_owned();
        }
        let risk = percent(guess.risk);
        let own_risk = percent(self.judgement.risk);
        let choice = "The solver would have chosen the marked cell";
        if risk < own_risk {
            format!("{choice}, whose risk was only {risk}%.")
        } else if risk == own_risk {
            format!("{choice}, at the same risk.")
        } else {
            format!(
                "{choice}, although its risk was {risk}%: {}.",
                guess.advantage()
            )
        }
    }
}

impl WrongFlag {
    /// Says when the flag was set, and what the player could know then.
    pub fn text(&self) -> String {
        let knowledge = if self.risk == 0.0 {
            "the numbers already showed that its cell was safe".to_owned()
        } else {
            let risk = describe_risk(self.risk, true);
            format!("it was a guess: its cell had {risk}")
        };
        format!("The flag was set at {}, when {knowledge}.", clock(self.at))
    }
}

impl Review {
    /// Sums up the moves, with one sentence in each entry.
    pub fn summary(&self) -> Vec<String> {
        let mut lines = vec![self.describe_verdicts()];
        if self.is_cut_short {
            lines.push("The game is too long to review. These are its first moves.".to_owned());
        }
        lines.push(self.describe_luck());
        if self.moves.iter().any(|played| !played.judgement.is_exact) {
            lines.push(
                "Some positions were too complex to count, so their risks are estimates."
                    .to_owned(),
            );
        }
        lines.push(self.describe_thinking_time());
        if let Some(pattern) = self.worth_practising() {
            lines.push(format!("The pattern to practise is: {}.", pattern.name()));
        }
        lines
    }

    fn count_moves(&self, verdict: Verdict) -> u64 {
        let verdicts = self.moves.iter().map(|played| played.judgement.verdict);
        verdicts.filter(|&other| other == verdict).count() as u64
    }

    fn describe_verdicts(&self) -> String {
        let moves = count(self.moves.len() as u64, "move");
        let certain = self.count_moves(Verdict::Certain);
        let mut parts = vec![format!("{certain} certainly safe")];
        if self.count_moves(Verdict::First) > 0 {
            parts.insert(0, "the first".to_owned());
        }
        for (verdict, name) in [(Verdict::Forced, "forced"), (Verdict::Needless, "needless")] {
            match self.count_moves(verdict) {
                0 => {}
                1 => parts.push(format!("1 {name} guess")),
                guesses => parts.push(format!("{guesses} {name} guesses")),
            }
        }
        let blunders = self.count_moves(Verdict::Blunder);
        if blunders > 0 {
            parts.push(format!("{blunders} on a certain mine"));
        }
        format!("{moves}: {}.", parts.join(", "))
    }

    fn describe_luck(&self) -> String {
        let guesses = self.count_moves(Verdict::Forced) + self.count_moves(Verdict::Needless);
        let chance = match self.luck() {
            ..MIN_CHANCE_SHOWN => "under 1".to_owned(),
            chance => percent(chance).to_string(),
        };
        match guesses {
            0 => "Nothing was guessed.".to_owned(),
            1 => format!("The chance of surviving that guess was {chance}%."),
            _ => format!("The chance of surviving all of those guesses was {chance}%."),
        }
    }

    fn describe_thinking_time(&self) -> String {
        let is_certain = |played: &ReviewedMove| played.judgement.verdict == Verdict::Certain;
        let time_on_proofs = |is_basic: bool| {
            self.thinking_time_on(|played| {
                let pattern = played.proof.as_ref().map(|proof| proof.pattern);
                is_certain(played) && pattern.is_some_and(|pattern| pattern.is_basic() == is_basic)
            })
        };
        let single = short_time(time_on_proofs(true));
        let patterns = short_time(time_on_proofs(false));
        let risks = short_time(self.thinking_time_on(|played| !is_certain(played)));
        format!(
            "Thinking took {single} on single numbers, {patterns} on patterns, {risks} on guesses."
        )
    }
}
