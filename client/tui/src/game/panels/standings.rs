//! The panel that lists the players, best first, each with a bar. The viewer is always shown, even
//! if the list is cut short.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_api::pb;
use sweepers_core::room::modes;
use sweepers_core::room::situation;
use sweepers_core::text::columns::fit;
use sweepers_core::text::words;
use sweepers_game::{Mode, Phase};
use unicode_width::UnicodeWidthStr;

use crate::game::board::Animations;
use crate::game::state::RoomState;
use crate::scene::Scene;
use crate::theme::Theme;
use crate::widgets::{add_section, bar};

/// During play the list is reordered at most this often. In a close game the lead changes with
/// every move, and names that jump so often cannot be read.
const REORDER_INTERVAL_MS: u64 = 1_500;
/// A bar that would be narrower than this is left out.
const MIN_BAR_WIDTH: usize = 4;
/// In a panel of at least this width, the points are padded to `POINTS_WIDTH`.
const MIN_WIDTH_TO_PAD_POINTS: usize = 24;
const POINTS_WIDTH: usize = 6;

#[derive(Default)]
pub struct Standings {
    /// The players' ids, in the order shown.
    order: Vec<u32>,
    ordered_at: u64,
    /// Whether `order` is out of date, and waits for the interval to pass.
    is_stale: bool,
}

impl Standings {
    /// Adopts the current order of the players, unless the list was reordered too recently.
    pub fn update_order(&mut self, RoomState { view, now, .. }: &RoomState) {
        let order: Vec<_> = situation::standings(view)
            .iter()
            .map(|player| player.id)
            .collect();
        let has_same_players = order.len() == self.order.len()
            && self.order.iter().all(|&id| view.player(id).is_some());
        let can_wait = view.phase() == Phase::Playing
            && has_same_players
            && (self.ordered_at..self.ordered_at + REORDER_INTERVAL_MS).contains(now);
        self.is_stale = order != self.order && can_wait;
        if order != self.order && !can_wait {
            self.order = order;
            self.ordered_at = *now;
        }
    }

    /// When the list will be reordered, if it is out of date.
    pub fn next_reorder(&self) -> Option<u64> {
        self.is_stale
            .then_some(self.ordered_at + REORDER_INTERVAL_MS)
    }

    pub fn add_to(
        &self,
        state: &RoomState,
        animations: &Animations,
        theme: &Theme,
        area: Rect,
        scene: &mut Scene,
    ) {
        let view = &state.view;
        let (title, footnote) = self.title(state, area.width);
        let inside = add_section(title, area, scene);
        let height = usize::from(inside.height).saturating_sub(usize::from(footnote.is_some()));
        let has_two_rows_each = 2 * self.order.len() <= height;
        let is_cut_short = self.order.len() > height;

        let mode = modes::current(view);
        let best = view
            .players()
            .map(|player| situation::points(view, player))
            .max()
            .unwrap_or(0);
        let mut rows = Vec::new();
        for (place, id) in self.visible_players(height, state.me()) {
            let Some(player) = view.player(id) else {
                continue;
            };
            let name = if is_cut_short && !situation::is_cooperative(view) {
                format!("{place} {}", player.name)
            } else {
                player.name.clone()
            };
            let entry = PlayerEntry {
                state,
                theme,
                player,
                name,
                share: mode.share(view, player, best),
                gain: animations.gain(id),
                width: inside.width.into(),
            };
            if has_two_rows_each {
                rows.extend(entry.two_rows());
            } else {
                rows.push(entry.one_row());
            }
        }
        if let Some(footnote) = footnote {
            rows.push(Line::styled(footnote, theme.dim()));
        }
        scene.add_lines(rows, inside);
    }

    /// The panel's title, and a last line with the details if they do not fit into the title.
    fn title(&self, state: &RoomState, width: u16) -> (String, Option<String>) {
        let mut parts = vec![words::count(self.order.len() as u64, "player")];
        if state.spectators > 0 {
            parts.push(format!("{} watching", state.spectators));
        }
        if state.view.is_locked() {
            parts.push("locked".to_owned());
        }
        let full_title = parts.join(", ");
        // The frame takes two columns on each side of the title.
        let fits = full_title.len() + 4 <= width.into();
        if fits || parts.len() == 1 {
            (full_title, None)
        } else {
            (parts[0].clone(), Some(parts[1..].join(", ")))
        }
    }

    /// The place and id of the first `count` players. If the viewer is further down, they replace
    /// the last of those.
    fn visible_players(&self, count: usize, me: u32) -> Vec<(usize, u32)> {
        let mut ranked = (1..).zip(self.order.iter().copied());
        let mut visible: Vec<_> = ranked.by_ref().take(count).collect();
        if let Some(own) = ranked.find(|&(_, id)| id == me)
            && let Some(last) = visible.last_mut()
        {
            *last = own;
        }
        visible
    }
}

/// One player's entry in the list, which takes one row or two.
struct PlayerEntry<'a> {
    state: &'a RoomState,
    theme: &'a Theme,
    player: &'a pb::Player,
    name: String,
    /// How full the bar is, from 0 to 1.
    share: f64,
    /// The points that the player has just won.
    gain: u64,
    width: usize,
}

impl PlayerEntry<'_> {
    /// Tags that say what the player can do right now. They are shown even if space is tight.
    fn urgent_tags(&self) -> Vec<String> {
        let view = &self.state.view;
        let player = self.player;
        let is_frozen = !player.out
            && view.phase().takes_moves()
            && view.wait_ms(player.id, self.state.now) > 0;
        let mut tags = Vec::new();
        for (applies, tag) in [
            (player.out, "out"),
            (player.away, "away"),
            (is_frozen, "frozen"),
            (player.ready, "ready"),
        ] {
            if applies {
                tags.push(tag.to_owned());
            }
        }
        tags.extend(
            modes::current(view)
                .badges(player)
                .into_iter()
                .map(str::to_owned),
        );
        tags
    }

    /// Tags that say who the player is. They are only shown in an entry of two rows.
    fn other_tags(&self) -> Vec<String> {
        let player = self.player;
        let mut tags = Vec::new();
        if let Some(rating) = &player.rating {
            tags.push(format!("rated {}", words::rating(rating)));
        } else if player.wins > 0 {
            tags.push(words::count(player.wins, "win"));
        }
        // In an endless game a mine resets the score, but the best run still counts.
        let view = &self.state.view;
        if view.mode() == Some(Mode::Versus)
            && !situation::is_match(view)
            && player.best > player.score
        {
            tags.push(format!("best {}", player.best));
        }
        if player.bot {
            tags.push("bot".to_owned());
        }
        if player.host {
            tags.push("host".to_owned());
        }
        tags
    }

    /// As many tags as fit into `width`. The first urgent tag is shown even if it does not fit.
    fn tags_within(&self, urgent: Vec<String>, others: Vec<String>, width: usize) -> Span<'static> {
        let min_count = urgent.len().min(1);
        let mut tags = urgent;
        tags.extend(others);
        let joined = |count: usize| format!(" {}", tags[..count].join(", "));
        let count = (1..=tags.len())
            .rfind(|&count| joined(count).len() <= width)
            .unwrap_or(min_count);
        let text = if count == 0 {
            String::new()
        } else {
            joined(count)
        };
        let style = if self.player.out {
            self.theme.bad()
        } else {
            self.theme.dim()
        };
        Span::styled(text, style)
    }

    /// A row with the name on the left and the points on the right. `middle` gets the number of
    /// free columns, and returns what goes between them. The name is shortened if that needs more.
    fn name_row(&self, middle: impl FnOnce(usize) -> Vec<Span<'static>>) -> Line<'static> {
        let theme = self.theme;
        let view = &self.state.view;
        let mode = modes::current(view);
        let points = compact(situation::points(view, self.player))
            .filter(|_| !situation::is_cooperative(view))
            .unwrap_or_else(|| mode.standing(view, self.player));
        let points_width = if self.width >= MIN_WIDTH_TO_PAD_POINTS {
            POINTS_WIDTH
        } else {
            0
        };
        let points = format!(" {points:>points_width$}");

        // The marker before the name takes one column.
        let free = self.width.saturating_sub(points.len() + 1);
        let middle = middle(free.saturating_sub(self.name.width()));
        let middle_width = middle.iter().map(Span::width).sum();
        let name = fit(&self.name, free.saturating_sub(middle_width));

        let colour = theme.player(self.player.id);
        let (marker, name_style, points_style) = if self.player.id == self.state.me() {
            (theme.glyphs.pointer, colour.bold(), theme.strong())
        } else {
            (theme.glyphs.chip, colour, theme.base())
        };
        let mut spans = vec![
            Span::styled(marker.to_string(), colour),
            Span::styled(name, name_style),
        ];
        spans.extend(middle);
        spans.push(Span::styled(points, points_style));
        spans.into()
    }

    fn bar(&self, width: usize) -> [Span<'static>; 2] {
        bar(
            self.theme,
            self.share,
            width,
            self.theme.player(self.player.id),
        )
    }

    /// The name, the latest gain and the points, and under them the bar and the tags.
    fn two_rows(&self) -> [Line<'static>; 2] {
        let first = self.name_row(|free| {
            let gain = format!(" +{}", self.gain);
            if self.gain > 0 && gain.len() <= free {
                vec![Span::styled(gain, self.theme.good())]
            } else {
                Vec::new()
            }
        });
        // Every bar has the same width, so that they can be compared.
        let free = self.width.saturating_sub(1);
        let has_badges = situation::seeks_mines(&self.state.view);
        let bar_width = if has_badges { free / 3 } else { free / 2 };
        let mut second = vec![Span::raw(" ")];
        second.extend(self.bar(bar_width));
        second.push(self.tags_within(self.urgent_tags(), self.other_tags(), free - bar_width));
        [first, second.into()]
    }

    /// The name, the urgent tags, a short bar and the points.
    fn one_row(&self) -> Line<'static> {
        self.name_row(|free| {
            let mut spans = vec![self.tags_within(self.urgent_tags(), Vec::new(), free)];
            let bar_width = self.width / 5;
            // In Flags, the sides and the queue need those columns.
            if bar_width >= MIN_BAR_WIDTH && !situation::seeks_mines(&self.state.view) {
                spans.push(" ".into());
                spans.extend(self.bar(bar_width));
            }
            spans
        })
    }
}

/// Abbreviates millions and billions. `None` if the number is short enough as it is.
fn compact(points: u64) -> Option<String> {
    match points {
        ..1_000_000 => None,
        1_000_000..1_000_000_000 => Some(format!("{:.1}M", points as f64 / 1e6)),
        _ => Some(format!("{:.1}G", points as f64 / 1e9)),
    }
}
