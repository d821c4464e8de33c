//! The map of the sectors around a player, which is fetched from the server periodically.

use std::collections::{BTreeMap, HashMap};
use std::future::pending;
use std::time::Duration;

use sweepers_api::{Client, Status, pb, printable};
use sweepers_game::world::{AREA, DiggerId, SectorId};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

const REFRESH_INTERVAL: Duration = Duration::from_secs(8);
/// The shortest time between two requests while the window is moving.
const MIN_INTERVAL: Duration = Duration::from_millis(400);
/// The server caches its map, so a change can take this long to appear in it.
const SERVER_CACHE_TIME: Duration = Duration::from_millis(1_100);

/// A summary of each awake sector in a window, which is a rectangle of sectors.
pub struct SectorMap {
    client: Client,
    /// The window that is wanted. Nothing is fetched until one is set.
    window: Option<pb::Window>,
    /// The window of the latest request.
    requested_window: Option<pb::Window>,
    requested_at: Instant,
    next_request_at: Instant,
    /// The request that is under way, if any. It is a task so that it survives a cancelled wait.
    call: JoinSet<Result<pb::GetWorldMapResponse, Status>>,
    /// The awake sectors in the latest map.
    pub sectors: BTreeMap<SectorId, pb::SectorSummary>,
    /// The names of the players who are credited with those sectors. They are safe to print.
    names: HashMap<DiggerId, String>,
}

/// The share of a sector's safe cells that are open. It is 100 only when all are.
pub fn percent_open(sector: &pb::SectorSummary) -> u32 {
    let safe = AREA.saturating_sub(sector.mines).max(1);
    100 * safe.saturating_sub(sector.safe_left) / safe
}

impl SectorMap {
    pub(super) fn new(client: Client) -> Self {
        let now = Instant::now();
        Self {
            client,
            window: None,
            requested_window: None,
            requested_at: now,
            next_request_at: now,
            call: JoinSet::new(),
            sectors: BTreeMap::new(),
            names: HashMap::new(),
        }
    }

    /// Sets the window to the sectors within `columns` and `rows` of `centre`. If that moves it, a
    /// new map is fetched soon.
    pub fn set_window(&mut self, centre: SectorId, (columns, rows): (i32, i32)) {
        let window =
            pb::Window::between(centre.offset(-columns, -rows), centre.offset(columns, rows));
        if self.window != Some(window) {
            self.window = Some(window);
            self.refresh_soon();
        }
    }

    /// Whether the latest request was for the current window.
    pub fn is_current(&self) -> bool {
        self.requested_window == self.window
    }

    /// Brings the next request forward, as far as `MIN_INTERVAL` allows.
    pub fn refresh_soon(&mut self) {
        self.next_request_at = self.next_request_at.min(self.requested_at + MIN_INTERVAL);
    }

    /// Notes that a sector has changed. The next request is made once the server's map shows that.
    pub(super) fn mark_outdated(&mut self) {
        self.next_request_at = self.next_request_at.min(Instant::now() + SERVER_CACHE_TIME);
    }

    pub(super) fn forget_name(&mut self, id: DiggerId) {
        self.names.remove(&id);
    }

    pub(super) fn name_of(&self, id: DiggerId) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }

    /// Waits for the next map, and returns the active players that come with it. After a failure
    /// the old map stays. Cancel-safe.
    pub(super) async fn next_update(&mut self) -> Result<Vec<pb::Digger>, Status> {
        let Some(window) = self.window else {
            return pending().await;
        };
        if self.call.is_empty() {
            sleep_until(self.next_request_at).await;
            self.start_request(window);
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

    fn start_request(&mut self, window: pb::Window) {
        self.requested_window = Some(window);
        self.requested_at = Instant::now();
        self.next_request_at = self.requested_at + REFRESH_INTERVAL;
        let client = self.client.clone();
        let request = pb::GetWorldMapRequest {
            window: Some(window),
        };
        self.call.spawn(async move { client.call(request).await });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sector_is_only_fully_open_when_no_safe_cell_is_left() {
        let percent = |safe_left| {
            percent_open(&pb::SectorSummary {
                mines: AREA - 800,
                safe_left,
                ..Default::default()
            })
        };
        assert_eq!([800, 400, 1, 0].map(percent), [0, 50, 99, 100]);
    }
}
