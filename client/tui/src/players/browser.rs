//! Navigates a server's records. A table leads to replays and profiles, and a profile leads to
//! further tables.

use anyhow::{Result, ensure};
use sweepers_api::{Client, View, pb};
use sweepers_core::context::ClientContext;
use sweepers_core::records::lists;
use sweepers_core::records::profile::{self, Profile};
use sweepers_core::replay::Replay;
use sweepers_core::room::situation;

use super::profile::{confirm_erasing, profile_table};
use super::row_links::RowLinks;
use crate::dialog::error_as_message;
use crate::playback;
use crate::ui::Ui;
use crate::widgets::{Menu, TableChoice, TableScreen};

/// How many profiles can be open at once, each opened from the one before. It bounds the recursion.
const MAX_PROFILE_DEPTH: u32 = 8;

/// Why [`ArchiveBrowser::browse`] has returned.
#[derive(PartialEq)]
pub enum TableExit {
    Back,
    /// The item that the caller has added to the table.
    OwnItem,
    /// The key that the caller has added to it.
    OwnKey,
    /// The index of another tab.
    Tab(usize),
}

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

    /// Runs a table from [`RowLinks::table`], and opens each row that the player chooses. It returns
    /// when they choose anything else.
    pub async fn browse(
        self,
        ui: &mut Ui,
        table: &mut TableScreen<Option<RowLinks>>,
    ) -> Result<TableExit> {
        while let Some(choice) = ui.ask(table).await? {
            let result = match choice {
                TableChoice::Row(Some(RowLinks {
                    replay_id: Some(id),
                    ..
                })) => self.watch(ui, &id).await,
                TableChoice::Row(Some(links)) | TableChoice::Alternate(Some(links)) => {
                    self.choose_profile(ui, links.profiles).await
                }
                TableChoice::Row(None) => return Ok(TableExit::OwnItem),
                TableChoice::Alternate(None) => Ok(()),
                TableChoice::Tab(index) => return Ok(TableExit::Tab(index)),
                TableChoice::OwnKey => return Ok(TableExit::OwnKey),
            };
            table.page.error = error_as_message(result)?.err();
        }
        Ok(TableExit::Back)
    }

    pub async fn watch(self, ui: &mut Ui, id: &str) -> Result<()> {
        ensure!(!id.is_empty(), "that game has no replay");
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
        ensure!(!profiles.is_empty(), "none of those players has a profile");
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
        ensure!(
            self.depth < MAX_PROFILE_DEPTH,
            "too many profiles are open; close one first"
        );
        let is_own = request == pb::GetProfileRequest::default();
        let deeper = Self {
            depth: self.depth + 1,
            ..self
        };
        let profile = ui
            .wait_for(self.client.address(), Profile::fetch(self.client, request))
            .await?;
        let mut tab = 0;
        loop {
            let mut table = profile_table(&profile, tab, is_own);
            // This call is recursive, so its future has to be boxed.
            match Box::pin(deeper.browse(ui, &mut table)).await? {
                TableExit::Back => return Ok(()),
                TableExit::Tab(index) => tab = index,
                TableExit::OwnKey if confirm_erasing(ui).await? => {
                    let erase = profile::erase(&*self.context.platform, self.client);
                    return ui.wait_for(self.client.address(), erase).await;
                }
                TableExit::OwnKey | TableExit::OwnItem => {}
            }
        }
    }

    /// Shows the best rated players, a page at a time.
    pub async fn show_ladder(self, ui: &mut Ui) -> Result<()> {
        let mut page_token = String::new();
        loop {
            let fetch = lists::ladder(self.client, page_token);
            let page = ui.wait_for(self.client.address(), fetch).await?;
            let mut table = RowLinks::table("The best rated players", &page.players);
            table.empty_text =
                "Nobody is here yet. It takes about a dozen quick matches to get in.";
            if !page.next_page_token.is_empty() {
                table.append("Show more", None);
            }
            if self.browse(ui, &mut table).await? == TableExit::Back {
                return Ok(());
            }
            page_token = page.next_page_token;
        }
    }
}
