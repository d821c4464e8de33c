//! Line mode for the search for an opponent, the daily board, the ladder and profiles.

use anyhow::Result;
use serde_json::json;
use sweepers_api::Client;
use tokio::time::sleep;

use super::console::Console;
use super::listing::{MAX_PAGES, replay_row, row};
use crate::frontend::SearchWait;
use crate::games::daily::Daily;
use crate::games::search::{OFFER_AFTER, Search};
use crate::records::lists;
use crate::records::profile::Profile;
use crate::text::json::Json;
use sweepers_game::Skill;

const DAILY_SCORES_SHOWN: usize = 10;

impl Console {
    /// Reports on a search until it ends. A person can type `bot` or `quit` meanwhile. A script's
    /// input is not read, because it holds the moves for the race.
    pub(super) async fn show_search(
        &mut self,
        search: &mut Search,
        bot: Skill,
    ) -> Result<SearchWait> {
        let mut interruption = self.interruption()?;
        let mut reported_count = None;
        let mut will_offer_bot = self.is_typed();
        self.remark("Searching for an opponent.").await?;
        while search.outcome().is_none() {
            if let Some((searching, others)) = search.queue()
                && reported_count != Some(searching)
            {
                reported_count = Some(searching);
                let line = || json!({"event": "searching", "searching": searching, "others": others.json()});
                self.say(&search.describe().join("\n"), line).await?;
            }
            tokio::select! {
                () = &mut interruption => return Ok(SearchWait::GaveUp),
                () = sleep(OFFER_AFTER.saturating_sub(search.waited())), if will_offer_bot => {
                    will_offer_bot = false;
                    let pace = bot.pace();
                    let offer =
                        format!("Type `bot` to race a bot while you wait, unrated and at your speed ({pace} 3BV/s).");
                    self.remark(&offer).await?;
                }
                () = search.changed() => {}
                answer = self.read_answer(), if self.is_typed() => match answer.as_deref() {
                    None | Some("quit" | "exit") => return Ok(SearchWait::GaveUp),
                    Some("bot") => return Ok(SearchWait::Practises),
                    Some(_) => self.remark("While searching, you can type `bot` or `quit`.").await?,
                },
            }
        }
        Ok(SearchWait::ToTheEnd)
    }

    /// Holds the daily board back until somebody is there to play it, since showing it starts the
    /// clock. Returns whether to play. A command in that line is carried out once the board is
    /// dealt.
    pub(super) async fn wait_for_first_line(&mut self) -> Result<bool> {
        self.remark("Press Enter to see the board and start the clock.")
            .await?;
        let mut interruption = self.interruption()?;
        let line = tokio::select! {
            line = self.read_line() => line,
            () = &mut interruption => None,
        };
        let Some(line) = line else { return Ok(false) };
        match line.trim().to_lowercase().as_str() {
            "n" | "no" | "quit" | "exit" => return Ok(false),
            "y" | "yes" => {}
            _ => self.put_back(line),
        }
        Ok(true)
    }

    pub async fn show_daily(&mut self, daily: &Daily) -> Result<()> {
        let mut lines = vec![format!("The daily board of {}.", daily.today.day)];
        lines.extend(daily.describe());
        lines.extend(daily.scores.iter().take(DAILY_SCORES_SHOWN).map(row));
        lines.extend(daily.share().map(|share| format!("To share: {share}")));
        self.say(&lines.join("\n"), || daily.json()).await
    }

    /// Prints the first page of the ladder, or `all` the pages.
    pub async fn list_ladder(&mut self, client: &Client, all: bool) -> Result<()> {
        let mut page = lists::ladder(client, String::new()).await?;
        self.list(
            &page.players,
            row,
            "Nobody is on the ladder yet. It takes about a dozen quick matches to get in.",
        )
        .await?;
        for _ in 1..MAX_PAGES {
            if page.next_page_token.is_empty() {
                break;
            } else if !all {
                return self.remark("There are more, which --all lists too.").await;
            }
            page = lists::ladder(client, page.next_page_token).await?;
            self.list(&page.players, row, "").await?;
        }
        Ok(())
    }

    pub async fn show_profile(&mut self, profile: &Profile) -> Result<()> {
        let mut lines = vec![profile.title()];
        lines.extend(profile.describe());
        if !profile.ratings.is_empty() {
            let ratings: Vec<_> = profile
                .ratings
                .iter()
                .map(|rating| format!("{rating:.0}"))
                .collect();
            add_section(&mut lines, "After each race:", vec![ratings.join(" ")]);
        }
        add_section(
            &mut lines,
            "Bests:",
            profile.bests.iter().map(row).collect(),
        );
        add_section(
            &mut lines,
            "Recent games:",
            profile.games.iter().map(replay_row).collect(),
        );
        self.say(&lines.join("\n"), || profile.json()).await
    }
}

/// Adds a heading with its rows indented below it, unless there are no rows.
fn add_section(lines: &mut Vec<String>, heading: &str, rows: Vec<String>) {
    if !rows.is_empty() {
        lines.push(heading.to_owned());
        lines.extend(rows.iter().map(|row| format!("  {row}")));
    }
}
