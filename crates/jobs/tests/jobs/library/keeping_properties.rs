//! Whatever happens to files between scans, each has exactly the marks of its content.

use std::collections::{BTreeMap, BTreeSet};

use promptarium_db_core::{DecisionId, MarksChange};
use proptest::prelude::*;
use proptest::sample::select;

use super::keeping::{edition, rewritten, stars};
use super::properties::seeded;
use super::*;
use crate::pictures::ambiguous_picture;

const FILES: &[&str] = &["output/x.png", "output/a/x.png", "drive/x.png", "drive/y.png"];
/// The picture that awaits review. The others are of one batch, with one graph and one size.
const AMBIGUOUS: u64 = 2;

#[derive(Clone, Debug)]
enum Step {
    Write(&'static str, u64),
    Rewrite(&'static str),
    Copy(&'static str, &'static str),
    Move(&'static str, &'static str),
    Delete(&'static str),
    Mark(&'static str, u8),
    UndoDecision,
    Trash(&'static str),
    PutBack(prop::sample::Index),
    EmptyTrash,
    PlugOrUnplug,
    Scan { is_full: bool },
}

fn step() -> impl Strategy<Value = Step> {
    let file = || select(FILES);
    prop_oneof![
        3 => (file(), 0..=AMBIGUOUS).prop_map(|(path, picture)| Step::Write(path, picture)),
        5 => file().prop_map(Step::Rewrite),
        3 => (file(), file()).prop_map(|(from, to)| Step::Copy(from, to)),
        2 => (file(), file()).prop_map(|(from, to)| Step::Move(from, to)),
        1 => file().prop_map(Step::Delete),
        6 => (file(), 1..=5_u8).prop_map(|(path, rating)| Step::Mark(path, rating)),
        1 => Just(Step::UndoDecision),
        3 => file().prop_map(Step::Trash),
        3 => any::<prop::sample::Index>().prop_map(Step::PutBack),
        1 => Just(Step::EmptyTrash),
        1 => Just(Step::PlugOrUnplug),
        5 => prop::bool::weighted(0.25).prop_map(|is_full| Step::Scan { is_full }),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Bytes {
    picture: u64,
    edit: usize,
}

#[derive(Clone, Default)]
struct Expected {
    rating: Option<u8>,
    /// It is also in a collection of each of these names.
    tags: BTreeSet<String>,
    category: Option<String>,
    decision: Option<DecisionId>,
}

/// A library, and what it should hold.
struct Model {
    studio: Studio,
    on_disk: BTreeMap<&'static str, Bytes>,
    /// What a scan last saw at each path, even if it has gone since.
    scanned: BTreeMap<&'static str, Bytes>,
    marks: BTreeMap<Bytes, Expected>,
    trashed: Vec<(ImageId, &'static str, Bytes)>,
    is_unplugged: bool,
    steps: usize,
}

impl Model {
    async fn play(steps: Vec<Step>) {
        // A source with none of its files left would be offline, and keep its listing.
        let studio = Studio::scanned(&["anchor.png"]).await;
        studio.add_folder("drive").await;
        studio.draw("../drive/anchor.png", "an anchor", 9);
        let (on_disk, scanned, marks) = Default::default();
        let mut model = Self { studio, on_disk, scanned, marks, trashed: Vec::new(), is_unplugged: false, steps: 0 };

        let quick_scan = || [Step::Scan { is_full: false }];
        let first_files = FILES.iter().zip([0, AMBIGUOUS, 0, 1]).map(|(path, picture)| Step::Write(path, picture));
        for step in first_files.chain(quick_scan()).chain(steps).chain(quick_scan()) {
            model.take(step).await;
        }
        model.studio.close().await;
    }

    /// A step on something that is not there does nothing.
    async fn take(&mut self, step: Step) -> Option<()> {
        self.steps += 1;
        let root = self.studio.root.clone();
        match step {
            Step::Write(path, picture) => self.place(path, Bytes { picture, edit: 0 })?,
            Step::Rewrite(path) => self.save(path, Bytes { edit: self.steps, ..self.at(path)? }),
            Step::Copy(from, to) => self.place(to, self.at(from)?)?,
            Step::Move(from, to) if from != to => {
                self.place(to, self.at(from)?)?;
                fs::rename(root.join(from), root.join(to)).unwrap();
                self.on_disk.remove(from);
            }
            Step::Move(..) => {}
            Step::Delete(path) => {
                self.at(path)?;
                fs::remove_file(root.join(path)).unwrap();
                self.on_disk.remove(path);
            }
            Step::Mark(path, rating) => self.mark(path, rating).await?,
            Step::UndoDecision => {
                let decision = self.marks.values().find_map(|marks| marks.decision)?;
                self.studio.undo_decision(decision).await.unwrap();
                for marks in self.marks.values_mut() {
                    marks.decision.take_if(|own| *own == decision);
                }
            }
            Step::Trash(path) => {
                let (id, bytes) = (self.current_id(path).await?, self.on_disk.remove(path)?);
                self.studio.trash(id).await.unwrap();
                self.scanned.remove(path);
                self.trashed.push((id, path, bytes));
            }
            Step::PutBack(which) => self.put_back(which).await?,
            Step::EmptyTrash => {
                self.studio.empty(&promptarium_db_core::InTrash::All).await;
                self.trashed.retain(|(_, path, _)| self.is_unplugged && path.starts_with("drive"));
            }
            Step::PlugOrUnplug => {
                // Otherwise rewrites could wait on the drive, and the outcome would depend on the order of reading.
                self.scan(false).await;
                let (from, to) = if self.is_unplugged { ("away", "drive") } else { ("drive", "away") };
                let _ = fs::remove_dir(root.join(to));
                fs::rename(root.join(from), root.join(to)).unwrap();
                self.is_unplugged = !self.is_unplugged;
                // Some systems leave the mount point behind.
                if self.is_unplugged && self.steps.is_multiple_of(2) {
                    fs::create_dir(root.join(from)).unwrap();
                }
            }
            Step::Scan { is_full } => self.scan(is_full).await,
        }
        Some(())
    }

    fn can_reach(&self, path: &str) -> bool {
        !(self.is_unplugged && path.starts_with("drive"))
    }

    fn at(&self, path: &str) -> Option<Bytes> {
        self.on_disk.get(path).copied().filter(|_| self.can_reach(path))
    }

    /// Saves known bytes, unless that is a rewrite: several of those into one content would merge in any order.
    fn place(&mut self, path: &'static str, bytes: Bytes) -> Option<()> {
        let is_rewrite = self.scanned.get(path).is_some_and(|old| old.picture == bytes.picture && *old != bytes);
        (self.can_reach(path) && !is_rewrite).then(|| self.save(path, bytes))
    }

    fn save(&mut self, path: &'static str, bytes: Bytes) {
        let file = match bytes.picture {
            AMBIGUOUS => rewritten(&ambiguous_picture("a fox", "an owl", 7), bytes.edit),
            pixels => edition(pixels, bytes.edit),
        };
        save(self.studio.root.join(path), file, LONG_AGO + self.steps as u64);
        self.on_disk.insert(path, bytes);
    }

    async fn record(&self, path: &str) -> Option<Image> {
        let id = self.studio.image_at(&self.studio.root.join(path)).await.unwrap()?;
        self.studio.library().image(id).await.unwrap()
    }

    /// The image of the file that is at `path` now, if a scan has seen it.
    async fn current_id(&self, path: &str) -> Option<ImageId> {
        self.at(path)?;
        let stamp = promptarium_db_core::Stamp::of(&fs::metadata(self.studio.root.join(path)).unwrap());
        let is_current = |image: &Image| image.stamp == stamp && image.state == promptarium_db_core::ImageState::Listed;
        Some(self.record(path).await.filter(is_current)?.id)
    }

    async fn put_back(&mut self, which: prop::sample::Index) -> Option<()> {
        let index = which.index(self.trashed.len().max(1));
        self.trashed.get(index).filter(|(_, path, _)| self.can_reach(path))?;
        let (id, path, bytes) = self.trashed.remove(index);
        let moved = self.studio.restore(id).await.unwrap();
        assert_eq!(moved.renamed, self.on_disk.contains_key(path));
        if moved.renamed {
            // The model has no place for its new name.
            fs::remove_file(self.studio.by_id(id).await.full_path).unwrap();
        } else {
            self.on_disk.insert(path, bytes);
            self.scanned.insert(path, bytes);
        }
        Some(())
    }

    async fn mark(&mut self, path: &str, rating: u8) -> Option<()> {
        let (id, bytes) = (self.current_id(path).await?, self.at(path)?);

        let tag = format!("tag {rating}");
        let category = Some(tag.clone());
        let change =
            MarksChange { category: Some(category.clone()), add_collections: vec![tag.clone()], ..stars(rating, &tag) };
        self.studio.mark(id, &change, None).await.unwrap();
        let marks = self.marks.entry(bytes).or_default();
        marks.rating = Some(rating);
        marks.category = category;
        marks.tags.insert(tag);
        if bytes.picture == AMBIGUOUS && marks.decision.is_none() {
            marks.decision = Some(self.studio.decide(id, Some("13")).await.unwrap().id);
        }
        Some(())
    }

    async fn scan(&mut self, is_full: bool) {
        let files: Vec<_> = FILES.iter().filter_map(|&path| Some((path, self.at(path)?))).collect();
        for &(path, new) in &files {
            // The bytes of a copy that was never hashed are unknown once it is rewritten.
            if let Some(old) = self.scanned.insert(path, new).filter(|old| old.picture == new.picture)
                && self.record(path).await.unwrap().sha256.is_some()
                && let Some(marks) = self.marks.get(&old).cloned()
            {
                self.marks.insert(new, marks);
            }
        }
        self.studio.rescan().await;
        if is_full {
            self.studio.previews(PreviewScope::New).await;
        }

        for (path, bytes) in files {
            let (image, expected) =
                (self.record(path).await.unwrap(), self.marks.get(&bytes).cloned().unwrap_or_default());
            assert_eq!(
                (&image.category, &BTreeSet::from_iter(image.collections)),
                (&expected.category, &expected.tags),
                "{path}"
            );
            assert_eq!(
                (image.rating, BTreeSet::from_iter(image.tags), image.is_decided),
                (expected.rating, expected.tags, expected.decision.is_some()),
                "{path} holds {bytes:?}"
            );
        }
        assert_eq!(self.studio.images("").await.len(), self.on_disk.len() + 2, "the files and the two anchors");
        assert_eq!(self.studio.in_trash().await.len(), self.trashed.len());
        assert_eq!(self.studio.library().check().await.unwrap(), [""; 0]);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn each_listed_file_has_exactly_the_marks_of_its_content(steps in prop::collection::vec(step(), 1..50)) {
        tokio::runtime::Runtime::new().unwrap().block_on(Model::play(steps));
    }
}
