//! Plans that were shown to someone, each held under a token that applies it once.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use promptarium_db_core as db;
use serde::Serialize;
use tokio::time::Instant;

use super::{Engine, Error, Result};
use crate::lock;
use crate::registry::{JobId, JobSummary};

/// How long a plan can be applied.
pub const PLAN_LIFE: Duration = Duration::from_secs(15 * 60);
/// How many plans are held. The oldest makes way for a new one.
pub const PLANS_HELD: usize = 8;
/// The memory that they may take together, which is room for a row about each of a million files.
const BYTES_HELD: usize = 512 << 20;
const USES_REMEMBERED: usize = 64;

/// What applies a plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PlanToken {
    /// It can be used once.
    pub token: String,
    /// When it stops working, in Unix milliseconds.
    pub expires_at: i64,
}

/// The plans of an [`Engine`]. They are in memory only, so a restart or a restore forgets them.
#[derive(Default)]
pub struct Plans {
    shelf: Arc<Mutex<Shelf>>,
    /// Held while a plan's job starts, so that a second click learns which job the first one started.
    spending: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Shelf {
    held: VecDeque<Held>,
    used: VecDeque<(String, Option<JobId>)>,
}

struct Held {
    token: String,
    plan: Arc<dyn Any + Send + Sync>,
    bytes: usize,
    ends: Instant,
}

impl Engine {
    /// The plans that await an answer.
    pub fn plans(&self) -> &Plans {
        &self.plans
    }
}

impl Plans {
    /// Holds `plan`, which takes about `bytes` of memory. It is dropped when it expires, is pushed out or is used.
    pub fn hold<T: Any + Send + Sync>(&self, plan: T, bytes: usize) -> Result<PlanToken> {
        if bytes > BYTES_HELD {
            return Err(db::Error::OverLimit { what: "a plan", limit: "512 MiB" }.into());
        }
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(|_| Error::Worker)?;
        let (token, ends) = (hex::encode(random), Instant::now() + PLAN_LIFE);

        let mut shelf = lock(&self.shelf);
        shelf.held.push_back(Held { token: token.clone(), plan: Arc::new(plan), bytes, ends });
        while shelf.held.len() > PLANS_HELD || shelf.held.iter().map(|held| held.bytes).sum::<usize>() > BYTES_HELD {
            shelf.held.pop_front();
        }
        // A plan that nobody answers must still give back its memory and its files.
        let later = Arc::downgrade(&self.shelf);
        tokio::spawn(async move {
            tokio::time::sleep_until(ends + Duration::from_secs(1)).await;
            later.upgrade().inspect(|shelf| lock(shelf).drop_expired());
        });
        Ok(PlanToken { token, expires_at: (jiff::Timestamp::now() + PLAN_LIFE).as_millisecond() })
    }

    /// The plan under `token`, which stays usable. A token that is unknown, or of another kind of plan, has expired.
    pub fn get<T: Any + Send + Sync>(&self, token: &str) -> Result<Arc<T>> {
        let mut shelf = lock(&self.shelf);
        if let Some((_, job)) = shelf.used.iter().find(|(used, _)| used == token) {
            return Err(Error::PlanUsed(*job));
        }
        shelf.drop_expired();
        let held = shelf.held.iter().find(|held| held.token == token);
        held.and_then(|held| held.plan.clone().downcast().ok()).ok_or(Error::PlanExpired)
    }

    /// Spends `token` on the job that `start` starts. If `start` refuses, the token stays usable.
    pub async fn spend<T, Started>(&self, token: &str, start: impl FnOnce(Arc<T>) -> Started) -> Result<JobSummary>
    where
        T: Any + Send + Sync,
        Started: Future<Output = Result<JobSummary>>,
    {
        let _turn = self.spending.lock().await;
        let plan = self.get(token)?;
        // Before the start, because a job goes ahead even if this future is dropped.
        lock(&self.shelf).used.push_back((token.to_owned(), None));
        let started = start(plan).await;

        let mut shelf = lock(&self.shelf);
        shelf.used.pop_back();
        let job = started?;
        shelf.held.retain(|held| held.token != token);
        shelf.used.push_back((token.to_owned(), Some(job.id)));
        if shelf.used.len() > USES_REMEMBERED {
            shelf.used.pop_front();
        }
        Ok(job)
    }

    /// Drops every plan.
    pub(super) fn clear(&self) {
        lock(&self.shelf).held.clear();
    }

    /// Drops the plan under `token`, if there is one.
    pub fn discard(&self, token: &str) {
        lock(&self.shelf).held.retain(|held| held.token != token);
    }
}

impl Shelf {
    fn drop_expired(&mut self) {
        let now = Instant::now();
        self.held.retain(|held| now <= held.ends);
    }
}
