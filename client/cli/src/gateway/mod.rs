//! Starts an SSH gateway from its folder, which holds its host key, its secret and its visitors'
//! files. Both `sweepers gateway` and `sweepers host` use this.

mod visitor_files;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use sweepers_ssh::{Gateway, GatewayConfig, GatewaySecrets};
use tokio::net::TcpListener;

use self::visitor_files::VisitorFiles;
use crate::storage::{UserPaths, new_secret, read_or_create_secret};

pub fn default_folder(paths: &UserPaths) -> PathBuf {
    paths.state_dir.join("gateway")
}

/// Starts a gateway with the files in `folder`. The first start creates them.
pub fn start(listener: TcpListener, folder: &Path, config: GatewayConfig) -> Result<Gateway> {
    let read_or_create = |name: &str, generate: fn() -> io::Result<String>| {
        let path = folder.join(name);
        read_or_create_secret(&path, generate)
            .with_context(|| format!("cannot use {}", path.display()))
    };
    let has_run_before = ["host_key", "visitors", "newcomers"]
        .iter()
        .any(|name| folder.join(name).exists());
    ensure!(
        folder.join("secret").exists() || !has_run_before,
        "{} is missing, and with a new one every visitor would lose their identity; restore it from a backup, \
         or to start afresh move the whole folder away",
        folder.join("secret").display()
    );
    let secret = read_or_create("secret", || Ok(new_secret() + "\n"))?;
    let host_key = read_or_create("host_key", GatewaySecrets::new_host_key)?;
    let secrets = GatewaySecrets::new(&host_key, &secret)
        .with_context(|| format!("cannot use {}", folder.display()))?;
    // This file is only for the operator to publish, so a read-only folder is not an error.
    _ = fs::write(folder.join("host_key.pub"), secrets.public_key() + "\n");
    let visitors = VisitorFiles::in_folder(folder);
    visitors.remove_names();
    Gateway::start(listener, secrets, Arc::new(visitors), config)
}
