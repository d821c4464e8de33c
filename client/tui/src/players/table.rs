//! Going from a table to its replays and its people's profiles, and on from those.

use anyhow::{Result, ensure};
use ratatui::text::Line;
use sweepers_api::{Client, View, pb};
use sweepers_core::context::ClientContext;
use sweepers_core::records::lists;
use sweepers_core::records::profile::{self, Profile};
use sweepers_core::replay::Replay;
use sweepers_core::room::situation;

use super::profile::{Page, confirm_erasing, overview};
use super::row::Row;
use crate::dialog::shown_in_place;
use crate::playback;
use crate::ui::Ui;
use crate::widgets::Menu;

/// Profiles that can be open one from another.
const DEEPEST: u32 = 8;

/// One server, as somebody looks through it.
#[derive(Clone, Copy)]
pub struct Browser<'a> {
    client: &'a Client,
    context: &'a ClientContext,
    depth: u32,
}

impl<'a> Browser<'a> {
    pub fn new(client: &'a Client, context: &'a ClientContext) -> Self {
        Self {
            client,
            context,
            depth: 0,
        }
    }

    /// Returns true if the item that is no row was chosen, and false for going back.
    pub async fn browse(self, ui: &mut Ui, menu: &mut Menu<Option<Row>>) -> Result<bool> {
        while let Some(choice) = ui.ask(menu).await? {
            let Some(row) = choice else { return Ok(true) };
            let opened = match row.replay_id.filter(|_| !menu.was_other_key()) {
                Some(id) => self.watch(ui, &id).await,
                None => self.choose_profile(ui, row.people).await,
            };
            menu.error = shown_in_place(opened)?.err();
        }
        Ok(false)
    }

    async fn watch(self, ui: &mut Ui, id: &str) -> Result<()> {
        ensure!(!id.is_empty(), "that one has no replay");
        let replay = ui
            .wait_for(
                self.client.address(),
                Replay::fetch(&*self.context.platform, self.client, id, None),
            )
            .await?;
        playback::watch(ui, replay, self.context).await
    }

    async fn choose_profile(
        self,
        ui: &mut Ui,
        mut people: Vec<(String, pb::GetProfileRequest)>,
    ) -> Result<()> {
        ensure!(!people.is_empty(), "nobody there has a profile");
        if people.len() == 1 {
            return self.show_profile(ui, people.remove(0).1).await;
        }
        let mut menu = Menu::new("Whose profile?");
        people
            .into_iter()
            .for_each(|(name, whose)| menu.add(name, "", whose));
        while let Some(whose) = ui.ask(&mut menu).await? {
            menu.error = shown_in_place(self.show_profile(ui, whose).await)?.err();
        }
        Ok(())
    }

    /// Of those who are seated in `room`, by their standing.
    pub async fn show_players(self, ui: &mut Ui, room: &View) -> Result<()> {
        let whose = |player_id| pb::GetProfileRequest {
            room: room.room().to_owned(),
            player_id,
            ..Default::default()
        };
        self.choose_profile(
            ui,
            situation::standings(room)
                .iter()
                .map(|it| (it.name.clone(), whose(it.id)))
                .collect(),
        )
        .await
    }

    /// The default request is for the viewer's own, from which they can erase themselves.
    pub async fn show_profile(self, ui: &mut Ui, whose: pb::GetProfileRequest) -> Result<()> {
        ensure!(self.depth < DEEPEST, "go back a little first");
        let (deeper, is_own) = (
            Self {
                depth: self.depth + 1,
                ..self
            },
            whose == pb::GetProfileRequest::default(),
        );
        let profile = ui
            .wait_for(self.client.address(), Profile::fetch(self.client, whose))
            .await?;
        let mut menu = overview(&profile, is_own, &ui.look.theme);
        while let Some(page) = ui.ask(&mut menu).await? {
            let mut table = match page {
                Page::Games => Row::table(
                    format!("Recent games of {}", profile.title()),
                    &profile.games,
                ),
                Page::Bests => Row::table(format!("Bests of {}", profile.title()), &profile.bests),
                Page::Erase if confirm_erasing(ui).await? => {
                    return ui
                        .wait_for(
                            self.client.address(),
                            profile::erase(&*self.context.platform, self.client),
                        )
                        .await;
                }
                Page::Erase => continue,
            };
            Box::pin(deeper.browse(ui, &mut table)).await?;
        }
        Ok(())
    }

    pub async fn show_ladder(self, ui: &mut Ui) -> Result<()> {
        let mut page_token = String::new();
        loop {
            let page = ui
                .wait_for(
                    self.client.address(),
                    lists::ladder(self.client, page_token),
                )
                .await?;
            let mut menu = Row::table("The ladder", &page.players);
            if page.players.is_empty() {
                menu.heading.push(Line::from(
                    "Nobody's rating is settled yet. That takes about a dozen races.",
                ));
            }
            if !page.next_page_token.is_empty() {
                menu.append("Further down", None);
            }
            if !self.browse(ui, &mut menu).await? {
                return Ok(());
            }
            page_token = page.next_page_token;
        }
    }
}
