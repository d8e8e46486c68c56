//! The `pointsto` command.

#[cfg(not(feature = "mimalloc"))]
use std::alloc::System as Allocator;

#[cfg(feature = "mimalloc")]
use mimalloc::MiMalloc as Allocator;
use pointsto::cli::{self, StopWhenRefused};

#[global_allocator]
static ALLOCATOR: StopWhenRefused<Allocator> = StopWhenRefused(Allocator);

fn main() -> std::process::ExitCode {
    cli::main()
}
