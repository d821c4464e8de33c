//! Navigates a server's records. A table leads to replays and profiles, and a profile leads to
//! further tables.

use anyhow::{Result, ensure};
use ratatui::text::Line;
use sweepers_api::{Client, View, pb};
use sweepers_core::context::ClientContext;
use sweepers_core::records::lists;
use sweepers_core::records::profile::{self, Profile};
use sweepers_core::replay::Replay;
use sweepers_core::room::situation;

use super::profile::{ProfilePage, confirm_erasing, overview};
use super::row_links::RowLinks;
use crate::dialog::error_as_message;
use crate::playback;
use crate::ui::Ui;
use crate::widgets::Menu;

/// How many profiles can be open at once, each opened from the one before. It bounds the recursion.
const MAX_PROFILE_DEPTH: u32 = 8;

/// Opens the replays and profiles of one server.
#[derive(Clone, Copy)]
pub struct ArchiveBrowser<'a> {
    client: &'a Client,
    context: &'a ClientContext,
    /// How many profiles are open already.
    depth: u32,
}

impl<'a> ArchiveBrowser<'a> {
    pub fn new(client: &'a Client, context: &'a ClientContext) -> Self {
        Self {
            client,
            context,
            depth: 0,
        }
    }

    /// Runs a table from [`RowLinks::table`], and opens each row that the player chooses. Returns
    /// true if they choose the caller's own item, and false if they go back.
    pub async fn browse(self, ui: &mut Ui, menu: &mut Menu<Option<RowLinks>>) -> Result<bool> {
        while let Some(choice) = ui.ask(menu).await? {
            let Some(links) = choice else { return Ok(true) };
            let result = match links.replay_id {
                Some(id) if !menu.used_alternate_key() => self.watch(ui, &id).await,
                _ => self.choose_profile(ui, links.profiles).await,
            };
            menu.error = error_as_message(result)?.err();
        }
        Ok(false)
    }

    async fn watch(self, ui: &mut Ui, id: &str) -> Result<()> {
        ensure!(!id.is_empty(), "that one has no replay");
        let fetch = Replay::fetch(&*self.context.platform, self.client, id, None);
        let replay = ui.wait_for(self.client.address(), fetch).await?;
        playback::watch(ui, replay, self.context).await
    }

    /// Shows one of `profiles`, and first asks which if there are several.
    async fn choose_profile(
        self,
        ui: &mut Ui,
        mut profiles: Vec<(String, pb::GetProfileRequest)>,
    ) -> Result<()> {
        ensure!(!profiles.is_empty(), "nobody there has a profile");
        if profiles.len() == 1 {
            let (_, request) = profiles.remove(0);
            return self.show_profile(ui, request).await;
        }
        let mut menu = Menu::new("Whose profile?");
        for (name, request) in profiles {
            menu.add(name, "", request);
        }
        while let Some(request) = ui.ask(&mut menu).await? {
            menu.error = error_as_message(self.show_profile(ui, request).await)?.err();
        }
        Ok(())
    }

    /// Offers the profiles of the players in `room`, in the order of the standings.
    pub async fn show_players(self, ui: &mut Ui, room: &View) -> Result<()> {
        let request = |player_id| pb::GetProfileRequest {
            room: room.room().to_owned(),
            player_id,
            ..Default::default()
        };
        let profiles = situation::standings(room)
            .iter()
            .map(|player| (player.name.clone(), request(player.id)))
            .collect();
        self.choose_profile(ui, profiles).await
    }

    /// Shows the profile that `request` fetches. The default request fetches the player's own, from
    /// which they can erase themselves.
    pub async fn show_profile(self, ui: &mut Ui, request: pb::GetProfileRequest) -> Result<()> {
        ensure!(self.depth < MAX_PROFILE_DEPTH, "go back a little first");
        let is_own = request == pb::GetProfileRequest::default();
        let deeper = Self {
            depth: self.depth + 1,
            ..self
        };
        let profile = ui
            .wait_for(self.client.address(), Profile::fetch(self.client, request))
            .await?;
        let mut menu = overview(&profile, is_own, &ui.look.theme);
        while let Some(page) = ui.ask(&mut menu).await? {
            let mut table = match page {
                ProfilePage::Games => RowLinks::table(
                    format!("Recent games of {}", profile.title()),
                    &profile.games,
                ),
                ProfilePage::Bests => {
                    RowLinks::table(format!("Bests of {}", profile.title()), &profile.bests)
                }
                ProfilePage::Erase if confirm_erasing(ui).await? => {
                    let erase = profile::erase(&*self.context.platform, self.client);
                    return ui.wait_for(self.client.address(), erase).await;
                }
                ProfilePage::Erase => continue,
            };
            // This call is recursive, so its future has to be boxed.
            Box::pin(deeper.browse(ui, &mut table)).await?;
        }
        Ok(())
    }

    /// Shows the best rated players, a page at a time.
    pub async fn show_ladder(self, ui: &mut Ui) -> Result<()> {
        let mut page_token = String::new();
        loop {
            let fetch = lists::ladder(self.client, page_token);
            let page = ui.wait_for(self.client.address(), fetch).await?;
            let mut menu = RowLinks::table("The ladder", &page.players);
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
