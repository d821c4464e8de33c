//! The `sweepers` command.

/// Each frame makes many small allocations, on which a busy gateway would spend a sixth of its time
/// with glibc's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    sweepers_client::main()
}
