//! Hints, reviews, drills and presets.

use sweepers_api::{Client, Status, pb};
use sweepers_game::{Options, Preset};
use tonic::Code;

use crate::support::*;

async fn hint_with_odds(client: &Client) -> pb::UseHintResponse {
    let request = pb::UseHintRequest {
        odds: true,
        ..Default::default()
    };
    client.call(request).await.unwrap()
}

async fn review(
    client: &Client,
    replay: &pb::ReplaySummary,
    player_id: Option<u32>,
) -> Result<pb::GetReviewResponse, Status> {
    let replay_id = replay.id.clone();
    let request = pb::GetReviewRequest {
        replay_id,
        player_id,
    };
    client.call(request).await
}

#[tokio::test]
async fn a_hint_is_the_same_on_boards_that_look_the_same() {
    let (_server, client) = start(":memory:").await;
    let mut replies = Vec::new();
    for layout in [["*...", "...."], ["....", "*..."]] {
        let ann = client.host(coop(), &layout).await;
        ann.open(3, 0).await;
        replies.push(hint_with_odds(&ann).await);
    }
    assert_eq!(replies[0], replies[1]);
    assert_eq!(replies[0].odds, [0.5, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0]);
    assert_eq!(replies[0].hint.as_ref().unwrap().risk, 0.5);
}

#[tokio::test]
async fn a_hint_knows_that_the_first_move_is_safe_and_shows_nothing_in_a_pause() {
    let (_server, client) = start(":memory:").await;
    let covered = Options {
        starting_area: false,
        ..no_guess_coop(Preset::EXPERT)
    };
    let ann = client.host_random(covered).await;
    assert_eq!(hint_with_odds(&ann).await.hint.unwrap().risk, 0.0);
    ann.open(9, 9).await;
    assert!(hint_with_odds(&ann).await.hint.unwrap().proof.is_some());

    ann.call(pb::PauseRequest::default()).await.unwrap();
    let paused = hint_with_odds(&ann).await;
    assert_eq!((paused.hint, paused.odds), (None, Vec::new()));
}

#[tokio::test]
async fn a_review_blames_a_wrong_flag_and_its_mistake_becomes_a_drill() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(coop(), SMALL).await;
    ann.open(0, 0).await;
    ann.flag(3, 1).await;
    let chord = pb::Move::new(pb::MoveKind::Chord, 2, 0);
    ann.play_batch(vec![chord]).await.unwrap();
    let replay = ann.replays().await.remove(0);
    assert_eq!(replay.ending(), pb::Ending::Mine);

    let reviewed = review(&ann, &replay, None).await.unwrap();
    assert_eq!(reviewed.layout, SMALL);
    let chord = reviewed.moves.last().unwrap();
    let flag = chord.wrong_flag.as_ref().unwrap();
    assert_eq!((flag.x, flag.y, flag.next_move), (3, 1, 1));
    assert_eq!(chord.mine, Some(pb::Cell { x: 3, y: 0 }));

    let request = pb::GetDrillRequest {
        missed: chord.missed.clone(),
        ..Default::default()
    };
    assert!(request.missed.is_some());
    let drill = ann.call(request).await.unwrap();
    assert!(drill.answers.iter().any(|answer| answer.right));

    let stranger = ann.with_fixed_token('b');
    assert_refused(
        review(&stranger, &replay, None).await,
        Code::NotFound,
        "NO_SUCH_REPLAY",
    );
    assert_refused(
        review(&ann, &replay, Some(7)).await,
        Code::FailedPrecondition,
        "NOTHING_TO_REVIEW",
    );
}

#[tokio::test]
async fn every_listed_pattern_has_a_drill_and_a_bad_position_is_refused() {
    let (_server, client) = start(":memory:").await;
    let listed = client.call(pb::ListPatternsRequest {}).await.unwrap();
    for pb::PatternInfo { pattern, .. } in listed.patterns {
        let missed = None;
        let drill = client.call(pb::GetDrillRequest { pattern, missed }).await;
        assert_eq!(drill.unwrap().solution.unwrap().pattern, pattern);
    }
    for board in ["", "*", "*# ##", "*é.", "*. .", "*..........."] {
        let missed = pb::MissedPosition {
            pattern: pb::Pattern::OneOne.into(),
            board: board.to_owned(),
        };
        let request = pb::GetDrillRequest {
            missed: Some(missed),
            ..Default::default()
        };
        assert_refused(
            client.call(request).await,
            Code::InvalidArgument,
            "BAD_REQUEST",
        );
    }
}

#[tokio::test]
async fn each_suggestion_makes_a_room_and_versus_has_the_fair_rules() {
    let (_server, client) = start(":memory:").await;
    let listed = client.call(pb::ListPresetsRequest {}).await.unwrap();
    assert_eq!(listed.suggested[0].scoring(), pb::Scoring::Even);
    for settings in listed.suggested.into_iter().chain(listed.solo) {
        let ann = client
            .host_random(Options::try_from(settings).unwrap())
            .await;
        assert_eq!(ann.view().await.settings().mode, settings.mode);
    }
}

#[tokio::test]
async fn each_step_of_the_tutorial_is_right_and_the_rest_needs_no_guess() {
    let (_server, client) = start(":memory:").await;
    let tutorial = client.call(pb::GetTutorialRequest {}).await.unwrap();
    let layout: Vec<_> = tutorial.layout.iter().map(String::as_str).collect();
    let ann = client.host(Options::solo(), &layout).await;
    let play = async |play| {
        let moves = vec![play];
        let request = pb::PlayRequest {
            moves,
            ..Default::default()
        };
        ann.call(request).await.unwrap();
    };
    for step in tutorial.steps {
        let shown = async || {
            let rows = ann.look().await.unwrap().rows;
            let tile = |cell: &pb::Cell| rows[cell.y as usize].as_bytes()[cell.x as usize];
            step.decides.iter().map(tile).collect::<Vec<_>>()
        };
        assert!(shown().await.iter().all(|&tile| tile == b'#'));
        play(step.r#move.unwrap()).await;
        let is_decided = |tile: &u8| tile.is_ascii_digit() || *tile == b'F';
        assert!(shown().await.iter().all(is_decided), "{}", step.text);
    }
    while !ann.view().await.phase().is_over() {
        let hint = hint_with_odds(&ann).await.hint.unwrap();
        assert_eq!(hint.risk, 0.0);
        play(pb::Move::new(pb::MoveKind::Open, hint.x, hint.y)).await;
    }
    assert!(!ann.look().await.unwrap().rows.concat().contains(['X', '!']));
}
