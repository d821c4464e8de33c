//! Tests the way from a lost game to its review, a practice game and a drill.

use sweepers_core::games::solo::{self, Unfinished};
use sweepers_core::room::plan::RoomPlan;
use sweepers_game::{Layout, Options, Source};

use crate::SMALL_BOARD;
use crate::client::TestClient;
use crate::platform::{MemoryPlatform, start_server};

#[tokio::test(flavor = "multi_thread")]
async fn one_key_leads_from_a_mine_to_its_lesson_and_back_onto_the_board() {
    let server = start_server().await;
    let context = MemoryPlatform::new("ann", &server).context();
    let options = Options {
        width: 5,
        height: 4,
        mines: 3,
        ..Options::solo()
    };
    let plan = RoomPlan {
        source: Source::Layout(Layout::from_rows(&SMALL_BOARD).unwrap()),
        ..RoomPlan::random(options)
    };
    let mut ann = TestClient::open(80, 24, async move |mut ui| {
        solo::play(&mut ui, &context, Some(plan), Unfinished::GiveUp).await
    });
    ann.shows("safe 17")
        .await
        .type_in("HK ")
        .shows("safe 8")
        .await
        .type_in("lll ")
        .shows("i review")
        .await;
    ann.type_in("i")
        .shows("A needless guess: this cell")
        .await
        .shows("The pattern to practise is")
        .await;
    ann.type_in(",")
        .shows("The first move")
        .await
        .type_in("n")
        .shows("Move 2 of 2")
        .await;
    ann.type_in("p")
        .shows("Practice, on the board")
        .await
        .shows("safe 8")
        .await
        .type_in("t")
        .shows("nobody to talk to")
        .await
        .type_in("q");
    ann.shows("Move 2 of 2")
        .await
        .type_in("t")
        .shows("Open a cell that must be safe")
        .await;
    ann.type_in("f").shows("Press Space to open a cell").await;
    ann.type_in("?")
        .shows("Here is the answer")
        .await
        .shows("0 of 1")
        .await
        .type_in("qq");
    ann.shows("You hit a mine").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_tutorial_takes_only_its_own_moves_and_leads_to_a_real_game() {
    let server = start_server().await;
    let mut ann = TestClient::start_screen(80, 24, MemoryPlatform::new("ann", &server).context());
    ann.choose("new to Minesweeper")
        .await
        .shows("Press Space, or")
        .await;
    ann.type_in(" ").shows("2/5").await;
    // This is the mine that the step asks to flag. No hint moves the cursor on the way there.
    ann.type_in("iljj ").shows("That is not the move").await;
    for (keys, next) in [("f", "3/5"), ("l ", "4/5"), (" ", "5/5"), ("hhjf", "stuck")] {
        ann.type_in(keys).shows(next).await;
    }
    ann.type_in("L kk k k k k h j ")
        .shows("r play a game")
        .await;
    ann.type_in("r").shows("solo · beginner").await;
}
