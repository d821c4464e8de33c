//! Taking a player from one machine to another, and off a server.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use sweepers_api::Address;

use super::App;
use crate::platform::Identity;
use crate::records::profile;

const TOKEN_DIGITS: usize = 64;

pub async fn show(App { context, console }: &mut App, server: &Address) -> Result<()> {
    let (server, name) = (server.server(), context.name());
    let is_visitor = context.environment().identity == Identity::SshLogin;
    let (place, remedy) = match is_visitor {
        true => (
            "this server",
            "come with a key, or with the line that a guest is given",
        ),
        false => (
            server.as_str(),
            "give the address and the --name that you play under",
        ),
    };
    ensure!(
        context.platform.has_token(&server, name.as_str())?,
        "{name} has no token on {place} yet; {remedy}"
    );
    let token = context.platform.credentials(&server, name.as_str())?.token;
    console
        .remark(&format!(
            "This token is a secret. Whoever has it is you, {name}, on {place}."
        ))
        .await?;
    console.remark("Elsewhere, give it to `sweepers identity ADDRESS --import`, with the address that `sweepers join` takes.").await?;
    console
        .say(
            &token,
            || json!({"server": (!is_visitor).then_some(&server), "name": name.as_str(), "token": token}),
        )
        .await
}

pub async fn import(App { context, console }: &mut App, address: &Address) -> Result<()> {
    ensure!(
        context.environment().identity == Identity::TokenFiles,
        "over SSH your key is your identity, so none can be imported"
    );
    if console.is_typed() {
        console.remark("Paste the token, and press Enter:").await?;
    }
    let token = token_in(&console.read_line().await.unwrap_or_default()).with_context(|| {
        format!("the first line of the input holds no token of {TOKEN_DIGITS} hexadecimal digits")
    })?;
    let (server, name) = (address.server(), context.name());
    if let Some(old) = context
        .platform
        .files()?
        .import_token(&server, name.as_str(), &token)?
    {
        console
            .remark(&format!(
                "The token that it replaces is kept in {}.",
                old.display()
            ))
            .await?;
    }
    context.remember_server(address);
    let done = format!("As {name} on {server}, you are now that player.");
    console
        .say(&done, || json!({"server": server, "name": name.as_str()}))
        .await
}

pub async fn forget(
    App { context, console }: &mut App,
    address: &Address,
    is_sure: bool,
) -> Result<()> {
    let (server, name) = (address.server(), context.name());
    ensure!(
        context.platform.has_token(&server, name.as_str())?,
        "{name} has never played on {server}; give the --name that you play under"
    );
    if !is_sure {
        ensure!(
            console.is_typed(),
            "{} Give --yes if you mean it",
            profile::ERASING
        );
        console
            .remark(&format!(
                "{} Type yes to erase {name} from {server}:",
                profile::ERASING
            ))
            .await?;
        ensure!(
            console
                .read_line()
                .await
                .is_some_and(|line| line.trim().eq_ignore_ascii_case("yes")),
            "nothing was erased"
        );
    }
    profile::erase(
        &*context.platform,
        &context.client(&address.clone().into())?,
    )
    .await?;
    console
        .say(
            &format!("{server} has forgotten {name}."),
            || json!({"server": server, "name": name.as_str()}),
        )
        .await
}

/// The line may also be that of `--json`, or of a token's file.
pub fn token_in(line: &str) -> Option<String> {
    // PowerShell writes UTF-16, which has a zero beside each digit.
    let line = line.replace('\0', "");
    let token = line
        .split(|it: char| !it.is_ascii_alphanumeric())
        .find(|word| word.len() == TOKEN_DIGITS)?;
    hex::decode(token).ok().map(hex::encode)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_found_however_it_was_saved() {
        let token = "a1".repeat(32);
        let utf_16: Vec<_> = format!("\u{feff}{token}\r")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for line in [
            format!("\u{feff} {}\r\n", token.to_uppercase()),
            format!("{token} games.example:50051 ann"),
            json!({"name": "ann", "token": token}).to_string(),
            String::from_utf8_lossy(&utf_16).into_owned(),
        ] {
            assert_eq!(token_in(&line), Some(token.clone()), "{line}");
        }
        assert_eq!(
            [&token[1..], &token.replace('a', "x"), &format!("{token}0")].map(token_in),
            [None, None, None]
        );
    }
}
