//! The Settings menu. Each change takes effect at once, and is saved.

use anyhow::Result;
use clap::ValueEnum;
use sweepers_core::context::ClientContext;

use crate::args::Preferences;
use crate::ui::{LookAndFeel, Ui};
use crate::widgets::Menu;

pub async fn settings(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    let mut menu = settings_menu(&ui.look);
    while let Some(change) = ui.ask(&mut menu).await? {
        change.save(context);
        ui.look.apply(change);
        menu = settings_menu(&ui.look).with_state_of(menu);
        // The order of merging matters only where both set a preference, to different values.
        let overrides = ui.look.overrides;
        let is_overridden = change.or(overrides) != overrides.or(change);
        menu.error = is_overridden
            .then(|| "Your config file or a flag will override this at the next start.".to_owned());
    }
    Ok(())
}

/// Each item shows one preference, and answers with the change to its next value.
fn settings_menu(look: &LookAndFeel) -> Menu<Preferences> {
    let mut menu = Menu::new("Settings");
    let unchanged = Preferences::default();
    let theme = Some(next_choice(look.theme_name));
    menu.add(
        "Theme",
        label(look.theme_name),
        Preferences { theme, ..unchanged },
    );
    let cell_size = Some(next_choice(look.cell_size));
    menu.add(
        "Cell size",
        label(look.cell_size),
        Preferences {
            cell_size,
            ..unchanged
        },
    );

    let mut add_switch = |label: &str, is_on: bool, change: Preferences| {
        menu.add(label, if is_on { "yes" } else { "no" }, change);
    };
    let ascii = Some(!look.ascii);
    add_switch("ASCII only", look.ascii, Preferences { ascii, ..unchanged });
    let bell = Some(!look.bell);
    add_switch("Bell", look.bell, Preferences { bell, ..unchanged });
    let drag = Some(!look.drag);
    add_switch(
        "Dragging opens cells",
        look.drag,
        Preferences { drag, ..unchanged },
    );
    let animation = Some(!look.animation);
    add_switch(
        "Animation",
        look.animation,
        Preferences {
            animation,
            ..unchanged
        },
    );
    let confirm_restart = Some(!look.confirm_restart);
    add_switch(
        "Ask before a restart",
        look.confirm_restart,
        Preferences {
            confirm_restart,
            ..unchanged
        },
    );
    menu
}

/// The choice after `current`, or the first one after the last.
fn next_choice<T: ValueEnum + Copy + PartialEq>(current: T) -> T {
    let choices = T::value_variants().iter().cycle();
    let mut from_current = choices.skip_while(|&&choice| choice != current);
    from_current.nth(1).copied().unwrap_or(current)
}

/// The choice's name, as its flag takes it.
fn label(choice: impl ValueEnum) -> String {
    match choice.to_possible_value() {
        Some(value) => value.get_name().to_owned(),
        None => String::new(),
    }
}
