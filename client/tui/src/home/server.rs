//! What a server offers beside its rooms, and what is going on there.

use std::time::Duration;

use anyhow::Result;
use sweepers_api::{Address, pb};
use sweepers_core::context::ClientContext;
use sweepers_core::games;
use sweepers_core::games::quick_match;
use sweepers_core::records::archive::Archive;
use sweepers_core::records::lists;
use sweepers_core::text::error_text;
use sweepers_core::text::words;
use tokio::time::sleep;

use crate::players::Browser;
use crate::ui::Ui;

/// A screen that is left open asks less and less often.
const FIRST_PAUSE: Duration = Duration::from_secs(4);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const ROOMS_SHOWN: u32 = 20;

#[derive(Clone, Copy)]
pub enum Offer {
    QuickMatch,
    Daily,
    World,
    Ladder,
    Profile,
}

impl Offer {
    pub const ALL: [Self; 5] = [
        Self::QuickMatch,
        Self::Daily,
        Self::World,
        Self::Ladder,
        Self::Profile,
    ];

    /// Its label, and a word on it.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::QuickMatch => ("Quick match", "a rated race"),
            Self::Daily => ("Daily", "today's board, one try"),
            Self::World => ("World", "one endless board"),
            Self::Ladder => ("Ladder", ""),
            Self::Profile => ("Profile", ""),
        }
    }

    pub async fn take(self, ui: &mut Ui, context: &ClientContext, server: &Address) -> Result<()> {
        let client = context.client(&server.clone().into())?;
        let browser = Browser::new(&client, context);
        match self {
            Self::QuickMatch => quick_match::play(ui, context, server).await,
            Self::Daily => games::daily(ui, context, Archive::Server(server.clone())).await,
            Self::World => games::world(ui, context, Archive::Server(server.clone()), None).await,
            Self::Ladder => browser.show_ladder(ui).await,
            Self::Profile => {
                browser
                    .show_profile(ui, pb::GetProfileRequest::default())
                    .await
            }
        }
    }
}

/// What is going on.
#[derive(Default)]
pub struct Happenings {
    pub sentences: Vec<String>,
    /// Those with players first.
    pub rooms: Vec<pb::RoomSummary>,
}

impl Happenings {
    /// For a screen that has asked so many times already. Without a server there are none, ever.
    pub async fn next(context: &ClientContext, asked: u32) -> Self {
        let Some(client) = context
            .server
            .as_ref()
            .and_then(|server| context.reader(server).ok())
        else {
            return std::future::pending().await;
        };
        sleep(FIRST_PAUSE.saturating_mul(asked).min(LONGEST_PAUSE)).await;
        let rooms = client.call(pb::ListRoomsRequest {
            page_size: ROOMS_SHOWN,
            ..Default::default()
        });
        match tokio::join!(lists::overview(&client), rooms) {
            (sentences, Ok(page)) => Self {
                sentences,
                rooms: page.rooms,
            },
            (_, Err(status)) => Self {
                sentences: vec![words::sentence(&error_text::error(&status.into()))],
                rooms: Vec::new(),
            },
        }
    }
}
