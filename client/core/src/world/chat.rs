//! Talking in the world: the chat that the player hears, and their own lines, pings and whereabouts.

use std::collections::BTreeMap;
use std::future::pending;
use std::time::Duration;

use sweepers_api::{Call, Client, Status, pb, printable};
use sweepers_game::world::{DiggerId, WorldCell};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::room::chat::ChatFilter;

const MAX_LINES: usize = 50;
/// The server's rate limit would refuse any more calls at once.
const MAX_UNANSWERED: usize = 8;
/// The server is told the player's place at most this often.
const MOVED_INTERVAL: Duration = Duration::from_millis(700);
/// It is told again after this much longer, so that the player stays visible.
const STILL_INTERVAL: Duration = Duration::from_millis(4_300);

pub struct WorldChat {
    pub filter: ChatFilter<DiggerId>,
    client: Client,
    /// By id, and so oldest first. They are safe to print.
    lines: BTreeMap<u64, pb::WorldChatLine>,
    calls: JoinSet<Result<(), Status>>,
    place: watch::Sender<Option<WorldCell>>,
    _sharing: JoinSet<()>,
}

impl WorldChat {
    pub(super) fn new(client: Client) -> Self {
        let (place, places) = watch::channel(None);
        let mut sharing = JoinSet::new();
        sharing.spawn(share_place(client.clone(), places));
        Self {
            filter: ChatFilter::default(),
            client,
            lines: BTreeMap::new(),
            calls: JoinSet::new(),
            place,
            _sharing: sharing,
        }
    }

    /// The lines that are not hidden, oldest first.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &pb::WorldChatLine> {
        self.lines
            .values()
            .filter(|line| self.filter.shows(line.digger_id))
    }

    /// Lets the others see that the player looks at `cell`. Until the first call, they do not.
    pub fn look_at(&self, cell: WorldCell) {
        self.place
            .send_if_modified(|place| place.replace(cell) != Some(cell));
    }

    pub fn say(&mut self, text: String, at: WorldCell) {
        self.send(pb::SayInWorldRequest {
            place: Some(at.into()),
            text,
        });
    }

    pub fn ping(&mut self, cell: WorldCell) {
        self.send(pb::PointInWorldRequest {
            place: Some(cell.into()),
            ping: true,
        });
    }

    pub fn report(&mut self, line_id: u64) {
        self.send(pb::ReportWorldChatRequest { line_id });
    }

    /// Whether a line, a ping or a report has yet to be answered.
    pub fn is_busy(&self) -> bool {
        !self.calls.is_empty()
    }

    fn send(&mut self, request: impl Call + 'static) {
        if self.calls.len() < MAX_UNANSWERED {
            let client = self.client.clone();
            self.calls
                .spawn(async move { client.call(request).await.map(drop) });
        }
    }

    /// Waits for the answer to a line, a ping or a report. Cancel-safe.
    pub(super) async fn next_reply(&mut self) -> Result<(), Status> {
        match self.calls.join_next().await {
            Some(reply) => reply.unwrap_or(Ok(())),
            None => pending().await,
        }
    }

    /// Keeps a line that the feed has sent. Returns it if it is new, and not hidden.
    pub(super) fn hear(&mut self, mut line: pb::WorldChatLine) -> Option<pb::WorldChatLine> {
        line.name = printable(&line.name);
        line.text = printable(&line.text);
        let is_new = self.lines.insert(line.id, line.clone()).is_none();
        if self.lines.len() > MAX_LINES {
            self.lines.pop_first();
        }
        let is_kept = self.lines.contains_key(&line.id);
        (is_new && is_kept && self.filter.shows(line.digger_id)).then_some(line)
    }

    pub(super) fn delete(&mut self, is_deleted: impl Fn(&pb::WorldChatLine) -> bool) {
        self.lines.retain(|_, line| !is_deleted(line));
    }
}

async fn share_place(client: Client, mut places: watch::Receiver<Option<WorldCell>>) {
    loop {
        let place = *places.borrow_and_update();
        if let Some(cell) = place {
            let request = pb::PointInWorldRequest {
                place: Some(cell.into()),
                ping: false,
            };
            _ = client.call(request).await;
            sleep(MOVED_INTERVAL).await;
        }
        if let Ok(Err(_)) = timeout(STILL_INTERVAL, places.changed()).await {
            return;
        }
    }
}
