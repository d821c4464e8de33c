//! A row of names, of which one is chosen. It scrolls to keep that one in view.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::buttons::click;
use crate::theme::Theme;
use crate::ui::Input;

#[derive(Default)]
pub struct Tabs {
    names: Vec<String>,
    pub chosen: usize,
    pub area: Rect,
}

impl Tabs {
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>, chosen: usize) -> Self {
        Self {
            names: names.into_iter().map(Into::into).collect(),
            chosen,
            area: Rect::ZERO,
        }
    }

    pub fn has_several(&self) -> bool {
        self.names.len() > 1
    }

    /// The index of the tab after the chosen one, or before it if `step` is -1. It wraps around.
    pub fn neighbour(&self, step: isize) -> usize {
        let count = self.names.len().max(1);
        (self.chosen + count).saturating_add_signed(step) % count
    }

    /// The index and the screen columns of each tab that is in view.
    fn layout(&self) -> Vec<(usize, Range<usize>)> {
        let width_of = |index: usize| self.names[index].width() + 2;
        let mut first = self.chosen.min(self.names.len().saturating_sub(1));
        while first > 0
            && (first - 1..=self.chosen).map(width_of).sum::<usize>() <= self.area.width.into()
        {
            first -= 1;
        }
        let mut placed = Vec::new();
        let mut start = usize::from(self.area.x);
        for index in first..self.names.len() {
            let end = (start + width_of(index)).min(self.area.right().into());
            if start < end {
                placed.push((index, start..end));
            }
            start = end;
        }
        placed
    }

    /// The index of the tab that `input` clicks, if any.
    pub fn clicked(&self, input: &Input) -> Option<usize> {
        let position = click(input).filter(|&position| self.area.contains(position))?;
        let mut tabs = self.layout().into_iter();
        let (index, _) = tabs.find(|(_, columns)| columns.contains(&position.x.into()))?;
        Some(index)
    }

    pub fn draw(&self, theme: &Theme, buffer: &mut Buffer) {
        if self.area.is_empty() {
            return;
        }
        for (index, columns) in self.layout() {
            let style = if index == self.chosen {
                theme.inverse(theme.accent()).bold()
            } else {
                theme.base().patch(theme.dim())
            };
            let text = format!(" {} ", self.names[index]);
            buffer.set_stringn(
                columns.start as u16,
                self.area.y,
                text,
                columns.len(),
                style,
            );
        }
    }
}
