//! The `hololex` program.

fn main() -> std::process::ExitCode {
    hololex::cli::main()
}
