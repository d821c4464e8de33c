//! The map of the sectors around a player, which is fetched again and again.

use std::collections::{BTreeMap, HashMap};
use std::future::pending;
use std::time::Duration;

use sweepers_api::{Client, Status, pb, printable};
use sweepers_game::world::{AREA, DiggerId, SectorId};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

const REFRESH: Duration = Duration::from_secs(8);
/// However quickly the window moves.
const SHORTEST_PAUSE: Duration = Duration::from_millis(400);
/// A server's map may be this old.
const STALE_FOR: Duration = Duration::from_millis(1_100);

pub struct SectorMap {
    client: Client,
    /// `None` until somebody wants a map.
    window: Option<pb::Window>,
    /// That of the latest call.
    asked_for: Option<pb::Window>,
    asked: Instant,
    due: Instant,
    call: JoinSet<Result<pb::GetWorldMapResponse, Status>>,
    pub sectors: BTreeMap<SectorId, pb::SectorSummary>,
    names: HashMap<DiggerId, String>,
}

/// The share of a sector's safe cells that are open. It is 100 only when all are.
pub fn percent_open(sector: &pb::SectorSummary) -> u32 {
    let safe = AREA.saturating_sub(sector.mines).max(1);
    100 * safe.saturating_sub(sector.safe_left) / safe
}

impl SectorMap {
    pub(super) fn new(client: Client) -> Self {
        let (now, (sectors, names)) = (Instant::now(), Default::default());
        Self {
            client,
            window: None,
            asked_for: None,
            asked: now,
            due: now,
            call: JoinSet::new(),
            sectors,
            names,
        }
    }

    /// From now on keeps the sectors within so many columns and rows of `centre`.
    pub fn keep(&mut self, centre: SectorId, (columns, rows): (i32, i32)) {
        let window =
            pb::Window::between(centre.offset(-columns, -rows), centre.offset(columns, rows));
        if self.window.replace(window) != Some(window) {
            self.hurry();
        }
    }

    /// Whether the latest map was asked for since the window last moved.
    pub fn is_current(&self) -> bool {
        self.asked_for == self.window
    }

    /// Asks again as soon as it may.
    pub fn hurry(&mut self) {
        self.due = self.due.min(self.asked + SHORTEST_PAUSE);
    }

    /// Something has happened that the map should show.
    pub(super) fn doubt(&mut self) {
        self.due = self.due.min(Instant::now() + STALE_FOR);
    }

    pub(super) fn forget_name(&mut self, id: DiggerId) {
        self.names.remove(&id);
    }

    pub(super) fn name_of(&self, id: DiggerId) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }

    /// Waits for the next map, and returns who is digging. After a failure the old map stays. Cancel-safe.
    pub(super) async fn refreshed(&mut self) -> Result<Vec<pb::Digger>, Status> {
        let Some(window) = self.window else {
            return pending().await;
        };
        if self.call.is_empty() {
            sleep_until(self.due).await;
            (self.asked, self.due) = (Instant::now(), Instant::now() + REFRESH);
            self.asked_for = Some(window);
            let client = self.client.clone();
            self.call.spawn(async move {
                client
                    .call(pb::GetWorldMapRequest {
                        window: Some(window),
                    })
                    .await
            });
        }
        let Some(Ok(map)) = self.call.join_next().await else {
            return Err(Status::cancelled("the call was lost"));
        };
        let map = map?;
        self.sectors = map
            .sectors
            .into_iter()
            .map(|sector| (sector.id(), sector))
            .collect();
        self.names = map
            .names
            .into_iter()
            .map(|(id, name)| (id, printable(&name)))
            .collect();
        Ok(map.diggers)
    }
}
