use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use promptarium_jobs::{Engine, FollowedHost, HostAddress, HostFolders, check_source};
use serde_json::json;

use super::local_time;
use crate::failure::hinted;
use crate::output::{Output, note};

#[derive(Debug, Subcommand)]
pub enum HostAction {
    /// List the followed hosts (the default)
    List,
    /// Follow a ComfyUI whenever the server runs
    Add {
        /// Its address, such as http://127.0.0.1:8188
        url: String,
        /// Its output folder as this machine sees it, which becomes a source [default: found among the sources]
        #[arg(long, value_name = "FOLDER")]
        output: Option<PathBuf>,
    },
    /// Stop following a host; its runs stay
    Remove {
        /// The host's id or address
        #[arg(value_name = "ID_OR_URL")]
        host: String,
    },
}

pub async fn run(engine: &Engine, action: HostAction, output: &mut Output) -> Result<()> {
    let hosts = match action {
        HostAction::List => engine.hosts().await?,
        HostAction::Add { url, output } => {
            if let Some(folder) = &output {
                check_source(folder, engine.library().folder())?;
            }
            vec![
                engine
                    .follow_host(&HostAddress::parse(&url)?, HostFolders { output, ..HostFolders::default() })
                    .await?,
            ]
        }
        HostAction::Remove { host } => return remove(engine, &host).await,
    };
    if hosts.is_empty() && !output.json {
        note("No host is followed. Add one with `promptarium hosts add http://127.0.0.1:8188`.");
    }
    for FollowedHost { id, url, output_source, last_contact_at, .. } in hosts {
        let record = json!({"id": id, "url": url, "output_source": output_source, "last_contact_at": last_contact_at});
        let contact =
            last_contact_at.map_or("no contact yet".to_owned(), |at| format!("last contact {}", local_time(at)));
        let outputs = output_source.map_or("output folder not known".to_owned(), |id| format!("saves to source {id}"));
        output.record(&record, || format!("{id:>3}  {url}  {contact}, {outputs}"))?;
    }
    Ok(())
}

async fn remove(engine: &Engine, named: &str) -> Result<()> {
    let url = HostAddress::parse(named).ok().map(|address| address.shown());
    let is_named = |host: &FollowedHost| host.id.to_string() == named || Some(&host.url) == url.as_ref();
    let Some(host) = engine.hosts().await?.into_iter().find(is_named) else {
        return Err(hinted("no such host is followed", "`promptarium hosts` lists them"));
    };
    engine.unfollow_host(host.id).await?;
    note(&format!("No longer following {}. Its runs stay in the history.", host.url));
    Ok(())
}
