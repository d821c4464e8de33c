//! The home screen: the name, the entries, and a word on the one that is chosen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Widget};
use sweepers_api::{pb, printable};
use sweepers_core::platform::{Environment, Route};
use sweepers_core::text::columns::fit;
use sweepers_core::text::words;
use sweepers_game::PlayerName;

use super::server::{Happenings, Offer};
use crate::theme::Theme;
use crate::ui::{Dialog, Input, Look, Reaction, Screen};
use crate::widgets::{Menu, centred, large, lines, section, take_top, wrap};

const NAME: &str = "SWEEPERS";
/// The name's width and height in dots.
const NAME_DOTS: (u16, u16) = (41, 5);
/// The name in its smallest dots, a blank line and the tagline.
const SMALLEST_TITLE: u16 = 5;
const MENU_WIDTH: u16 = 46;
/// The frame, a blank line and the buttons.
const MENU_EDGE: u16 = 4;
const ERROR_ROWS: u16 = 3;
/// What the box beside the menu keeps, when it shares its place.
const ABOUT_ROWS: u16 = 6;
/// The least and the most for the box beside the menu.
const ABOUT_WIDTH: (u16, u16) = (28, 50);

#[derive(Clone, Copy)]
pub enum Choice {
    Offer(Offer),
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

impl Choice {
    fn about(self) -> &'static str {
        match self {
            Self::Offer(Offer::QuickMatch) => {
                "Race whoever else is searching, for your rating. While nobody is, a bot keeps you company."
            }
            Self::Offer(Offer::Daily) => {
                "One board a day that needs no guess, and one try at it. Keep your streak going."
            }
            Self::Offer(Offer::World) => {
                "An endless board that never needs a guess. Everybody on a server digs in the same one, and it keeps all that they do."
            }
            Self::Offer(Offer::Ladder) => "The best rated players who have raced lately.",
            Self::Offer(Offer::Profile) => {
                "Your rating and how it has gone, your bests and your recent games."
            }
            Self::Bots => {
                "Race bots on one board, from a beginner's pace to a champion's. Or clear it together, or duel for its mines."
            }
            Self::Solo => {
                "Just you and the clock. Hints and odds are a key away, and after a mine you are told whether the guess was forced."
            }
            Self::Host => "Choose the rules, and pass one line on. Friends need nothing but ssh.",
            Self::Join => "Take a seat in a game that others are playing.",
            Self::Drill => {
                "Short positions with a provable answer: the ones that you have missed, and every pattern in turn. The first ones teach the game."
            }
            Self::Stats => {
                "Your solo games in figures and charts, each with a review of every move."
            }
            Self::Scores => {
                "The best times and runs, of this week and of all time, each with its replay."
            }
            Self::Replays => {
                "Watch any stage that you have played, move by move, with the odds as they stood."
            }
            Self::Name => "What other players call you.",
            Self::Settings => "The theme, plain ASCII, the bell, dragging and animation.",
        }
    }
}

pub struct Home {
    menu: Menu<Choice>,
    entries: u16,
    tagline: &'static str,
    /// The size of the name's dots, or 0 for no name.
    dot: u16,
    /// Rows above and below the title.
    air: u16,
    title: Rect,
    about: Rect,
    now: Rect,
    /// On the player's server, once it has answered.
    pub happenings: Option<Happenings>,
}

impl Home {
    pub fn new(name: &PlayerName, has_server: bool, environment: &Environment) -> Self {
        let (host, join) = match environment.route {
            Route::Gateway(_) => ("a room for friends", "a room on this server"),
            Route::Direct => ("a game for friends", "a friend, or a server"),
        };
        let offered = |offer: Offer| {
            (has_server || matches!(offer, Offer::Daily | Offer::World)).then_some((
                offer.words().0,
                offer.words().1,
                Choice::Offer(offer),
            ))
        };
        let entries = [
            offered(Offer::QuickMatch),
            Some(("Play", "against bots", Choice::Bots)),
            Some(("Solo", "against the clock", Choice::Solo)),
            Some(("Host", host, Choice::Host)),
            Some(("Join", join, Choice::Join)),
            offered(Offer::Daily),
            offered(Offer::World),
            Some(("Drill", "learn the patterns", Choice::Drill)),
            Some(("Stats", "", Choice::Stats)),
            offered(Offer::Ladder),
            offered(Offer::Profile),
            Some(("Scores", "", Choice::Scores)),
            Some(("Replays", "", Choice::Replays)),
            Some(("Name", name.as_str(), Choice::Name)),
            Some(("Settings", "", Choice::Settings)),
        ];
        let mut menu = Menu::new("Sweepers");
        entries
            .iter()
            .flatten()
            .for_each(|&(label, detail, choice)| menu.add(label, detail, choice));
        let tagline = environment
            .notice
            .unwrap_or("Minesweeper, with other people");
        let (entries, none) = (entries.iter().flatten().count() as u16, Rect::ZERO);
        Self {
            menu,
            entries,
            tagline,
            dot: 0,
            air: 0,
            title: none,
            about: none,
            now: none,
            happenings: None,
        }
    }

    /// Keeps the selection of an `earlier` one.
    pub fn after(self, mut earlier: Self, error: Option<String>) -> Self {
        earlier.menu.error = error;
        Self {
            menu: self.menu.after(earlier.menu),
            happenings: earlier.happenings,
            ..self
        }
    }

    fn draw_happenings(&self, happenings: &Happenings, theme: &Theme, buffer: &mut Buffer) {
        let inside = section(theme, "Now", self.now, buffer);
        let sentences = happenings
            .sentences
            .iter()
            .flat_map(|text| wrap(text, inside.width));
        let room = |room: &pb::RoomSummary| {
            let rules = room.settings.unwrap_or_default();
            let state = match room.players {
                0 => "empty".to_owned(),
                players if players >= rules.max_players => "full, to watch".to_owned(),
                players => format!("{players} playing"),
            };
            let detail = format!(" {}, {state}", words::mode(&rules));
            let name = fit(
                &printable(&room.room),
                usize::from(inside.width).saturating_sub(detail.len()),
            );
            Line::from(vec![Span::raw(name), Span::styled(detail, theme.dim())])
        };
        lines(
            sentences
                .map(|row| Line::styled(row, theme.strong()))
                .chain(happenings.rooms.iter().map(room)),
            inside,
            buffer,
        );
    }
}

impl Screen for Home {
    fn arrange(&mut self, window: Rect, look: &Look) {
        let menu_height = self.entries
            + MENU_EDGE
            + if self.menu.error.is_some() {
                ERROR_ROWS
            } else {
                0
            };
        // With the tagline, and air around both if there is room.
        self.air = u16::from(window.height >= menu_height + SMALLEST_TITLE + 2);
        let title_height = |dot: u16| {
            if dot == 0 {
                0
            } else {
                (NAME_DOTS.1 * dot).div_ceil(2) + 2 + 2 * self.air
            }
        };
        let fits = |dot: &u16| {
            NAME_DOTS.0 * dot + 4 <= window.width
                && title_height(*dot) + menu_height <= window.height
        };
        self.dot = [4, 2, 1].into_iter().find(fits).unwrap_or(0);
        let about =
            Some(window.width.saturating_sub(MENU_WIDTH + 2)).filter(|&it| it >= ABOUT_WIDTH.0);
        let about = about.map_or(0, |width| width.min(ABOUT_WIDTH.1));

        let mut rest = centred(window, window.width, title_height(self.dot) + menu_height);
        let title = take_top(&mut rest, title_height(self.dot));
        self.title = centred(
            title,
            (NAME_DOTS.0 * self.dot + 4).max(MENU_WIDTH + about),
            title.height,
        );
        let row = centred(rest, MENU_WIDTH + about, rest.height);
        self.menu.arrange(
            Rect {
                width: row.width - about,
                ..row
            },
            look,
        );
        let menu = self.menu.area();
        self.now = Rect {
            x: row.right() - about,
            width: about,
            ..menu
        };
        self.about = take_top(
            &mut self.now,
            if self.happenings.is_some() {
                ABOUT_ROWS
            } else {
                menu.height
            },
        );
    }

    fn draw(&self, look: &Look, buffer: &mut Buffer) {
        let theme = &look.theme;
        let parts = [self.title, self.about, self.now]
            .into_iter()
            .filter(|part| !part.is_empty());
        let card = parts.fold(self.menu.area(), Rect::union);
        Clear.render(card, buffer);
        Block::new().style(theme.base()).render(card, buffer);
        if self.dot > 0 {
            let mut rows = large(theme, NAME, self.dot.into(), |at| {
                theme.number(at as u8 % 6 + 1)
            });
            rows.extend([
                Line::default(),
                Line::styled(self.tagline, theme.dim()).centered(),
            ]);
            lines(rows, self.title.inner(Margin::new(0, self.air)), buffer);
        }
        self.menu.draw(look, buffer);
        self.happenings
            .iter()
            .for_each(|happenings| self.draw_happenings(happenings, theme, buffer));
        let inside = section(theme, "About", self.about, buffer);
        let text = self.menu.selected().map_or("", |choice| choice.about());
        lines(
            wrap(text, inside.width).into_iter().map(Line::from),
            inside,
            buffer,
        );
    }
}

impl Dialog for Home {
    type Answer = Choice;

    fn input(&mut self, input: Input, look: &Look) -> Reaction<Choice> {
        self.menu.input(input, look)
    }
}
