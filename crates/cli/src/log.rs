//! Where the program's log goes.

use promptarium_jobs::LogWriter;
use tracing::Level;
use tracing_subscriber::fmt::writer::MakeWriterExt;

/// Warnings go to stderr. A server also logs to its library's files, at the level of its settings.
pub fn start(verbose: bool, is_server: bool) {
    let level = if verbose { Level::DEBUG } else { Level::WARN };
    let files = LogWriter::default.with_filter(move |event| is_server && LogWriter::wants(event));
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr.with_max_level(level).and(files))
        .with_max_level(if is_server { Level::DEBUG } else { level })
        .with_target(false)
        // Reporting that the log's reader has gone would panic.
        .log_internal_errors(false)
        .init();
}
