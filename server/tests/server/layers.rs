//! The server's imports go one way.

use std::fs;
use std::path::Path;

/// From the top. A module may use only those after it.
const LAYERS: &[&str] = &[
    "simulation",
    "cli",
    "admin",
    "local_games",
    "server",
    "maintenance",
    "net",
    "rpc",
    "cluster",
    "world",
    "matchmaking",
    "rooms",
    "actor",
    "queries",
    "db",
    "config",
    "metrics",
    "identity",
    "limits",
    "online",
    "heartbeats",
    "wire",
    "encoded",
    "backlog",
    "errors",
    "clock",
    "crypto",
    "signal",
    "logging",
];

/// The text of a file, or of every file in a folder.
fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| source(&entry.unwrap().path()))
            .collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// The first word of each path that starts at the crate's root.
fn roots_used(source: &str) -> Vec<&str> {
    let paths = source
        .split("crate::")
        .skip(1)
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(group) => group.split(';').next().unwrap().split(',').collect(),
            None => vec![rest],
        });
    paths
        .filter_map(|path| {
            path.trim()
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .next()
        })
        .collect()
}

#[test]
fn no_module_imports_one_above_it() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let place = LAYERS.iter().position(|layer| *layer == module);
        let allowed =
            &LAYERS[place.unwrap_or_else(|| panic!("give {module} its place in LAYERS"))..];
        for used in roots_used(&source(&path)) {
            assert!(allowed.contains(&used), "{module} uses {used}");
        }
    }
}
