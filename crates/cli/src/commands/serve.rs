use anyhow::Result;
use promptarium_api::Server;
use promptarium_jobs::Engine;
use serde_json::json;

use super::sources;
use crate::arguments::Serve;
use crate::output::Output;
use crate::signals::stop_requested;

pub async fn run(engine: &Engine, Serve { folders, host, port, no_open }: Serve, output: &mut Output) -> Result<()> {
    let stop = stop_requested()?;
    let server = Server::bind(engine.clone(), &host, port)?;
    sources::add(engine, &folders).await?;
    engine.keep_current().await?;

    let (address, url) = (server.address(), server.url());
    let is_local = address.ip().is_loopback();
    // The token is printed only where it is needed, since consoles get shared in bug reports.
    let link = (!is_local).then(|| format!("{url}?token={}", server.token()));
    output.record(&json!({"url": url, "link": link}), || {
        let mut lines = vec![format!("Promptarium is at {url}")];
        if address.ip().is_unspecified() {
            lines.push(format!(
                "From another device: http://THIS-MACHINE:{}/?token={}",
                address.port(),
                server.token()
            ));
        } else {
            lines.extend(link.iter().map(|link| format!("Open it with this link: {link}")));
        }
        lines.push(format!("Its library is in {}. Press Ctrl-C to stop.", engine.library().folder().display()));
        lines.join("\n")
    })?;
    output.flush()?;

    // Other users can read a browser's command line, so it gets the token only where it must.
    let page = link.filter(|_| !address.ip().is_unspecified()).unwrap_or(url);
    if !no_open && let Err(error) = open::that_detached(page) {
        tracing::debug!(kind = %error.kind(), "cannot open a browser");
    }
    Ok(server.run(stop).await?)
}
