//! The `oopscope` command.

#[global_allocator]
static ALLOCATOR: oopscope::cli::Allocator = oopscope::cli::Allocator;

fn main() -> std::process::ExitCode {
    oopscope::cli::main()
}
