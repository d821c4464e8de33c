//! Cost must grow no faster than the work.

use anyhow::{Result, ensure};
use sweepers_api::pb;

use super::process::{Kind, Process};
use super::workload::{Measured, Workload};
use super::{LARGEST, TABLES, sweepers};
use crate::stats::Spread;

const ROUNDS: usize = 3;

pub async fn run() -> Result<()> {
    let (ours, tables) = (
        Kind::Sweepers(None),
        Workload {
            warm_up: 1,
            ..TABLES
        },
    );
    let one_room = Workload { rooms: 1, ..tables };
    println!(
        "| What grows | Work | CPU, % of a core | CPU ratio | Memory, MiB | p99, ms |\n|---|---|---|---|---|---|"
    );
    for (name, work, less, more) in [
        (
            "Rooms: 25, 250",
            "10×",
            Workload {
                rooms: 25,
                ..tables
            },
            tables,
        ),
        (
            "Watchers: 1,000, 10,000",
            "10×",
            Workload {
                watchers: 1_000,
                moves_a_second: 4,
                ..one_room
            },
            Workload {
                watchers: 10_000,
                moves_a_second: 4,
                ..one_room
            },
        ),
        (
            "Players in a room: 100, 1,000",
            "10×",
            Workload {
                players: 100,
                ..one_room
            },
            Workload {
                players: 1_000,
                ..one_room
            },
        ),
        (
            "Board: 30×16, 512×512",
            "1×",
            Workload {
                rooms: 50,
                ..tables
            },
            Workload {
                rooms: 50,
                board: LARGEST,
                ..tables
            },
        ),
    ] {
        let mut runs = Vec::new();
        for _ in 0..ROUNDS {
            runs.push([less.run(&ours).await?, more.run(&ours).await?]);
        }
        let figures = |figure: fn(&Measured) -> f64| {
            medians(runs.iter().map(|both| both.map(|run| figure(&run))))
        };
        let (cpu, memory, p99) = (
            figures(|it| it.cpu_percent),
            figures(|it| it.memory_mib),
            figures(|it| it.p99_ms),
        );
        let both = |[less, more]: [f64; 2]| format!("{less:.1}, {more:.1}");
        println!(
            "| {name} | {work} | {} | {:.1} | {} | {} |",
            both(cpu),
            cpu[1] / cpu[0],
            both(memory),
            both(p99)
        );
    }
    let mut runs = Vec::new();
    for _ in 0..ROUNDS {
        runs.push([flood_ms(162, 200).await?, flood_ms(512, 20).await?]);
    }
    let [less, more] = medians(runs.into_iter());
    println!(
        "| A flood and a new stage: 162×162, 512×512 | 10× | {less:.1} ms, {more:.1} ms each | {:.1} | | |",
        more / less
    );
    Ok(())
}

fn medians(runs: impl Iterator<Item = [f64; 2]> + Clone) -> [f64; 2] {
    [0, 1].map(|size| {
        runs.clone()
            .map(|both| both[size])
            .collect::<Spread>()
            .median
    })
}

/// The server's CPU time for a board that one move clears.
async fn flood_ms(side: usize, floods: u32) -> Result<f64> {
    let server = Process::start(&Kind::Sweepers(None))?;
    let mut layout = vec![".".repeat(side); side];
    layout[side - 1].replace_range(side - 1.., "*");
    let mut player = sweepers::create(server.address, layout, Default::default()).await?;
    player.join("", false).await?;
    let before = server.usage()?;
    for _ in 0..floods {
        ensure!(
            player.call(pb::OpenCellRequest::default()).await?.outcome() == pb::Outcome::Cleared,
            "no flood"
        );
        player.call(pb::RestartRequest::default()).await?;
    }
    Ok((server.usage()?.cpu_seconds - before.cpu_seconds) * 1e3 / f64::from(floods))
}
