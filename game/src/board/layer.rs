//! What has been done to a board's cells, for everyone or for one seat.

use serde::{Deserialize, Serialize};

use crate::{Cell, Mark, PlayerId, Side, Size};

/// A cell's state, without anything that follows from the layout.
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

/// Both lists stay empty until they are needed, so an idle seat costs nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layer {
    #[serde(with = "run_lengths")]
    covers: Vec<Cover>,
    #[serde(with = "run_lengths")]
    openers: Vec<Option<PlayerId>>,
    open: u32,
}

impl Layer {
    pub fn cover(&self, cell: Cell) -> Cover {
        self.covers.get(cell.index()).copied().unwrap_or_default()
    }

    pub fn opener(&self, cell: Cell) -> Option<PlayerId> {
        self.openers.get(cell.index()).copied().flatten()
    }

    pub fn open_count(&self) -> u32 {
        self.open
    }

    pub fn set(&mut self, size: Size, cell: Cell, cover: Cover, by: Option<PlayerId>) {
        self.covers.resize(size.area() as usize, Cover::Hidden);
        self.covers[cell.index()] = cover;
        if cover == Cover::Open {
            self.openers.resize(size.area() as usize, None);
            self.openers[cell.index()] = by;
            self.open += 1;
        }
    }
}

/// Stores a list as pairs of a value and how often it repeats.
mod run_lengths {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize + PartialEq, S: Serializer>(
        list: &[T],
        to: S,
    ) -> Result<S::Ok, S::Error> {
        list.chunk_by(T::eq)
            .map(|run| (&run[0], run.len()))
            .collect::<Vec<_>>()
            .serialize(to)
    }

    pub fn deserialize<'de, T, D>(from: D) -> Result<Vec<T>, D::Error>
    where
        T: Deserialize<'de> + Clone,
        D: Deserializer<'de>,
    {
        let runs = Vec::<(T, usize)>::deserialize(from)?;
        let cells = runs
            .into_iter()
            .flat_map(|(value, length)| std::iter::repeat_n(value, length));
        Ok(cells.take(crate::MAX_SIDE.pow(2) as usize).collect())
    }
}
