//! What one run of load measures, and the labels under which its figures are reported.

#[derive(Clone, Copy, Default)]
pub struct Measurement {
    /// The server's CPU use, as a percentage of one core.
    pub cpu_percent: f64,
    pub cpu_us_per_move: f64,
    pub writes_per_move: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub memory_mib: f64,
    /// The CPU use of this process, which generates the load, as a percentage of one core.
    pub generator_percent: f64,
    /// The server's CPU use while everybody is connected and nobody moves.
    pub idle_cpu_percent: f64,
    /// The bytes that one player receives for one move. This is counted only over SSH.
    pub bytes_per_update: f64,
    /// The bytes that all players receive while nobody moves. This is counted only over SSH.
    pub idle_bytes: f64,
}

/// The label of a row in a report, and the function that reads its value from a measurement.
pub type Figure = (&'static str, fn(&Measurement) -> f64);

pub const CPU_PER_MOVE: Figure = ("CPU a move, µs", |run| run.cpu_us_per_move);
pub const WRITES: Figure = ("writes a move", |run| run.writes_per_move);
pub const CPU: Figure = ("CPU, % of a core", |run| run.cpu_percent);
pub const P50: Figure = ("p50 latency, ms", |run| run.p50_ms);
pub const P99: Figure = ("p99 latency, ms", |run| run.p99_ms);
pub const MEMORY: Figure = ("memory, MiB", |run| run.memory_mib);
pub const GENERATOR: Figure = ("generator's CPU, %", |run| run.generator_percent);
