//! The `hololex` program.

#[global_allocator]
static ALLOCATOR: hololex::cli::Allocator = hololex::cli::Allocator;

fn main() -> std::process::ExitCode {
    hololex::cli::main()
}
