//! Being asked to stop.

use std::io;

/// Listens from now on, and completes on Ctrl-C or SIGTERM. A second request ends the process at once.
pub fn stop_requested() -> io::Result<impl Future<Output = ()> + Send + 'static> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);

    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        tokio::spawn(async move {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
            std::process::exit(1);
        });
    })
}

/// Completes at the end of standard input, which comes when the program that holds it ends, however that ends.
pub async fn stdin_closed() {
    let (closed, on_close) = tokio::sync::oneshot::channel();
    // Not one of the runtime's threads, which it would wait for at the exit.
    std::thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        _ = closed.send(());
    });
    _ = on_close.await;
}
