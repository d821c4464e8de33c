//! Converts hints, proofs, reviewed moves and drills to their protobuf messages.

use sweepers_game::{
    Cell, Drill, Hint, Odds, Position, Proof, ReviewedMove, Size, Tile, WrongFlag,
};

use crate::pb;

fn proof(size: Size, proof: &Proof) -> pb::Proof {
    let cells = |cells: &[Cell]| cells.iter().map(|&cell| pb::Cell::of(size, cell)).collect();
    let steps = proof.steps.iter().map(|step| pb::ProofStep {
        text: step.text.clone(),
        numbers: cells(&step.numbers),
        known_mines: cells(&step.known_mines),
        safe: cells(&step.safe),
        mines: cells(&step.mines),
        supposed: step.is_supposed,
    });
    pb::Proof {
        pattern: pb::Pattern::from(proof.pattern).into(),
        steps: steps.collect(),
    }
}

impl pb::Hint {
    /// The message for a hint on a board of this size.
    pub fn of(size: Size, hint: &Hint) -> Self {
        let (x, y) = size.xy(hint.cell);
        Self {
            x,
            y,
            risk: hint.risk,
            text: hint.text.clone(),
            proof: hint.proof.as_ref().map(|it| proof(size, it)),
        }
    }
}

impl pb::UseHintResponse {
    /// The odds for `position`, which is the board that they were asked about. `None` if the
    /// response has none for a board of that size.
    pub fn odds_in(&self, position: &Position) -> Option<Odds> {
        let size = position.size();
        if self.odds.len() != size.area() as usize {
            return None;
        }
        let chance = |cell: Cell| (!position.tile(cell).is_open()).then(|| self.odds[cell.index()]);
        Some(Odds::new(
            size.cells().map(chance).collect(),
            !self.estimated,
        ))
    }
}

/// Joins changed cells, which are in reading order, into runs.
fn cell_runs(size: Size, changes: &[(Cell, Tile)]) -> Vec<pb::CellRun> {
    let is_next_in_row = |&(a, _): &(Cell, Tile), &(b, _): &(Cell, Tile)| {
        let (x, y) = size.xy(a);
        size.xy(b) == (x + 1, y)
    };
    let to_run = |run: &[(Cell, Tile)]| {
        let (x, y) = size.xy(run[0].0);
        pb::CellRun {
            x,
            y,
            cells: run.iter().map(|(_, tile)| tile.to_char()).collect(),
            player_id: 0,
        }
    };
    changes.chunk_by(is_next_in_row).map(to_run).collect()
}

fn wrong_flag(size: Size, flag: &WrongFlag) -> pb::WrongFlag {
    let (x, y) = size.xy(flag.cell);
    pb::WrongFlag {
        x,
        y,
        at_ms: flag.at,
        next_move: flag.next_move as u32,
        risk: flag.risk,
        text: flag.text(),
        proof: flag.proof.as_ref().map(|it| proof(size, it)),
    }
}

pub(super) fn reviewed_move(size: Size, played: &ReviewedMove) -> pb::ReviewedMove {
    let (x, y) = size.xy(played.cell);
    let solver_choice = played.advice.map(|guess| {
        let (x, y) = size.xy(guess.cell);
        let risk = guess.risk;
        pb::SolverChoice { x, y, risk }
    });
    pb::ReviewedMove {
        x,
        y,
        risk: played.judgement.risk,
        verdict: pb::Verdict::from(played.judgement.verdict).into(),
        text: played.text(),
        estimated: !played.judgement.is_exact,
        at_ms: played.at,
        thought_ms: played.thought,
        hesitation: false,
        changes: cell_runs(size, &played.changes),
        chord: played.chord.map(|cell| pb::Cell::of(size, cell)),
        mine: played.mine.map(|cell| pb::Cell::of(size, cell)),
        proof: played.proof.as_ref().map(|it| proof(size, it)),
        solver_choice,
        wrong_flag: played.wrong_flag.as_ref().map(|it| wrong_flag(size, it)),
        missed: played.drill.as_ref().map(Into::into),
    }
}

impl From<&Drill> for pb::MissedPosition {
    fn from(drill: &Drill) -> Self {
        Self {
            pattern: pb::Pattern::from(drill.pattern()).into(),
            board: drill.board_text(),
        }
    }
}

impl pb::GetDrillResponse {
    /// Works out a drill's answers. Returns `None` if it has no right one.
    pub fn of(drill: &Drill) -> Option<Self> {
        let size = drill.position().size();
        let solution = drill.solution()?;
        let answers = drill.answers().into_iter().map(|answer| {
            let (x, y) = size.xy(answer.cell);
            pb::DrillAnswer {
                x,
                y,
                right: answer.is_right,
                text: answer.text,
                proof: answer.proof.map(|it| proof(size, &it)),
            }
        });
        Some(Self {
            pattern: pb::Pattern::from(solution.pattern).into(),
            rows: drill.rows(),
            mines: drill.mines(),
            asks_for_mine: drill.asks_for_a_mine(),
            question: drill.question(),
            lesson: solution.pattern.lesson(),
            solution: Some(proof(size, &solution)),
            answers: answers.collect(),
        })
    }
}
