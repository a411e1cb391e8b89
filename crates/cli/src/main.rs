//! The `promptarium` command. Each command parses, calls one operation and renders.

mod arguments;
mod commands;
mod failure;
mod location;
mod output;
mod progress;
mod prompt_arguments;
mod signals;

use std::process::ExitCode;

use tracing::Level;

/// A scan allocates on one thread and frees on another, which the system's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

// The work is done on threads of its own; these two only pass it along.
#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let arguments = arguments::parse();
    let level = if arguments.verbose { Level::DEBUG } else { Level::WARN };
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(level).with_target(false);
    // Reporting that the log's reader has gone would panic.
    log.log_internal_errors(false).init();

    match commands::run(arguments).await {
        Ok(status) => status,
        Err(error) => failure::report(&error),
    }
}
