//! The `sweepers-server` command.

fn main() -> std::process::ExitCode {
    sweepers_server::main()
}
