//! Plans for many files, and the jobs that carry them out.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use promptarium_db_core::{ImageId, ImageState, InTrash, Selection, TRASH_FOLDER};
use serde::Serialize;

use super::batch::Action;
use super::disk;
use super::note::Note;
use crate::library::scan::{Progress, counted};
use crate::library::workers::blocking;
use crate::registry::{Admission, JobContext, JobSpec, JobSummary, OnConflict};
use crate::{Engine, Error, Result};

/// Other writers wait for a batch's renames, and each batch waits for the disk.
const BATCH: usize = 256;
const PLAN_BATCH: usize = 8192;

/// The files that a command would move or delete.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TrashPlan {
    /// How many there are.
    pub count: u64,
    /// Their size in all.
    pub bytes: u64,
    /// How many of them went as duplicates of a file that has since gone, so that deleting them loses the picture.
    pub last_copies: u64,
    /// Stands for exactly these files.
    pub token: String,
    /// Their images.
    #[serde(skip)]
    pub images: Vec<ImageId>,
}

impl Engine {
    /// The listed images of a selection, which [`Engine::trash_all`] would move.
    pub async fn plan_trashing(&self, selection: &Selection) -> Result<TrashPlan> {
        self.plan(self.library.selected(selection).await?, ImageState::Listed).await
    }

    /// The files in the trash that [`Engine::empty_trash`] would delete.
    pub async fn plan_emptying(&self, which: &InTrash) -> Result<TrashPlan> {
        let plan = self.plan(self.library.in_trash(which).await?, ImageState::Trashed).await?;
        let last_copies = self.last_copies(&plan.images).await?;
        // A keeper that goes after the look voids the token.
        Ok(TrashPlan { last_copies, token: format!("{}{last_copies:x}", plan.token), ..plan })
    }

    /// Starts the job that trashes a selection. [`InTrash::Job`] undoes it.
    ///
    /// `as_duplicate` says that they go as copies of files that stay, and not on their merits.
    pub async fn trash_all(&self, selection: &Selection, as_duplicate: bool) -> Result<JobSummary> {
        self.start_trash_job(Action::Trash { as_duplicate }, self.plan_trashing(selection).await?).await
    }

    /// Starts the job that puts files back. Where several had one name, the latest to be trashed gets it.
    pub async fn restore_all(&self, which: &InTrash) -> Result<JobSummary> {
        let plan = self.plan(self.library.in_trash(which).await?, ImageState::Trashed).await?;
        if let (InTrash::Job(job), 0) = (which, plan.count) {
            return Err(promptarium_db_core::Error::Invalid(format!("the trash holds no file from job {job}")).into());
        }
        self.start_trash_job(Action::Restore, plan).await
    }

    /// Starts the job that deletes files from the trash for good, if they are those of the plan with this `token`.
    pub async fn empty_trash(&self, which: &InTrash, token: &str) -> Result<JobSummary> {
        let plan = self.plan_emptying(which).await?;
        if plan.token != token {
            return Err(Error::PlanChanged(plan));
        }
        self.start_trash_job(Action::Delete, plan).await
    }

    async fn plan(&self, ids: Vec<ImageId>, state: ImageState) -> Result<TrashPlan> {
        let (mut images, mut bytes, mut token) = (Vec::new(), 0, DefaultHasher::new());
        for ids in ids.chunks(PLAN_BATCH) {
            for file in self.library.places(ids).await?.into_iter().filter(|file| file.state == state) {
                (file.id, file.entry).hash(&mut token);
                bytes += file.stamp.size;
                images.push(file.id);
            }
        }
        let token = format!("{:016x}", token.finish());
        Ok(TrashPlan { count: images.len() as u64, bytes, last_copies: 0, token, images })
    }

    async fn start_trash_job(&self, action: Action, plan: TrashPlan) -> Result<JobSummary> {
        let (kind, title, groups, on_conflict): (_, _, &[_], _) = match action {
            Action::Trash { .. } => ("trash", "Move to the trash", &["trashed", "errors"], OnConflict::Queue),
            Action::Restore => ("trash_restore", "Put back", &["restored", "renamed", "errors"], OnConflict::Queue),
            Action::Delete => ("trash_empty", "Empty the trash", &["deleted", "errors"], OnConflict::Refuse),
        };
        // A queued job stands for another of equal scope, so the scope names the files.
        let spec = JobSpec::new(kind, title, Admission::Background).scope(&plan.token);
        let spec = spec.cancellable().groups(groups).on_conflict(on_conflict);
        let engine = self.clone();
        let work = move |job| async move { Ok(engine.run_trash_job(action, &plan.images, groups[0], job).await?) };
        Ok(self.jobs.start(spec, work).await?)
    }

    async fn run_trash_job(&self, action: Action, ids: &[ImageId], group: &str, job: JobContext) -> Result<String> {
        let progress = Progress::of(job.clone(), self);
        job.set_total(ids.len() as u64);
        let (mut done, mut renamed, mut failed) = (0, 0, 0);
        for ids in ids.chunks(BATCH).take_while(|_| !job.is_cancelled()) {
            let _pass = self.jobs.pass_gate().await;
            for (file, outcome) in self.act(action, ids, Some(job.id().0)).await? {
                match outcome {
                    Ok(moved) => {
                        done += 1;
                        progress.count(group, 1);
                        if moved.renamed {
                            renamed += 1;
                            let detail = format!("its name, {}, was taken", file.shown_path);
                            progress.row("renamed", file.source, moved.path, detail);
                        }
                    }
                    Err(error) => {
                        failed += 1;
                        progress.row("errors", file.source, file.shown_path, error.to_string());
                    }
                }
            }
            job.advance(ids.len() as u64);
        }
        if matches!(action, Action::Delete) {
            self.sweep_notes().await?;
        }

        let files = counted(done, "file");
        let mut sentences = vec![match action {
            Action::Trash { .. } => format!("Moved {files} to the trash."),
            Action::Restore => format!("Put back {files}."),
            Action::Delete => format!("Deleted {files} for good."),
        }];
        for (count, what) in
            [(renamed, "took a new name, as the old one was taken"), (failed, "stayed; see the errors")]
        {
            sentences.extend((count > 0).then(|| format!("{} {what}.", counted(count, "file"))));
        }
        sentences.extend(job.is_cancelled().then(|| "The rest was cancelled.".to_owned()));
        Ok(sentences.join(" "))
    }

    async fn sweep_notes(&self) -> Result<()> {
        let sources = self.library.sources().await?;
        blocking(move || {
            let folders = sources.iter().flat_map(|source| disk::folder(&source.path, Path::new(TRASH_FOLDER), false));
            folders.for_each(|trash| Note::sweep(&trash));
            Ok(())
        })
        .await
    }
}
