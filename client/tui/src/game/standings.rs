//! The players, best first, each with a bar. The viewer is always among those shown.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_api::pb;
use sweepers_core::room::modes;
use sweepers_core::room::situation;
use sweepers_core::text::columns::fit;
use sweepers_core::text::words;
use sweepers_game::Phase;
use unicode_width::UnicodeWidthStr;

use super::board::Animations;
use super::scene::Scene;
use crate::theme::Theme;
use crate::widgets::{bar, lines, section};

/// In a close game the lead changes at every move, and names that jump so often cannot be read.
const REORDER_MS: u64 = 1_500;
const SHORTEST_BAR: usize = 4;

#[derive(Default)]
pub struct Standings {
    /// The players' ids.
    order: Vec<u32>,
    ordered_at: u64,
    is_behind: bool,
}

impl Standings {
    pub fn follow(&mut self, Scene { view, now, .. }: &Scene) {
        let order: Vec<_> = situation::standings(view)
            .iter()
            .map(|player| player.id)
            .collect();
        let has_same_players = order.len() == self.order.len()
            && self.order.iter().all(|&id| view.player(id).is_some());
        let can_wait = view.phase() == Phase::Playing
            && has_same_players
            && (self.ordered_at..self.ordered_at + REORDER_MS).contains(now);
        self.is_behind = order != self.order && can_wait;
        if order != self.order && !can_wait {
            (self.order, self.ordered_at) = (order, *now);
        }
    }

    /// When the order will be put right, if it is not.
    pub fn next_order(&self) -> Option<u64> {
        self.is_behind.then_some(self.ordered_at + REORDER_MS)
    }

    pub fn draw(
        &self,
        scene: &Scene,
        animations: &Animations,
        theme: &Theme,
        area: Rect,
        buffer: &mut Buffer,
    ) {
        let view = &scene.view;
        let mut title = vec![words::count(self.order.len() as u64, "player")];
        title.extend((scene.spectators > 0).then(|| format!("{} watching", scene.spectators)));
        title.extend(view.is_locked().then(|| "locked".to_owned()));
        // A narrow panel has its last line for what its title cannot hold.
        let fits = title.join(", ").len() + 4 <= area.width.into();
        let inside = section(
            theme,
            &title[..if fits { title.len() } else { 1 }].join(", "),
            area,
            buffer,
        );
        let note =
            (!fits && title.len() > 1).then(|| Line::styled(title[1..].join(", "), theme.dim()));

        let rows = usize::from(inside.height).saturating_sub(note.iter().len());
        let (has_two_rows, mode) = (2 * self.order.len() <= rows, modes::current(view));
        let mut shown: Vec<_> = (1..).zip(&self.order).take(rows).collect();
        let own = (1..)
            .zip(&self.order)
            .skip(rows)
            .find(|(_, id)| **id == scene.me());
        if let Some((last, own)) = shown.last_mut().zip(own) {
            *last = own;
        }
        let best = view
            .players()
            .map(|player| mode.points(view, player))
            .max()
            .unwrap_or(0);
        let entries = shown.into_iter().filter_map(|(place, &id)| {
            let (player, width) = (view.player(id)?, inside.width.into());
            let name = if self.order.len() > rows {
                format!("{place} {}", player.name)
            } else {
                player.name.clone()
            };
            Some(Entry {
                scene,
                theme,
                player,
                name,
                share: mode.share(view, player, best),
                gain: animations.gain(id),
                width,
            })
        });
        let rows = entries.flat_map(|entry| {
            if has_two_rows {
                entry.two_rows().into()
            } else {
                vec![entry.one_row()]
            }
        });
        lines(rows.chain(note), inside, buffer);
    }
}

struct Entry<'a> {
    scene: &'a Scene,
    theme: &'a Theme,
    player: &'a pb::Player,
    name: String,
    share: f64,
    gain: u64,
    width: usize,
}

impl Entry<'_> {
    /// What is said of the player, the most urgent first, and how many of those are urgent.
    fn tags(&self) -> (Vec<String>, usize) {
        let (view, player) = (&self.scene.view, self.player);
        let is_frozen = !player.out
            && view.phase().is_committing_moves()
            && view.wait_ms(player.id, self.scene.now) > 0;
        let that_hold = |tags: [(bool, &str); 3]| {
            Vec::from_iter(tags.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()))
        };
        let mut tags = that_hold([
            (player.out, "out"),
            (player.away, "away"),
            (is_frozen, "frozen"),
        ]);
        tags.extend(player.ready.then(|| "ready".to_owned()));
        tags.extend(
            modes::current(view)
                .badges(player)
                .into_iter()
                .map(str::to_owned),
        );
        let (urgent, wins) = (tags.len(), words::count(player.wins, "win"));
        tags.extend(player.rating.as_ref().map(words::rating));
        tags.extend(that_hold([
            (player.wins > 0 && player.rating.is_none(), &wins),
            (player.bot, "bot"),
            (player.host, "host"),
        ]));
        (tags, urgent)
    }

    /// As many tags as fit in `room`, and with `insists` at least the first.
    fn tags_within(&self, tags: &[String], room: usize, insists: bool) -> Span<'static> {
        let joined = |count: usize| format!(" {}", tags[..count].join(", "));
        let count = (1..=tags.len())
            .rev()
            .find(|&count| joined(count).len() <= room)
            .unwrap_or(usize::from(insists));
        let style = if self.player.out {
            self.theme.bad()
        } else {
            self.theme.dim()
        };
        Span::styled(
            if count == 0 {
                String::new()
            } else {
                joined(count)
            },
            style,
        )
    }

    /// The name, then what `between` makes of the columns that are left, and the points.
    fn row(&self, between: impl FnOnce(usize) -> Vec<Span<'static>>) -> Line<'static> {
        let (theme, view, is_me) = (
            self.theme,
            &self.scene.view,
            self.player.id == self.scene.me(),
        );
        let mode = modes::current(view);
        let points = compact(mode.points(view, self.player))
            .unwrap_or_else(|| mode.standing(view, self.player));
        let points = format!(
            "{points:>width$}",
            width = if self.width >= 24 { 6 } else { 0 }
        );
        let room = self.width.saturating_sub(points.len() + 2);
        let between = between(room.saturating_sub(self.name.width()));
        let name = fit(
            &self.name,
            room.saturating_sub(between.iter().map(Span::width).sum()),
        );
        let colour = theme.player(self.player.id);
        let mut spans = vec![
            Span::styled(
                if is_me {
                    theme.glyphs.pointer
                } else {
                    theme.glyphs.chip
                }
                .to_string(),
                colour,
            ),
            Span::styled(name, if is_me { colour.bold() } else { colour }),
        ];
        spans.extend(between);
        spans.push(Span::styled(
            format!(" {points}"),
            if is_me { theme.strong() } else { theme.base() },
        ));
        spans.into()
    }

    fn two_rows(&self) -> [Line<'static>; 2] {
        let gain = |room| {
            let text = format!(" +{}", self.gain);
            Vec::from_iter(
                (self.gain > 0 && text.len() <= room)
                    .then(|| Span::styled(text, self.theme.good())),
            )
        };
        let ((tags, urgent), room) = (self.tags(), self.width.saturating_sub(1));
        // Every bar has the same length, so that they can be compared.
        let length = room / 2;
        let bar = bar(
            self.theme,
            self.share,
            length,
            self.theme.player(self.player.id),
        );
        [
            self.row(gain),
            Line::from_iter([" ".into()].into_iter().chain(bar).chain([self.tags_within(
                &tags,
                room - length,
                urgent > 0,
            )])),
        ]
    }

    fn one_row(&self) -> Line<'static> {
        let (tags, urgent) = self.tags();
        self.row(|room| {
            let mut spans = vec![self.tags_within(&tags[..urgent], room, urgent > 0)];
            if self.width / 5 >= SHORTEST_BAR {
                spans.push(" ".into());
                spans.extend(bar(
                    self.theme,
                    self.share,
                    self.width / 5,
                    self.theme.player(self.player.id),
                ));
            }
            spans
        })
    }
}

/// `None` if it is short enough as it is.
fn compact(points: u64) -> Option<String> {
    match points {
        ..1_000_000 => None,
        1_000_000..1_000_000_000 => Some(format!("{:.1}M", points as f64 / 1e6)),
        _ => Some(format!("{:.1}G", points as f64 / 1e9)),
    }
}
