//! From stored hashes to groups of distinct files.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use promptarium_db_core::{self as db, Copies, ImageFile, ImageId, Place, Sha256, SourceId, Stamp};
use rayon::prelude::*;

use super::guards::{self, FileId};
use crate::library::scan::{Progress, counted};
use crate::library::workers::{Workers, blocking};
use crate::library::{keeping, originals};
use crate::registry::{Admission, JobContext, JobSpec, JobSummary, OnConflict};
use crate::{Engine, Result, lock};

/// How many files are hashed between two writes.
const BATCH: usize = 256;

/// All the duplicates of a library at one moment.
#[derive(Debug)]
pub struct Duplicates {
    /// The groups, those with the most space to gain first.
    pub groups: Vec<DuplicateGroup>,
    /// How many files may be duplicates too, and are not hashed yet. [`Engine::find_duplicates`] hashes them.
    pub unhashed: u64,
}

/// Two or more physical files with the same bytes.
#[derive(Debug)]
pub struct DuplicateGroup {
    /// The same for as long as the library knows those bytes.
    pub id: i64,
    /// Their hash.
    pub sha256: Sha256,
    /// The files, oldest first. Among those of one age, the shortest path comes first.
    pub files: Vec<Place>,
}

impl Engine {
    /// Starts the job that hashes the files which have the size of another, and then counts the duplicates.
    pub async fn find_duplicates(&self) -> Result<JobSummary> {
        let spec = JobSpec::new("duplicates", "Find duplicate files", Admission::Read);
        let spec = spec.cancellable().groups(&["groups_found", "hashed", "errors"]).on_conflict(OnConflict::Queue);
        let engine = self.clone();
        Ok(self.jobs.start(spec, move |job| async move { Ok(engine.run_find(job).await?) }).await?)
    }

    /// The duplicates among the files that are hashed. No file is read.
    pub async fn duplicates(&self) -> Result<Arc<Duplicates>> {
        let (copies, unhashed) = tokio::try_join!(self.library.copies(), self.library.possible_copies())?;
        let groups = blocking(move || {
            let mut groups = Vec::from_iter(copies.into_iter().filter_map(DuplicateGroup::of));
            groups.sort_unstable_by_key(DuplicateGroup::rank);
            Ok(groups)
        });
        let found = Arc::new(Duplicates { groups: groups.await?, unhashed: unhashed.len() as u64 });
        *lock(&self.duplicates) = Some(found.clone());
        Ok(found)
    }

    /// The duplicates, and the index of the first group after a [`DuplicateGroup::cursor`].
    ///
    /// A later page goes on in the last result, so that scrolling does not look at the files again.
    pub async fn duplicates_after(&self, cursor: Option<&str>) -> Result<(Arc<Duplicates>, usize)> {
        let Some(cursor) = cursor else { return Ok((self.duplicates().await?, 0)) };
        let rank = cursor.split_once('_').and_then(|(gain, id)| Some((Reverse(gain.parse().ok()?), id.parse().ok()?)));
        let rank = rank.ok_or(db::Error::InvalidCursor)?;
        let last = lock(&self.duplicates).clone();
        let found = match last {
            Some(found) => found,
            None => self.duplicates().await?,
        };
        let start = found.groups.partition_point(|group| group.rank() <= rank);
        Ok((found, start))
    }

    /// How many of these trashed images went as duplicates, and have no listed file left with their bytes.
    pub(crate) async fn last_copies(&self, ids: &[ImageId]) -> Result<u64> {
        let (trashed, listed) = self.library.copies_of_trashed(ids).await?;
        blocking(move || {
            let is_there = |copies: &Copies| copies.files.iter().any(|file| guards::look_unchanged(file).is_ok());
            let are_there = Vec::from_iter(listed.iter().map(is_there));
            Ok(trashed.into_iter().filter(|index| !index.is_some_and(|index| are_there[index])).count() as u64)
        })
        .await
    }

    async fn run_find(&self, job: JobContext) -> Result<String> {
        let progress = Progress::of(job.clone(), self);
        let ids = self.library.possible_copies().await?;
        job.set_total(ids.len() as u64);
        job.status("Hashing files of equal size");
        for ids in ids.chunks(BATCH).take_while(|_| !job.is_cancelled()) {
            let mut files = self.library.image_files(ids).await?;
            // The second pass may have got there first.
            files.retain(|file| file.content.is_none());
            let hash =
                |file: ImageFile| (originals::open(&file).and_then(|open| keeping::hash(&open, &file, false)), file);
            let watched = job.clone();
            let hash_all =
                move || files.into_par_iter().filter(|_| !watched.is_cancelled()).map(hash).collect::<Vec<_>>();
            let mut hashed = Vec::new();
            for (outcome, file) in Workers::run(self.threads(), hash_all).await? {
                match outcome {
                    Ok(image) => hashed.push(image),
                    Err(error) => progress.row("errors", file.source, file.path, error.to_string()),
                }
            }
            self.library.record_contents(&hashed).await?;
            job.count("hashed", hashed.len() as u64);
            job.advance(ids.len() as u64);
        }
        if job.is_cancelled() {
            return Ok("Cancelled. The hashes taken so far are kept.".into());
        }
        let found = self.duplicates().await?;
        job.count("groups_found", found.groups.len() as u64);
        Ok(format!(
            "Found {} in {}.",
            counted(found.copies(), "duplicate"),
            counted(found.groups.len() as u64, "group")
        ))
    }
}

impl Duplicates {
    /// How many files would go if one of each group stayed.
    pub fn copies(&self) -> u64 {
        self.groups.iter().map(|group| group.files.len() as u64 - 1).sum()
    }

    /// Their size in all.
    pub fn gain(&self) -> u64 {
        self.groups.iter().map(DuplicateGroup::gain).sum()
    }

    /// The folders that hold files of any group, and those above them, each with its count. The fullest come first.
    pub fn folders(&self) -> Vec<(SourceId, &str, u64)> {
        let mut counts = HashMap::new();
        for Place { source, shown_path, .. } in self.groups.iter().flat_map(|group| &group.files) {
            for end in shown_path.match_indices('/').map(|(end, _)| end).chain([0]) {
                *counts.entry((*source, &shown_path[..end])).or_insert(0) += 1;
            }
        }
        let mut folders = Vec::from_iter(counts.into_iter().map(|((source, folder), count)| (source, folder, count)));
        folders.sort_unstable_by_key(|&(source, folder, count)| (Reverse(count), source, folder));
        folders
    }
}

impl DuplicateGroup {
    /// The size of each file.
    pub fn size(&self) -> u64 {
        self.files[0].stamp.size
    }

    /// The space that keeping only one file would free.
    pub fn gain(&self) -> u64 {
        self.size() * (self.files.len() as u64 - 1)
    }

    /// Continues a list after this group.
    pub fn cursor(&self) -> String {
        format!("{}_{}", self.gain(), self.id)
    }

    fn rank(&self) -> (Reverse<u64>, i64) {
        (Reverse(self.gain()), self.id)
    }

    fn of(Copies { id, sha256, mut files }: Copies) -> Option<Self> {
        // The names of one file have one stamp, so only those that share theirs need a look.
        let mut stamps = HashMap::<Stamp, usize>::new();
        files.iter().for_each(|file| *stamps.entry(file.stamp).or_default() += 1);
        let mut seen = HashSet::new();
        files.retain(|file| {
            let path = file.full_path();
            stamps[&file.stamp] == 1
                || seen.insert(FileId::at(&path).ok_or_else(|| dunce::canonicalize(&path).unwrap_or(path)))
        });
        files.sort_by_key(|file| (file.stamp.modified, file.shown_path.len(), file.source, file.id));
        (files.len() > 1).then_some(Self { id, sha256, files })
    }
}
