//! Cost must grow no faster than the work.

use anyhow::{Result, ensure};
use sweepers_api::pb;

use super::process::{Kind, Process};
use super::workload::Workload;
use super::{LARGEST, TABLES, sweepers};

pub async fn run() -> Result<()> {
    let (ours, tables) = (Kind::Sweepers(None), Workload { warm_up: 1, ..TABLES });
    let one_room = Workload { rooms: 1, ..tables };
    println!(
        "| What grows | Work | CPU, % of a core | CPU ratio | Memory, MiB | p99, ms |\n|---|---|---|---|---|---|"
    );
    for (name, work, less, more) in [
        ("Rooms: 25, 250", "10×", Workload { rooms: 25, ..tables }, tables),
        (
            "Watchers: 1,000, 10,000",
            "10×",
            Workload { watchers: 1_000, moves_a_second: 4, ..one_room },
            Workload { watchers: 10_000, moves_a_second: 4, ..one_room },
        ),
        (
            "Players in a room: 100, 1,000",
            "10×",
            Workload { players: 100, ..one_room },
            Workload { players: 1_000, ..one_room },
        ),
        (
            "Board: 30×16, 512×512",
            "1×",
            Workload { rooms: 50, ..tables },
            Workload { rooms: 50, board: LARGEST, ..tables },
        ),
    ] {
        let (less, more) = (less.run(&ours).await?, more.run(&ours).await?);
        let both =
            |figure: fn(&super::Measured) -> f64| format!("{:.1}, {:.1}", figure(&less), figure(&more));
        let (cpu, memory, p99) = (both(|it| it.cpu_percent), both(|it| it.memory_mib), both(|it| it.p99_ms));
        println!(
            "| {name} | {work} | {cpu} | {:.1} | {memory} | {p99} |",
            more.cpu_percent / less.cpu_percent
        );
    }
    let (less, more) = (flood_ms(162, 200).await?, flood_ms(512, 20).await?);
    println!(
        "| A flood and a new stage: 162×162, 512×512 | 10× | {less:.1} ms, {more:.1} ms each | {:.1} | | |",
        more / less
    );
    Ok(())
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
