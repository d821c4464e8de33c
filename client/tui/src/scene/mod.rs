//! One frame of a screen, as a list of parts that can be painted separately.
//!
//! Painting a whole window takes far longer than working out what it shows, and a move changes only
//! a few rows. So each part carries a hash of its content, and an SSH gateway paints only the parts
//! that differ from the last frame's.

mod damage;

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;

pub use self::damage::{Damage, DamageTracker};
use crate::theme::Theme;

/// What a window shows. Later parts are painted over earlier ones.
pub struct Scene<'a> {
    window: Rect,
    theme: &'a Theme,
    parts: Vec<Part<'a>>,
}

struct Part<'a> {
    summary: PartSummary,
    paint: Box<dyn Fn(&mut Buffer) + 'a>,
}

/// Enough of a part to tell whether it has changed.
#[derive(Clone, Copy, PartialEq)]
struct PartSummary {
    area: Rect,
    /// `None` for a part that is painted in every frame.
    content_hash: Option<u64>,
}

impl<'a> Scene<'a> {
    pub fn new(window: Rect, theme: &'a Theme) -> Self {
        Self {
            window,
            theme,
            parts: Vec::new(),
        }
    }

    pub fn window(&self) -> Rect {
        self.window
    }

    /// Adds a part, which must stay inside `area`. `paint` is a plain function and not a closure,
    /// so that it cannot show anything that the hash of `content` leaves out.
    pub(crate) fn add<T: Hash + 'a>(
        &mut self,
        area: Rect,
        content: T,
        paint: fn(&T, &Theme, Rect, &mut Buffer),
    ) {
        let theme = self.theme;
        let area = area.intersection(self.window);
        if area.is_empty() {
            return;
        }
        self.parts.push(Part {
            summary: PartSummary {
                area,
                content_hash: Some(FixedState::default().hash_one(&content)),
            },
            paint: Box::new(move |buffer| paint(&content, theme, area, buffer)),
        });
    }

    /// Adds one line for each row of `area`, from the top. Lines that do not fit are dropped.
    pub fn add_lines(&mut self, lines: impl IntoIterator<Item = Line<'a>>, area: Rect) {
        for (line, row) in lines.into_iter().zip(area.rows()) {
            self.add(row, line, |line, _, row, buffer| line.render(row, buffer));
        }
    }

    /// Adds a part that may paint anything inside `area`, and so is painted in every frame.
    pub fn add_uncached(&mut self, area: Rect, paint: impl Fn(&mut Buffer) + 'a) {
        self.parts.push(Part {
            summary: PartSummary {
                area: area.intersection(self.window),
                content_hash: None,
            },
            paint: Box::new(paint),
        });
    }

    /// Paints the whole window. `buffer` must have the window's size.
    pub fn paint(&self, buffer: &mut Buffer) {
        self.paint_damaged(&Damage::whole(self.window), buffer);
    }

    /// Paints the cells of `damage`. The rest of `buffer` means nothing afterwards.
    pub fn paint_damaged(&self, damage: &Damage, buffer: &mut Buffer) {
        let mut blank = Cell::default();
        blank.set_style(self.theme.base());
        for cells in damage.index_ranges() {
            buffer.content[cells].fill(blank.clone());
        }
        for part in &self.parts {
            if damage.touches(part.summary.area) {
                (part.paint)(buffer);
            }
        }
    }
}
