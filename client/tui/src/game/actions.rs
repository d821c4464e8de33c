//! Lists what the viewer can do right now. The footer, the panel of keys and the help all show this
//! list, so none of them offers a key that would do nothing.

use sweepers_core::room::entry::Role;
use sweepers_core::room::situation;
use sweepers_game::Phase;

use super::lesson::LessonMove;
use super::state::RoomState;
use crate::keys::Control;

pub struct Action {
    pub control: Control,
    /// A word or two for a button. An action without one is only listed in the help.
    pub label: Option<&'static str>,
    pub description: &'static str,
}

/// Collects the actions that apply.
#[derive(Default)]
struct Actions(Vec<Action>);

impl Actions {
    fn button(
        &mut self,
        applies: bool,
        control: Control,
        label: &'static str,
        description: &'static str,
    ) {
        if applies {
            let label = Some(label);
            self.0.push(Action {
                control,
                label,
                description,
            });
        }
    }

    fn key(&mut self, applies: bool, control: Control, description: &'static str) {
        if applies {
            self.0.push(Action {
                control,
                label: None,
                description,
            });
        }
    }
}

/// The actions that work now, the most useful first. Help, quitting and moving are left out, because
/// they always do.
pub fn available(state: &RoomState) -> Vec<Action> {
    let mut actions = Actions::default();
    add_next_game(&mut actions, state);
    add_moves(&mut actions, state);
    add_coaching(&mut actions, state);
    add_people(&mut actions, state);
    let is_under_way = !situation::is_finished(&state.view) && !situation::can_rejoin(&state.view);
    let can_restart = state.is_host() && is_under_way && !situation::is_arranged(&state.view);
    actions.key(can_restart, Control::Again, "give up, and start a new game");
    actions.key(true, Control::ZoomIn, "larger cells");
    actions.key(true, Control::ZoomOut, "smaller cells");
    actions.0
}

fn add_next_game(actions: &mut Actions, state: &RoomState) {
    use Control::{Again, Start};
    let view = &state.view;
    let is_finished = situation::is_finished(view);
    let can_start = state.is_host() && view.phase() == Phase::Waiting;
    actions.button(can_start, Start, "start", "start the game");
    actions.button(
        state.can_skip(),
        Start,
        "skip",
        "skip to the end of the stage",
    );
    let waits_for_others = is_finished && !situation::players_not_ready(view).is_empty();
    actions.key(
        state.is_host() && waits_for_others,
        Start,
        "start without waiting for the others",
    );

    if !state.role.plays() && !state.is_referee() {
        return;
    }
    if let Some(opponent) = situation::rematch_opponent(view) {
        let label = if opponent.ready { "accept" } else { "rematch" };
        actions.button(
            true,
            Start,
            label,
            "offer a rematch, or take the offer back",
        );
    }
    if state.has_finished_lesson() {
        actions.button(
            true,
            Again,
            "play a game",
            "play a beginner's board on your own",
        );
    } else if situation::is_daily(view) {
        actions.button(state.is_decided(), Again, "scores", "show today's scores");
    } else if situation::is_arranged(view) {
        actions.button(
            state.is_decided(),
            Again,
            "new race",
            "search for another opponent",
        );
    } else if view.me().is_none() && !state.is_referee() {
        actions.button(true, Again, "join", "join the game");
    } else if situation::can_rejoin(view) {
        actions.button(true, Again, "rejoin", "rejoin, with 0 points");
    } else if is_finished {
        actions.button(true, Again, "play again", "play again");
    }
}

fn add_moves(actions: &mut Actions, state: &RoomState) {
    use Control::{Bomb, Drag, Flag, FlagMode, Next, Open, Previous, Question};
    if !state.is_playing() {
        return;
    }
    let view = &state.view;
    let has_chords = !view.settings().no_chord && !situation::seeks_mines(view);
    let open = if has_chords {
        "open a cell; on a number, open the cells around it (chord)"
    } else {
        "open a cell"
    };
    actions.button(true, Open, "open", open);
    actions.button(true, Flag, "flag", "set or remove a flag");
    actions.button(
        situation::can_bomb(view),
        Bomb,
        "bomb",
        "aim your bomb, or put it away",
    );
    actions.key(true, Question, "set or remove a question mark");
    actions.key(
        true,
        Next,
        "go to the next hidden cell that touches a number",
    );
    actions.key(true, Previous, "go to the previous one");
    actions.key(
        true,
        FlagMode,
        "switch the left button between opening and flagging",
    );
    actions.key(true, Drag, "switch whether dragging the mouse opens cells");
}

fn add_coaching(actions: &mut Actions, state: &RoomState) {
    use Control::{Hint, Odds, Pause, Solution};
    let view = &state.view;
    let phase = view.phase();
    let is_coop = view.me().is_some() && situation::is_cooperative(view);
    let allows_help = is_coop
        && !situation::is_daily(view)
        && view.challenge_ms().is_none()
        && LessonMove::current(state).is_none();
    let has_odds = (allows_help && phase.takes_moves()) || (is_coop && phase == Phase::Lost);
    actions.button(state.offers_review(), Hint, "review", "review your moves");
    actions.button(
        phase == Phase::Lost,
        Solution,
        "solution",
        "show all the numbers",
    );
    actions.button(
        allows_help && phase.takes_moves(),
        Hint,
        "hint",
        "show a safe cell, and why it is safe",
    );
    actions.button(has_odds, Odds, "odds", "show each cell's chance of a mine");
    actions.button(
        allows_help && phase == Phase::Playing,
        Pause,
        "pause",
        "pause the game",
    );
    actions.button(
        (is_coop || state.is_host()) && phase == Phase::Paused,
        Pause,
        "resume",
        "resume the game",
    );
}

fn add_people(actions: &mut Actions, state: &RoomState) {
    use Control::{
        Chat, ChatDown, ChatUp, HostMenu, Invite, Leave, Mute, Ping, Profiles, Report, Table,
    };
    let view = &state.view;
    if situation::is_solo(view) {
        let can_change = state.is_host() && state.lesson.is_none() && view.challenge_ms().is_none();
        actions.button(
            state.offers_challenge(),
            Invite,
            "challenge",
            "challenge a friend to beat this time",
        );
        return actions.button(
            can_change,
            HostMenu,
            "rules",
            "change the board and the rules",
        );
    }
    let is_seated = view.me().is_some();
    let can_ping = state.is_playing() && situation::is_cooperative(view);
    let is_shared = !matches!(state.role, Role::Private);
    let has_table = view.table().is_some_and(|table| table.games > 0);
    actions.button(
        has_table,
        Table,
        "table",
        "show the points from all of this room's games",
    );
    actions.button(
        is_seated || state.is_referee(),
        Chat,
        "chat",
        "say something",
    );
    actions.button(
        state.is_host(),
        HostMenu,
        "host menu",
        "change the rules, add bots or remove players",
    );
    actions.button(
        state.can_bring_bots() && !state.is_host(),
        HostMenu,
        "add a bot",
        "add a bot",
    );
    actions.button(can_ping, Ping, "point", "point your partners to a cell");
    actions.button(
        state.role.invitation().is_some(),
        Invite,
        "invite",
        "show how friends can join",
    );
    actions.button(
        is_shared,
        Profiles,
        "profiles",
        "show the players' profiles",
    );
    let is_host_of_rivals = state.is_host() && !situation::is_cooperative(view);
    actions.button(
        is_host_of_rivals && view.phase() == Phase::Playing,
        Control::Pause,
        "pause",
        "pause the game for everybody",
    );
    actions.key(true, ChatUp, "scroll the chat up");
    actions.key(true, ChatDown, "scroll the chat down");
    actions.key(true, Mute, "hide or show the chat");
    actions.key(
        is_shared,
        Report,
        "hide one player's chat, or report a line",
    );
    actions.key(is_seated, Leave, "leave the room, and give up your place");
}
