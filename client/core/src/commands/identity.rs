//! The commands `identity`, which moves a player's token between machines, and `forget`, which
//! erases the player from a server.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use sweepers_api::Address;

use super::App;
use crate::platform::TokenSource;
use crate::records::profile;

const TOKEN_DIGITS: usize = 64;

/// Prints the player's token for a server and its recovery link, and how to use them elsewhere.
pub async fn show(App { context, console }: &mut App, address: &Address) -> Result<()> {
    let server = address.server();
    let name = context.name();
    let is_over_ssh = context.environment().token_source == TokenSource::SshLogin;
    let server_label = if is_over_ssh {
        "this server"
    } else {
        server.as_str()
    };
    let remedy = if is_over_ssh {
        "log in with an SSH key, or with the command that you were given as a guest"
    } else {
        "give the address and the --name that you play under"
    };
    ensure!(
        context.platform.has_token(&server, name.as_str())?,
        "{name} has no token on {server_label} yet; {remedy}"
    );
    let token = context.platform.credentials(&server, name.as_str())?.token;

    let warning =
        format!("This token is a secret. Whoever has it is you, {name}, on {server_label}.");
    console.remark(&warning).await?;
    let usage = "Elsewhere, give it to `sweepers identity ADDRESS --import`, with the address \
        that `sweepers join` takes.";
    console.remark(usage).await?;
    // The token is in the fragment, which a browser sends to no server, so it reaches no log.
    let page = context.environment().page_address(address);
    let link = page.map(|page| format!("{}/recover#{token}", page.page_url()));
    if let Some(link) = &link {
        let usage = format!("In a browser, open this link, which is just as secret:\n{link}");
        console.remark(&usage).await?;
    }
    let json_server = (!is_over_ssh).then_some(&server);
    let as_json =
        || json!({"server": json_server, "name": name.as_str(), "token": token, "link": link});
    console.say(&token, as_json).await
}

/// Reads a token from the input, and stores it for this server under the player's name.
pub async fn import(App { context, console }: &mut App, address: &Address) -> Result<()> {
    ensure!(
        context.environment().token_source == TokenSource::TokenFiles,
        "over SSH your key is your identity, so none can be imported"
    );
    if console.is_typed() {
        console
            .remark("Paste the token or the recovery link, and press Enter:")
            .await?;
    }
    let line = console.read_line().await.unwrap_or_default();
    let token = token_in(&line).with_context(|| {
        format!("the first line of the input holds no token of {TOKEN_DIGITS} hexadecimal digits")
    })?;

    let server = address.server();
    let name = context.name();
    let backup = context
        .platform
        .files()?
        .import_token(&server, name.as_str(), &token)?;
    if let Some(path) = backup {
        let remark = format!("The token that it replaces is kept in {}.", path.display());
        console.remark(&remark).await?;
    }
    context.remember_server(address);
    let message = format!("As {name} on {server}, you are now that player.");
    let as_json = || json!({"server": server, "name": name.as_str()});
    console.say(&message, as_json).await
}

/// Erases the player from a server. It asks first, unless `is_confirmed`.
pub async fn forget(
    App { context, console }: &mut App,
    address: &Address,
    is_confirmed: bool,
) -> Result<()> {
    let server = address.server();
    let name = context.name();
    ensure!(
        context.platform.has_token(&server, name.as_str())?,
        "{name} has never played on {server}; give the --name that you play under"
    );
    if !is_confirmed {
        let warning = profile::ERASING;
        ensure!(console.is_typed(), "{warning} Give --yes if you mean it");
        let question = format!("{warning} Type yes to erase {name} from {server}:");
        console.remark(&question).await?;
        let answer = console.read_line().await.unwrap_or_default();
        ensure!(
            answer.trim().eq_ignore_ascii_case("yes"),
            "nothing was erased"
        );
    }
    let client = context.client(&address.clone().into())?;
    profile::erase(&*context.platform, &client).await?;
    let message = format!("{server} has forgotten {name}.");
    let as_json = || json!({"server": server, "name": name.as_str()});
    console.say(&message, as_json).await
}

/// Finds a token in a line of text, and returns it in lower case. The line may hold other words,
/// as a recovery link, the output of `--json` and a token file do.
pub fn token_in(line: &str) -> Option<String> {
    // PowerShell writes UTF-16, which has a zero byte beside each digit.
    let line = line.replace('\0', "");
    let token = line
        .split(|c: char| !c.is_ascii_alphanumeric())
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
            format!("https://games.example/recover#{token}"),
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
