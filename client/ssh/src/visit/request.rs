//! Reads what a visitor asks for once their session channel is open.

use std::collections::HashMap;

use russh::server::Msg;
use russh::{Channel, ChannelMsg};
use sweepers_tui::Capabilities;

const MAX_FIELD_CHARS: usize = 100;

/// Limits the length of a user name, a terminal type or the value of a variable.
pub fn truncate_field(text: &str) -> String {
    text.chars().take(MAX_FIELD_CHARS).collect()
}

/// A visitor's command line, and a description of their terminal.
pub struct SessionRequest {
    /// The command line, which is empty for a shell, or the reason why the request is refused.
    pub command: Result<String, String>,
    /// The columns and rows of their terminal, if they have one.
    pub terminal_size: Option<(u32, u32)>,
    /// Only the environment variables that say what the terminal can show.
    pub variables: HashMap<&'static str, String>,
}

impl SessionRequest {
    /// Reads up to the request for a shell, a command or a subsystem. Returns `None` if the channel
    /// closes before that.
    pub async fn read(channel: &mut Channel<Msg>) -> Option<Self> {
        let mut terminal_size = None;
        let mut variables = HashMap::new();
        let command = loop {
            match channel.wait().await? {
                ChannelMsg::RequestPty {
                    term,
                    col_width,
                    row_height,
                    ..
                } => {
                    terminal_size = Some((col_width, row_height));
                    variables.insert("TERM", truncate_field(&term));
                }
                ChannelMsg::WindowChange {
                    col_width,
                    row_height,
                    ..
                } if terminal_size.is_some() => terminal_size = Some((col_width, row_height)),
                ChannelMsg::SetEnv {
                    variable_name,
                    variable_value,
                    ..
                } => {
                    let known = Capabilities::VARIABLES
                        .into_iter()
                        .find(|&name| name == variable_name);
                    if let Some(name) = known {
                        variables.insert(name, truncate_field(&variable_value));
                    }
                }
                ChannelMsg::RequestShell { .. } => break Ok(String::new()),
                ChannelMsg::Exec { command, .. } => {
                    break String::from_utf8(command)
                        .map_err(|_| "the command is not UTF-8".to_owned());
                }
                ChannelMsg::RequestSubsystem { .. } => {
                    break Err("this is a game, and has no SFTP or other subsystem".to_owned());
                }
                _ => {}
            }
        };
        Some(Self {
            command,
            terminal_size,
            variables,
        })
    }
}
