//! Lays out and draws the home screen: the logo, the main menu, a description of the selected item,
//! and what is happening on the player's server.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Widget};
use sweepers_api::{pb, printable};
use sweepers_core::platform::{Environment, Route};
use sweepers_core::text::columns::fit;
use sweepers_core::text::words;
use sweepers_game::PlayerName;

use super::server::{ServerActivity, ServerFeature};
use crate::theme::Theme;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen};
use crate::widgets::{Menu, centred, large_text, lines, section, take_top, wrap, wrap_styled};

const LOGO: &str = "SWEEPERS";
/// The logo's size, in pixels of the large font.
const LOGO_WIDTH: u16 = 41;
const LOGO_HEIGHT: u16 = 5;
/// The widths of a pixel to try, in columns, from the largest.
const LOGO_SCALES: [u16; 3] = [4, 2, 1];
/// The columns to leave free around the logo, on both sides together.
const LOGO_MARGIN: u16 = 4;
/// The rows that the smallest logo and the tagline take.
const MIN_TITLE_HEIGHT: u16 = 4;
const MENU_WIDTH: u16 = 50;
/// The rows that the menu's frame, a blank line and its buttons take.
const MENU_FIXED_ROWS: u16 = 4;
const ERROR_ROWS: u16 = 3;
/// The height of the About box when the server's activity is shown below it.
const ABOUT_HEIGHT: u16 = 6;
/// The boxes beside the menu are hidden if they would be narrower than this.
const MIN_SIDE_WIDTH: u16 = 28;
const MAX_SIDE_WIDTH: u16 = 50;

/// An item of the main menu.
#[derive(Clone, Copy)]
pub enum HomeChoice {
    Feature(ServerFeature),
    Tutorial,
    Bots,
    Solo,
    Host,
    Join,
    Drill,
    Stats,
    Scores,
    Replays,
    Name,
    Settings,
}

impl HomeChoice {
    /// The description that the About box shows while this item is selected.
    fn about(self) -> &'static str {
        match self {
            Self::Feature(ServerFeature::QuickMatch) => {
                "Race another player on the same board. Winning raises your rating. You can race a bot while you wait."
            }
            Self::Feature(ServerFeature::Daily) => {
                "One try each day, on a board that needs no guess. Compare your time with everybody else's."
            }
            Self::Feature(ServerFeature::World) => {
                "An endless board that never needs a guess. Everybody on a server clears the same one, and their work is saved."
            }
            Self::Feature(ServerFeature::Ladder) => "The players with the highest ratings.",
            Self::Feature(ServerFeature::Profile) => {
                "Your rating, your personal bests and your recent games."
            }
            Self::Tutorial => {
                "Learn Minesweeper in about a minute, by playing a small board step by step."
            }
            Self::Bots => {
                "Play with or against computer players, at three levels and in every kind of game."
            }
            Self::Solo => {
                "Clear a board on your own, as fast as you can. You can ask for hints, and review your moves afterwards."
            }
            Self::Host => {
                "Start a game for friends. They join with one command, and need nothing but ssh."
            }
            Self::Join => "Join a game that somebody else has started.",
            Self::Drill => {
                "Short puzzles that teach the common patterns. The ones that you get wrong come back sooner."
            }
            Self::Stats => "Your solo games: bests, averages, charts, and a review of each game.",
            Self::Scores => "The best results of this week and of all time, with their replays.",
            Self::Replays => "Watch any game that you have played, move by move.",
            Self::Name => "The name that other players see.",
            Self::Settings => "Colours, the size of cells, sound, the mouse and animation.",
        }
    }
}

pub struct Home {
    menu: Menu<HomeChoice>,
    item_count: u16,
    tagline: &'static str,
    /// The width of one pixel of the logo, or 0 if there is no room for a title.
    logo_scale: u16,
    /// The number of blank rows above the title, and again below it.
    title_padding: u16,
    title_area: Rect,
    about_area: Rect,
    activity_area: Rect,
    /// What is happening on the player's server, once it has answered.
    pub activity: Option<ServerActivity>,
}

impl Home {
    /// A newcomer sees the tutorial at the top of the menu, just above the selected item.
    pub fn new(
        name: &PlayerName,
        has_server: bool,
        is_newcomer: bool,
        environment: &Environment,
    ) -> Self {
        let (host, join) = match environment.route {
            Route::Gateway(_) => ("a room for friends", "a room on this server"),
            Route::Direct => ("a game for friends", "a friend, or a server"),
        };
        let feature_item = |feature: ServerFeature| {
            // The daily board and the world can also be played locally.
            let is_available =
                has_server || matches!(feature, ServerFeature::Daily | ServerFeature::World);
            is_available.then_some((
                feature.label(),
                feature.detail(),
                HomeChoice::Feature(feature),
            ))
        };
        let items = [
            is_newcomer.then_some((
                "Tutorial",
                "for those new to Minesweeper",
                HomeChoice::Tutorial,
            )),
            feature_item(ServerFeature::QuickMatch),
            Some(("Play", "against bots", HomeChoice::Bots)),
            Some(("Solo", "against the clock", HomeChoice::Solo)),
            Some(("Host", host, HomeChoice::Host)),
            Some(("Join", join, HomeChoice::Join)),
            feature_item(ServerFeature::Daily),
            feature_item(ServerFeature::World),
            (!is_newcomer).then_some(("Tutorial", "the basics, in a minute", HomeChoice::Tutorial)),
            Some(("Drill", "learn the patterns", HomeChoice::Drill)),
            Some(("Statistics", "", HomeChoice::Stats)),
            feature_item(ServerFeature::Ladder),
            feature_item(ServerFeature::Profile),
            Some(("High scores", "", HomeChoice::Scores)),
            Some(("Replays", "", HomeChoice::Replays)),
            Some(("Name", name.as_str(), HomeChoice::Name)),
            Some(("Settings", "", HomeChoice::Settings)),
        ];
        let mut menu = Menu::new("Sweepers");
        let mut item_count = 0;
        for (label, detail, choice) in items.into_iter().flatten() {
            menu.add(label, detail, choice);
            item_count += 1;
        }
        menu.select(usize::from(is_newcomer));
        menu.is_top_level = true;
        Self {
            menu,
            item_count,
            tagline: environment
                .notice
                .unwrap_or("Minesweeper, with other people"),
            logo_scale: 0,
            title_padding: 0,
            title_area: Rect::ZERO,
            about_area: Rect::ZERO,
            activity_area: Rect::ZERO,
            activity: None,
        }
    }

    /// Takes over the selection and the server's activity from an `earlier` home screen, and shows
    /// `error` in the menu.
    pub fn with_state_of(mut self, earlier: Self, error: Option<String>) -> Self {
        self.menu = self.menu.with_state_of(earlier.menu);
        self.menu.error = error;
        self.activity = earlier.activity;
        self
    }

    /// The rows that the title takes with a logo of the given scale.
    fn title_height(&self, logo_scale: u16) -> u16 {
        if logo_scale == 0 {
            return 0;
        }
        // The tagline follows the logo. The padding goes above, between and below the two.
        (LOGO_HEIGHT * logo_scale).div_ceil(2) + 1 + 3 * self.title_padding
    }

    fn draw_title(&self, theme: &Theme, buffer: &mut Buffer) {
        // The letters take the colours of the numbers 1 to 6 in turn.
        let letter_style = |index| theme.number(index as u8 % 6 + 1);
        let mut rows = large_text(theme, LOGO, self.logo_scale.into(), letter_style);
        if self.title_padding > 0 {
            rows.push(Line::default());
        }
        rows.push(Line::styled(self.tagline, theme.dim()).centered());
        let area = self.title_area.inner(Margin::new(0, self.title_padding));
        lines(rows, area, buffer);
    }

    fn draw_activity(&self, activity: &ServerActivity, theme: &Theme, buffer: &mut Buffer) {
        let inside = section(theme, "Now", self.activity_area, buffer);
        let mut rows = Vec::new();
        for sentence in &activity.sentences {
            rows.extend(wrap_styled(sentence, inside.width, theme.strong()));
        }
        for room in &activity.rooms {
            rows.push(room_line(room, inside.width, theme));
        }
        lines(rows, inside, buffer);
    }

    fn draw_about(&self, theme: &Theme, buffer: &mut Buffer) {
        let inside = section(theme, "About", self.about_area, buffer);
        let text = self.menu.selected().map_or("", |choice| choice.about());
        let rows = wrap(text, inside.width).into_iter().map(Line::from);
        lines(rows, inside, buffer);
    }
}

/// A room's name, its mode and how full it is, fitted to `width`.
fn room_line(room: &pb::RoomSummary, width: u16, theme: &Theme) -> Line<'static> {
    let rules = room.settings.unwrap_or_default();
    let state = match room.players {
        0 => "empty".to_owned(),
        players if players >= rules.max_players => "full".to_owned(),
        players => format!("{players} playing"),
    };
    let detail = format!(" {}, {state}", words::mode(&rules));
    let name_width = usize::from(width).saturating_sub(detail.len());
    let name = fit(&printable(&room.room), name_width);
    Line::from(vec![Span::raw(name), Span::styled(detail, theme.dim())])
}

impl Screen for Home {
    fn arrange(&mut self, window: Rect, look: &LookAndFeel) {
        let mut menu_height = self.item_count + MENU_FIXED_ROWS;
        if self.menu.error.is_some() {
            menu_height += ERROR_ROWS;
        }
        let has_room_for_padding = window.height >= menu_height + MIN_TITLE_HEIGHT + 3;
        self.title_padding = u16::from(has_room_for_padding);
        let fits = |&scale: &u16| {
            LOGO_WIDTH * scale + LOGO_MARGIN <= window.width
                && self.title_height(scale) + menu_height <= window.height
        };
        self.logo_scale = LOGO_SCALES.into_iter().find(fits).unwrap_or(0);

        let free_width = window.width.saturating_sub(MENU_WIDTH + 2);
        let side_width = if free_width >= MIN_SIDE_WIDTH {
            free_width.min(MAX_SIDE_WIDTH)
        } else {
            0
        };
        let body_width = MENU_WIDTH + side_width;

        let title_height = self.title_height(self.logo_scale);
        let title_width = (LOGO_WIDTH * self.logo_scale + LOGO_MARGIN).max(body_width);
        let mut content = centred(window, window.width, title_height + menu_height);
        let title_rows = take_top(&mut content, title_height);
        self.title_area = centred(title_rows, title_width, title_rows.height);

        let body = centred(content, body_width, content.height);
        let menu_area = Rect {
            width: body.width - side_width,
            ..body
        };
        self.menu.arrange(menu_area, look);

        // The boxes beside the menu are together as high as it is.
        let mut side = Rect {
            x: body.right() - side_width,
            width: side_width,
            ..self.menu.area()
        };
        let about_height = if self.activity.is_some() {
            ABOUT_HEIGHT
        } else {
            side.height
        };
        self.about_area = take_top(&mut side, about_height);
        self.activity_area = side;
    }

    fn draw(&self, look: &LookAndFeel, buffer: &mut Buffer) {
        let theme = &look.theme;
        // Erase the backdrop from one rectangle that encloses all the parts.
        let mut bounds = self.menu.area();
        for area in [self.title_area, self.about_area, self.activity_area] {
            if !area.is_empty() {
                bounds = bounds.union(area);
            }
        }
        Clear.render(bounds, buffer);
        Block::new().style(theme.base()).render(bounds, buffer);

        if self.logo_scale > 0 {
            self.draw_title(theme, buffer);
        }
        self.menu.draw(look, buffer);
        if let Some(activity) = &self.activity {
            self.draw_activity(activity, theme, buffer);
        }
        self.draw_about(theme, buffer);
    }
}

impl Dialog for Home {
    type Answer = HomeChoice;

    fn input(&mut self, input: Input, look: &LookAndFeel) -> DialogStep<HomeChoice> {
        self.menu.input(input, look)
    }
}
