//! One layer of a board: which cells have been opened or marked, for everyone or for one player.

use serde::{Deserialize, Serialize};

use crate::{Cell, Mark, PlayerId, Side, Size};

/// What has been done to a cell. Unlike a `Tile`, it holds nothing that depends on where the mines
/// are, such as an open cell's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Cover {
    #[default]
    Hidden,
    Open,
    Flag,
    Question,
    Exploded,
    Found(Side),
}

impl From<Mark> for Cover {
    fn from(mark: Mark) -> Self {
        match mark {
            Mark::Flag => Self::Flag,
            Mark::Question => Self::Question,
            Mark::None => Self::Hidden,
        }
    }
}

/// The cover of each cell, and who opened it.
///
/// Both lists are in reading order. They stay empty until they are needed, so that a player who
/// does nothing takes no memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layer {
    #[serde(with = "run_lengths")]
    covers: Vec<Cover>,
    #[serde(with = "run_lengths")]
    openers: Vec<Option<PlayerId>>,
    #[serde(rename = "open")]
    open_count: u32,
}

impl Layer {
    pub fn cover(&self, cell: Cell) -> Cover {
        self.covers.get(cell.index()).copied().unwrap_or_default()
    }

    pub fn opener(&self, cell: Cell) -> Option<PlayerId> {
        self.openers.get(cell.index()).copied().flatten()
    }

    pub fn open_count(&self) -> u32 {
        self.open_count
    }

    /// Sets a cell's cover. A cell must not be opened twice, or it would be counted twice.
    pub fn set(&mut self, size: Size, cell: Cell, cover: Cover, by: Option<PlayerId>) {
        self.covers.resize(size.area() as usize, Cover::Hidden);
        self.covers[cell.index()] = cover;
        if cover == Cover::Open {
            self.openers.resize(size.area() as usize, None);
            self.openers[cell.index()] = by;
            self.open_count += 1;
        }
    }
}

/// Run-length encoding: stores a list as pairs of a value and how often it repeats.
mod run_lengths {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize + PartialEq, S: Serializer>(
        list: &[T],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let runs: Vec<_> = list
            .chunk_by(T::eq)
            .map(|run| (&run[0], run.len()))
            .collect();
        runs.serialize(serializer)
    }

    pub fn deserialize<'de, T, D>(deserializer: D) -> Result<Vec<T>, D::Error>
    where
        T: Deserialize<'de> + Clone,
        D: Deserializer<'de>,
    {
        let runs = Vec::<(T, usize)>::deserialize(deserializer)?;
        let cells = runs
            .into_iter()
            .flat_map(|(value, length)| std::iter::repeat_n(value, length));
        // The limit keeps a corrupt length from exhausting memory.
        let max_cells = crate::MAX_SIDE.pow(2) as usize;
        Ok(cells.take(max_cells).collect())
    }
}
