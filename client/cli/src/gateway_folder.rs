//! Starts an SSH gateway from its folder, which holds its host key, its secret and its visitors'
//! files. Both `sweepers gateway` and `sweepers host` do this.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use sweepers_ssh::{Gateway, Secrets, Setup};
use tokio::net::TcpListener;

use crate::profile::{Profile, new_secret, read_or_make};
use crate::visitors::VisitorFiles;

pub fn usual_folder(profile: &Profile) -> PathBuf {
    profile.state.join("gateway")
}

/// Starts one with the files in `folder`, which its first start makes.
pub fn start(listener: TcpListener, folder: &Path, setup: Setup) -> Result<Gateway> {
    let read = |name: &str, make: fn() -> io::Result<String>| {
        let path = folder.join(name);
        read_or_make(&path, make).with_context(|| format!("cannot use {}", path.display()))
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
    let secret = read("secret", || Ok(new_secret() + "\n"))?;
    let host_key = read("host_key", Secrets::new_host_key)?;
    let secrets = Secrets::new(&host_key, &secret)
        .with_context(|| format!("cannot use {}", folder.display()))?;
    // Only for the operator to publish, so a folder that cannot be written is no fault.
    _ = fs::write(folder.join("host_key.pub"), secrets.public_key() + "\n");
    let visitors = VisitorFiles::in_folder(folder);
    visitors.remove_names();
    Gateway::start(listener, secrets, Arc::new(visitors), setup)
}
