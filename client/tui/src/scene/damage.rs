//! Finds the cells of a window that may differ from the last frame, which are called its damage.

use std::ops::Range;

use ratatui::layout::Rect;

use super::{PartSummary, Scene};

/// The cells that have to be painted again: one run of columns in each row.
pub struct Damage {
    window: Rect,
    rows: Vec<Range<u16>>,
}

impl Damage {
    fn none(window: Rect) -> Self {
        Self {
            window,
            rows: vec![0..0; window.height.into()],
        }
    }

    pub fn whole(window: Rect) -> Self {
        let mut damage = Self::none(window);
        damage.add(window);
        damage
    }

    fn add(&mut self, area: Rect) {
        let rows = self.rows_of(area);
        for columns in &mut self.rows[rows] {
            *columns = if Range::is_empty(columns) {
                area.left()..area.right()
            } else {
                columns.start.min(area.left())..columns.end.max(area.right())
            };
        }
    }

    pub(super) fn touches(&self, area: Rect) -> bool {
        self.rows[self.rows_of(area)]
            .iter()
            .any(|columns| columns.start < area.right() && area.left() < columns.end)
    }

    /// The indexes into `self.rows` of an area that is inside the window.
    fn rows_of(&self, area: Rect) -> Range<usize> {
        if area.is_empty() {
            return 0..0;
        }
        let first = usize::from(area.top() - self.window.top());
        first..first + usize::from(area.height)
    }

    /// Each damaged run, as indexes into the cells of a buffer of the window's size.
    pub fn index_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let width = usize::from(self.window.width);
        let offset = |column: u16| usize::from(column - self.window.left());
        let rows = self.rows.iter().enumerate();
        rows.filter(|(_, columns)| !columns.is_empty())
            .map(move |(row, columns)| {
                row * width + offset(columns.start)..row * width + offset(columns.end)
            })
    }
}

/// Remembers the parts of the last frame. A new tracker finds the whole window damaged.
#[derive(Default)]
pub struct DamageTracker {
    window: Rect,
    parts: Vec<PartSummary>,
}

impl DamageTracker {
    /// Returns where `scene` may differ from the one before, and assumes that it will be painted.
    pub fn update(&mut self, scene: &Scene) -> Damage {
        let parts = Vec::from_iter(scene.parts.iter().map(|part| part.summary));
        let old_parts = std::mem::replace(&mut self.parts, parts);
        if std::mem::replace(&mut self.window, scene.window) != scene.window {
            return Damage::whole(scene.window);
        }
        let mut damage = Damage::none(scene.window);
        for index in 0..old_parts.len().max(self.parts.len()) {
            let old = old_parts.get(index);
            let new = self.parts.get(index);
            let is_cached = new.is_some_and(|part| part.content_hash.is_some());
            if old != new || !is_cached {
                for part in old.into_iter().chain(new) {
                    damage.add(part.area);
                }
            }
        }
        damage
    }
}

#[cfg(test)]
mod tests {
    use ratatui::text::Line;

    use super::*;
    use crate::theme::Theme;

    const WINDOW: Rect = Rect::new(0, 0, 10, 3);

    /// The damaged cells, as ranges of indexes, of a frame that has `lines` in columns 2 to 6.
    fn damage_of(lines: &[&'static str], tracker: &mut DamageTracker) -> Vec<(usize, usize)> {
        let theme = Theme::default();
        let mut scene = Scene::new(WINDOW, &theme);
        scene.add_lines(lines.iter().copied().map(Line::raw), Rect::new(2, 0, 5, 3));
        let damage = tracker.update(&scene);
        let ranges = damage.index_ranges();
        ranges.map(|range| (range.start, range.end)).collect()
    }

    #[test]
    fn only_parts_that_change_appear_or_disappear_are_damaged() {
        let tracker = &mut DamageTracker::default();
        let whole = [(0, 10), (10, 20), (20, 30)];
        assert_eq!(damage_of(&["a", "b"], tracker), whole);
        assert_eq!(damage_of(&["a", "b"], tracker), []);
        assert_eq!(damage_of(&["a", "c"], tracker), [(12, 17)]);
        assert_eq!(damage_of(&["a", "c", "d"], tracker), [(22, 27)]);
        assert_eq!(damage_of(&["a"], tracker), [(12, 17), (22, 27)]);
    }
}
