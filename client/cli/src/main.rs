//! The `sweepers` command.

fn main() -> std::process::ExitCode {
    sweepers_client::main()
}
