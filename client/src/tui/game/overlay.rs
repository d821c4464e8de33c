//! What can lie over the game and take its input: help, questions, chat and the host's menu.

use crossterm::event::{KeyCode, MouseEventKind};
use sweepers_game::{ChatText, Level, Options};

use super::{Effect, Game};
use crate::order::Order;
use crate::situation;
use crate::tui::menus::{Dialog, Menu, Purpose, RulesForm, Step, edit};
use crate::tui::terminal::Input;

pub enum Overlay {
    Help,
    Invite,
    ConfirmRestart,
    /// Holds what a yes does.
    ConfirmQuit(Vec<Effect>),
    Chat(String),
    Host(Menu<HostChoice>),
    Settings(RulesForm),
}

#[derive(Clone)]
pub enum HostChoice {
    Order(Order),
    Settings,
    Bot(Level),
    /// Asks which player, and then gives this order about them.
    Player(&'static str, fn(u32) -> Order),
}

impl Game {
    /// Returns what lies over the game afterwards.
    pub(super) fn input_to(&mut self, overlay: Overlay, input: Input) -> Option<Overlay> {
        let key = if let Input::Key(key) = input { Some(key) } else { None };
        let clicked = matches!(input, Input::Mouse(event) if matches!(event.kind, MouseEventKind::Down(_)));
        let yes = key.is_some_and(|key| matches!(key.code, KeyCode::Char('y' | 'Y')));
        match overlay {
            Overlay::Host(mut menu) => match menu.input(input, &self.look) {
                Step::Stay => Some(Overlay::Host(menu)),
                Step::Back => None,
                Step::Done(choice) => self.host_chose(choice),
            },
            Overlay::Settings(mut form) => match form.input(input, &self.look) {
                Step::Stay => Some(Overlay::Settings(form)),
                Step::Back => None,
                Step::Done(filled) => self.close_with(Order::Configure(filled.options)),
            },
            Overlay::Chat(mut text) => match key.map(|key| key.code) {
                Some(KeyCode::Esc) => None,
                Some(KeyCode::Enter) if text.trim().is_empty() => None,
                Some(KeyCode::Enter) => self.close_with(Order::Say(text)),
                _ => {
                    match input {
                        Input::Mouse(event) => self.mouse_event(event),
                        _ => key.into_iter().for_each(|key| edit(&mut text, key, ChatText::MAX)),
                    }
                    Some(Overlay::Chat(text))
                }
            },
            Overlay::ConfirmRestart if yes => self.close_with(Order::Restart(self.view.progress().stage)),
            Overlay::ConfirmQuit(effects) if yes => {
                self.effects.extend(effects);
                None
            }
            overlay => (key.is_none() && !clicked).then_some(overlay),
        }
    }

    pub(super) fn open_host_menu(&mut self) {
        if !self.view.me().is_some_and(|me| me.host) {
            let host = self.view.players().find(|player| player.host);
            return self.notify(
                host.map_or("This room has no host.".to_owned(), |host| {
                    format!("Only {} is host.", host.name)
                }),
            );
        }
        if situation::is_solo(&self.view.settings()) {
            self.overlay = self.host_chose(HostChoice::Settings);
            return;
        }
        let locked = self.view.is_locked();
        let mut menu = Menu::new("Host");
        menu.add("Change the rules", "from the next stage", HostChoice::Settings);
        for &level in Level::ALL {
            menu.add(
                format!("Add a bot: {}", level.name()),
                "it plays while you are here",
                HostChoice::Bot(level),
            );
        }
        let lock = if locked {
            ("Unlock the room", "lets newcomers in")
        } else {
            ("Lock the room", "keeps newcomers out")
        };
        menu.add(lock.0, lock.1, HostChoice::Order(Order::Lock(!locked)));
        if self.view.players().len() > 1 {
            menu.add(
                "Remove a player",
                "they cannot come back",
                HostChoice::Player("Remove whom?", Order::Remove),
            );
            menu.add("Pass the role on", "", HostChoice::Player("Who shall be host?", Order::PassHost));
        }
        self.overlay = Some(Overlay::Host(menu));
    }

    fn close_with(&mut self, order: Order) -> Option<Overlay> {
        self.order(order);
        None
    }

    fn host_chose(&mut self, choice: HostChoice) -> Option<Overlay> {
        match choice {
            HostChoice::Order(order) => self.close_with(order),
            HostChoice::Bot(level) => {
                self.effects.push(Effect::AddBot(level));
                None
            }
            HostChoice::Settings => {
                let settings = self.view.next_settings().unwrap_or(self.view.settings());
                let purpose = if situation::is_solo(&settings) { Purpose::Solo } else { Purpose::Change };
                Some(Overlay::Settings(RulesForm::new(
                    purpose,
                    Options::try_from(settings).unwrap_or_default(),
                )))
            }
            HostChoice::Player(title, order) => {
                let mut menu = Menu::new(title);
                for player in self.view.players().filter(|player| player.id != self.me()) {
                    menu.add(
                        &player.name,
                        if player.bot { "bot" } else { "" },
                        HostChoice::Order(order(player.id)),
                    );
                }
                Some(Overlay::Host(menu))
            }
        }
    }
}
