//! Checks that imports between the server's top-level modules go only one way.

use std::fs;
use std::path::Path;

/// The top-level modules, from the highest layer to the lowest. A module may import only those that
/// come after it.
const LAYERS: &[&str] = &[
    // Tests, commands and wiring.
    "simulation",
    "cli",
    "local_games",
    "server",
    // From a socket to a handler.
    "net",
    "rpc",
    "cluster",
    // The actors.
    "world",
    "matchmaking",
    "rooms",
    "bots",
    "actor",
    // Storage.
    "queries",
    "db",
    // What all of the above use.
    "config",
    "metrics",
    "identity",
    "limits",
    "online",
    "wire",
    "errors",
    "util",
];

/// The text of a file, or of every file under a folder.
fn read_source(path: &Path) -> String {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        entries
            .map(|entry| read_source(&entry.unwrap().path()))
            .collect()
    } else {
        fs::read_to_string(path).unwrap()
    }
}

/// The top-level modules that `source` names, as in `crate::db::Db` or `crate::{errors, wire}`.
fn imported_modules(source: &str) -> Vec<&str> {
    let mut modules = Vec::new();
    for after_crate in source.split("crate::").skip(1) {
        match after_crate.strip_prefix('{') {
            Some(rest) => {
                let (group, _) = rest.split_once(';').unwrap();
                modules.extend(group.split(',').map(first_identifier));
            }
            None => modules.push(first_identifier(after_crate)),
        }
    }
    modules
}

fn first_identifier(path: &str) -> &str {
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    path.trim().split(is_separator).next().unwrap()
}

#[test]
fn no_module_imports_one_above_it() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let Some(layer) = LAYERS.iter().position(|name| *name == module) else {
            panic!("give {module} its place in LAYERS");
        };
        let allowed = &LAYERS[layer..];
        for imported in imported_modules(&read_source(&path)) {
            assert!(allowed.contains(&imported), "{module} uses {imported}");
        }
    }
}
