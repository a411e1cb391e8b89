//! Asking the server that has the library open.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use promptarium_api::RunningServer;
use promptarium_jobs::registry::{JobReport, JobSummary};
use reqwest::{Client, Method};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::failure::hinted;

const JOB_POLL: Duration = Duration::from_millis(100);

pub struct Remote {
    server: RunningServer,
    client: Client,
}

impl Remote {
    /// The server of the library in `folder`, if one is running.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        let Some(server) = RunningServer::of(folder)? else { return Ok(None) };
        #[allow(deprecated, reason = "ring needs no more than a C compiler")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A proxy would receive the token.
        Ok(Some(Self { server, client: Client::builder().no_proxy().tls_certs_only([]).build()? }))
    }

    pub async fn call<T: DeserializeOwned>(&self, method: Method, route: &str, body: &Value) -> Result<T> {
        let request = self.client.request(method, format!("{}api/v1/{route}", self.server.url));
        let request = request.bearer_auth(&self.server.token).header("Content-Type", "application/json");
        let request = if body.is_null() { request } else { request.body(body.to_string()) };
        let silent = |_| {
            let message = format!("the library's server at {} has stopped answering", self.server.url);
            hinted(message, "`promptarium jobs` shows whether the work was done")
        };
        let response = request.send().await.map_err(silent)?;
        let status = response.status();
        let answer: Value = serde_json::from_slice(&response.bytes().await.map_err(silent)?).unwrap_or_default();
        match answer["message"].as_str() {
            _ if status.is_success() => Ok(serde_json::from_value(answer)?),
            Some(message) => Err(anyhow!("{message}")),
            None => Err(anyhow!("the library's server answered with status {status}")),
        }
    }

    /// Starts a job, and returns its last summary.
    pub async fn run_job(&self, route: &str, body: &Value) -> Result<JobSummary> {
        let mut job: JobSummary = self.call(Method::POST, route, body).await?;
        while !job.state.is_final() {
            tokio::time::sleep(JOB_POLL).await;
            job = self.call::<JobReport>(Method::GET, &format!("jobs/{}", job.id), &Value::Null).await?.summary;
        }
        Ok(job)
    }
}
