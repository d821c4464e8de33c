//! What the home screen shows of a server: the features that it has besides rooms, and its current
//! activity.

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

use crate::players::ArchiveBrowser;
use crate::ui::Ui;

/// Each poll waits this much longer than the last, so that an idle screen costs the server little.
const POLL_INTERVAL_STEP: Duration = Duration::from_secs(4);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(120);
const MAX_ROOMS_SHOWN: u32 = 20;

/// Something that a server offers besides its rooms.
#[derive(Clone, Copy)]
pub enum ServerFeature {
    QuickMatch,
    Daily,
    World,
    Ladder,
    Profile,
}

impl ServerFeature {
    pub const ALL: [Self; 5] = [
        Self::QuickMatch,
        Self::Daily,
        Self::World,
        Self::Ladder,
        Self::Profile,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::QuickMatch => "Quick match",
            Self::Daily => "Daily",
            Self::World => "World",
            Self::Ladder => "Ladder",
            Self::Profile => "Profile",
        }
    }

    /// The text beside its label in the main menu.
    pub fn detail(self) -> &'static str {
        match self {
            Self::QuickMatch => "a rated race",
            Self::Daily => "today's board, one try",
            Self::World => "one endless board",
            Self::Ladder | Self::Profile => "",
        }
    }

    /// Runs the feature on `server`, until the player leaves it.
    pub async fn open(self, ui: &mut Ui, context: &ClientContext, server: &Address) -> Result<()> {
        let client = context.client(&server.clone().into())?;
        let browser = ArchiveBrowser::new(&client, context);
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

/// What is happening on a server right now.
#[derive(Default)]
pub struct ServerActivity {
    /// An overview of the server, or the reason why it could not be fetched.
    pub sentences: Vec<String>,
    /// The listed rooms. Those with players come first.
    pub rooms: Vec<pb::RoomSummary>,
}

impl ServerActivity {
    /// Waits, and then fetches the activity. The wait grows with `poll_count`, the number of
    /// earlier polls. If the player has no server, this never returns.
    pub async fn poll(context: &ClientContext, poll_count: u32) -> Self {
        let Some(Ok(client)) = context
            .server
            .as_ref()
            .map(|server| context.connect_for_reading(server))
        else {
            return std::future::pending().await;
        };
        let interval = POLL_INTERVAL_STEP.saturating_mul(poll_count);
        sleep(interval.min(MAX_POLL_INTERVAL)).await;
        let rooms = client.call(pb::ListRoomsRequest {
            page_size: MAX_ROOMS_SHOWN,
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
