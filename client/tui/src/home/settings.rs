//! Settings. Each change shows at once, and is kept.

use anyhow::Result;
use clap::ValueEnum;
use sweepers_core::context::ClientContext;

use crate::args::Preferences;
use crate::theme::ThemeName;
use crate::ui::{Look, Ui};
use crate::widgets::Menu;

pub async fn settings(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    let mut menu = choices(&ui.look);
    while let Some(change) = ui.ask(&mut menu).await? {
        change.keep(context);
        ui.look.change(change);
        menu = choices(&ui.look).after(menu);
        let is_fixed = change.or(ui.look.fixed) != ui.look.fixed.or(change);
        menu.error =
            is_fixed.then(|| "Your config or a flag sets this again at the next start.".to_owned());
    }
    Ok(())
}

/// Each answers with its next value.
fn choices(look: &Look) -> Menu<Preferences> {
    let (mut menu, same) = (Menu::new("Settings"), Preferences::default());
    let themes = ThemeName::value_variants().iter().cycle();
    let next_theme = themes
        .skip_while(|&&theme| theme != look.theme_name)
        .nth(1)
        .copied();
    let name = look
        .theme_name
        .to_possible_value()
        .map(|value| value.get_name().to_owned());
    menu.add(
        "Theme",
        name.unwrap_or_default(),
        Preferences {
            theme: next_theme,
            ..same
        },
    );
    for (label, is_on, switched) in [
        (
            "ASCII only",
            look.ascii,
            Preferences {
                ascii: Some(!look.ascii),
                ..same
            },
        ),
        (
            "Bell",
            look.bell,
            Preferences {
                bell: Some(!look.bell),
                ..same
            },
        ),
        (
            "Dragging opens",
            look.drag,
            Preferences {
                drag: Some(!look.drag),
                ..same
            },
        ),
        (
            "Animation",
            look.animation,
            Preferences {
                animation: Some(!look.animation),
                ..same
            },
        ),
    ] {
        menu.add(label, if is_on { "yes" } else { "no" }, switched);
    }
    menu
}
