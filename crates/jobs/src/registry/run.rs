//! The life of a job, from admission to its stored report.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::claims::Claim;
use super::gate::ClosedGate;
use super::job::{Ending, Job};
use super::locks::LockFolder;
use super::report::now;
use super::{
    Admission, Error, JobContext, JobFailure, JobSpec, JobState, JobSummary, OnConflict, Registry, Result, lock,
};

/// How often followers hear of progress.
const PUBLISH_INTERVAL: Duration = Duration::from_millis(100);
/// How often progress is stored, for other processes and in case this one dies.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

pub(super) type Work =
    Box<dyn FnOnce(JobContext) -> Pin<Box<dyn Future<Output = Result<String, JobFailure>> + Send>> + Send>;

/// What a job keeps others from, until this is dropped.
pub(super) struct Slot {
    // Declared first, so the gate is open by the time the claim wakes those who wait.
    gate: Option<ClosedGate>,
    claim: Claim,
}

impl Slot {
    fn occupy(&mut self, admission: Admission, locks: &LockFolder) -> Result<()> {
        if admission == Admission::Exclusive {
            self.gate = Some(ClosedGate::close(locks)?);
        }
        Ok(())
    }
}

impl Registry {
    /// Admits a job, tells `reply` the verdict, and sees the job to its end.
    pub(super) async fn run(self, spec: JobSpec, work: Work, reply: oneshot::Sender<Result<JobSummary>>) {
        let (verdict, admitted) = match self.admit(spec).await {
            Ok((summary, admitted)) => (Ok(summary), admitted),
            Err(error) => (Err(error), None),
        };
        // The job goes on even if its caller has left.
        let _ = reply.send(verdict);
        if let Some((job, mut slot)) = admitted {
            let ending = match self.wait_to_begin(&job, &mut slot).await {
                Ok(()) => self.perform(&job, work).await,
                Err(ending) => ending,
            };
            self.conclude(&job, ending, Some(slot)).await;
            self.prune_history().await;
        }
    }

    /// The summary to answer with, and the new job unless a queued one stands for it.
    async fn admit(&self, spec: JobSpec) -> Result<(JobSummary, Option<(Arc<Job>, Slot)>)> {
        let shared = &self.shared;
        let _queueing = match spec.on_conflict {
            OnConflict::Queue => Some(shared.queueing.lock().await),
            OnConflict::Refuse => None,
        };
        if shared.closing.is_cancelled() {
            return Err(Error::ShuttingDown);
        }
        if let Some(twin) = self.queued_twin(&spec) {
            return Ok((twin, None));
        }

        let queued_at = now();
        let mut slot = Slot { gate: None, claim: Claim::register(&shared.locks, &spec, queued_at)? };
        let mut summary = JobSummary::queued(spec, queued_at);
        if !slot.claim.must_wait() {
            slot.occupy(summary.admission, &shared.locks)?;
            summary.begin();
        }
        summary.id = shared.store.create(summary.clone()).await?;
        slot.claim.identify(summary.id)?;

        let cancellation = if summary.cancellable { shared.closing.child_token() } else { CancellationToken::new() };
        let job = Arc::new(Job::new(summary.clone(), cancellation, shared.updates.clone()));
        lock(&shared.live).insert(summary.id, Arc::clone(&job));
        let _ = shared.updates.send(summary.clone());
        Ok((summary, Some((job, slot))))
    }

    /// A job that has yet to begin the very work that `spec` asks for.
    fn queued_twin(&self, spec: &JobSpec) -> Option<JobSummary> {
        if spec.on_conflict == OnConflict::Refuse {
            return None;
        }
        let live = lock(&self.shared.live);
        let mut wanted = live.values().filter(|job| !job.cancellation.is_cancelled()).map(|job| job.summary());
        wanted.find(|job| job.state == JobState::Queued && job.kind == spec.kind && job.scope == spec.scope)
    }

    /// Waits for the job's turn and, for exclusive work, for open leases and passes.
    async fn wait_to_begin(&self, job: &Job, slot: &mut Slot) -> Result<(), Ending> {
        let unforeseen = |error| Ending::Failed(JobFailure::unforeseen(error));
        if slot.claim.must_wait() {
            self.unless_stopped(job, slot.claim.turn()).await?.map_err(unforeseen)?;
            slot.occupy(job.summary().admission, &self.shared.locks).map_err(unforeseen)?;
            job.update(|record| record.summary.begin());
            job.publish();
            self.save_progress(job.summary()).await;
        }
        if let Some(gate) = &slot.gate {
            self.unless_stopped(job, gate.drain()).await?.map_err(Ending::Failed)?;
        }
        Ok(())
    }

    /// Gives up a wait at cancellation or shutdown. Work that has not begun is safe to drop, cancellable or not.
    async fn unless_stopped<T>(&self, job: &Job, wait: impl Future<Output = T>) -> Result<T, Ending> {
        tokio::select! {
            biased;
            () = job.cancellation.cancelled() => {}
            () = self.shared.closing.cancelled() => {}
            value = wait => return Ok(value),
        }
        Err(Ending::Cancelled("Cancelled before it began. Nothing was changed.".to_owned()))
    }

    async fn perform(&self, job: &Arc<Job>, work: Work) -> Ending {
        let done = CancellationToken::new();
        let working = async {
            let context = JobContext { job: Arc::clone(job) };
            // A task of its own contains a panic, and a slow store cannot hold it up.
            let outcome = tokio::spawn(async move { work(context).await }).await;
            done.cancel();
            match outcome {
                Ok(Ok(line)) if job.cancellation.is_cancelled() => Ending::Cancelled(line),
                Ok(Ok(line)) => Ending::Finished(line),
                Ok(Err(failure)) => Ending::Failed(failure),
                Err(panic) => Ending::Failed(JobFailure::unforeseen(panic)),
            }
        };
        let publishing = async {
            while done.run_until_cancelled(sleep(PUBLISH_INTERVAL)).await.is_some() {
                job.publish();
            }
        };
        let saving = async {
            let mut saved = job.summary();
            while done.run_until_cancelled(sleep(SAVE_INTERVAL)).await.is_some() {
                let summary = job.summary();
                if summary != saved {
                    self.save_progress(summary.clone()).await;
                    saved = summary;
                }
            }
        };
        tokio::join!(working, publishing, saving).0
    }

    async fn save_progress(&self, summary: JobSummary) {
        if let Err(error) = self.shared.store.save_progress(summary).await {
            tracing::warn!(%error, "cannot store a job's progress");
        }
    }

    /// Stores the report, frees the slot and announces the end, in that order.
    ///
    /// So a job without a claim is never mistaken for an interrupted one, and whoever hears of the end finds the
    /// report stored and the slot free.
    pub(super) async fn conclude(&self, job: &Job, ending: Ending, slot: Option<Slot>) {
        let Some(report) = job.seal(ending) else { return };
        let summary = report.summary.clone();
        tracing::info!(job = %summary.id, state = ?summary.state, "{}: {}", summary.title, summary.status_line);
        let stored = self.shared.store.save_report(report).await;
        drop(slot);
        job.publish_end(summary);
        match stored {
            Ok(()) => drop(lock(&self.shared.live).remove(&job.id())),
            // The job stays in memory, so this process at least tells the truth about it.
            Err(error) => tracing::error!(%error, job = %job.id(), "cannot store a job's report"),
        }
    }
}
