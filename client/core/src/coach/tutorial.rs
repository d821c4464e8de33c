//! The tutorial: a solo game on a board from the server, with a lesson that follows the player.

use anyhow::Result;
use sweepers_api::{View, pb, printable};
use sweepers_game::{Options, Tile};

use crate::context::ClientContext;
use crate::frontend::{Frontend, RoomExit};
use crate::games::solo::{self, Unfinished};
use crate::records::archive::{Archive, OpenArchive};
use crate::room::entry::Role;
use crate::room::plan::{self, RoomPlan};
use crate::room::request::RoomRequest;

/// The steps of the tutorial. How far the player has got is read from the board.
#[derive(Clone)]
pub struct Lesson(pb::GetTutorialResponse);

impl Lesson {
    pub fn new(tutorial: pb::GetTutorialResponse) -> Self {
        Self(tutorial)
    }

    /// The first step that is not done, with its index. `None` once the player is on their own.
    pub fn step(&self, view: &View) -> Option<(usize, &pb::TutorialStep)> {
        let is_done = |step: &pb::TutorialStep| {
            let is_flag = step.r#move.unwrap_or_default().kind() == pb::MoveKind::Flag;
            let mut cells = step.decides.iter().filter_map(|cell| cell.on(view.size()));
            cells.all(|cell| match view.tile(cell) {
                Tile::Flag => is_flag,
                tile => tile.is_open(),
            })
        };
        // Going by the last step that is done lets a player take an earlier flag off again.
        let steps = &self.0.steps;
        let next = steps.iter().rposition(is_done).map_or(0, |done| done + 1);
        Some((next, steps.get(next)?))
    }

    /// What to tell the player now.
    pub fn text(&self, view: &View) -> String {
        printable(&match self.step(view) {
            Some((index, step)) => format!("{}/{}: {}", index + 1, self.0.steps.len(), step.text),
            None => self.0.closing.clone(),
        })
    }
}

/// Plays the tutorial. A player who finishes it can go straight on to a game of their own.
pub async fn play_tutorial(frontend: &mut impl Frontend, context: &ClientContext) -> Result<()> {
    let archive = Archive::of_private_games(context).open(context).await?;
    let exit = play_lesson(frontend, context, &archive).await;
    archive.close().await;
    if exit? == RoomExit::Done {
        return Ok(());
    }
    // A beginner's first board should not end in a guess.
    let plan = RoomPlan::random(Options {
        no_guess: true,
        ..plan::solo_defaults()
    });
    solo::play(frontend, context, Some(plan), Unfinished::AskIfSameRules).await
}

async fn play_lesson(
    frontend: &mut impl Frontend,
    context: &ClientContext,
    archive: &OpenArchive,
) -> Result<RoomExit> {
    let tutorial = archive.client.call(pb::GetTutorialRequest {}).await?;
    let request = pb::CreateRoomRequest {
        settings: Some(Options::solo().into()),
        layout: tutorial.layout.clone(),
        ..Default::default()
    };
    let room = context.create_from(&archive.server_ref, request).await?;
    let mut entry = context.take_seat(&room, Role::Private).await?;
    entry.lesson = Some(Lesson::new(tutorial));
    context.remember(|memory| memory.has_seen_tutorial = true);
    let client = entry.client.clone();
    let exit = frontend.show_room(entry).await;
    _ = RoomRequest::Leave.send(&client).await;
    exit
}
