//! Needs review: a person chooses among the passes that an ambiguous file may have come from.

use promptarium_db_core::{Decision, DecisionId, Facts, Filing, Image, ImageId, ImageState};
use promptarium_media::metadata::{Evidence, Generation, Origin, Pass, RESOLVER_VERSION, Status};

use super::hashing::Hashing;
use super::scan::{Progress, counted};
use super::{Engine, Error, Result, record};
use crate::registry::{Admission, JobContext, JobSpec, JobSummary};

/// How many files are hashed and decided at a time.
const BATCH: usize = 200;

/// The passes that a person may choose among. There are none unless at least two differ in their prompts.
pub fn candidates(generation: &Generation) -> Vec<&Pass> {
    let has_text = |pass: &&Pass| pass.positive.text.as_ref().is_some_and(|text| !text.trim().is_empty());
    let rivals = generation.rivals.iter().filter_map(|node| generation.passes.iter().find(|pass| pass.node == *node));
    let usable: Vec<&Pass> = rivals.filter(has_text).collect();
    let differ = |pair: &[&Pass]| {
        (&pair[0].positive.text, &pair[0].negative.text) != (&pair[1].positive.text, &pair[1].negative.text)
    };
    if usable.windows(2).any(differ) { usable } else { Vec::new() }
}

impl Engine {
    /// Settles an image, and every copy of it, on the candidate with this `node`, or leaves it unresolved.
    pub async fn decide(&self, id: ImageId, node: Option<&str>) -> Result<Decision> {
        let (_, facts) = self.open_question(id, node).await?;
        let _lease = self.jobs.lease()?;
        self.hash_one(id).await?;
        let filing = Filing::New { choice: node, reader_version: RESOLVER_VERSION };
        let (decision, _) = self.library.decide(filing, &[(id, facts)]).await?.ok_or(Error::ReviewConflict)?;
        self.decision(decision).await
    }

    /// Starts the job that makes one decision for all waiting images whose graph has the shape of this one's.
    pub async fn decide_same_shape(&self, id: ImageId, node: Option<String>) -> Result<JobSummary> {
        let (shape, _) = self.open_question(id, node.as_deref()).await?;
        // A decision is checked as it is written, so it need not wait for a scan.
        let spec = JobSpec::new("review", "Apply a review decision", Admission::Read)
            .cancellable()
            .groups(&["decided", "skipped", "errors"]);
        let engine = self.clone();
        Ok(self.jobs.start(spec, move |job| async move { Ok(engine.decide_all(shape, node, job).await?) }).await?)
    }

    /// Takes a decision back, so that its files await review again. Doing so twice is harmless.
    pub async fn undo_decision(&self, id: DecisionId) -> Result<Decision> {
        let _lease = self.jobs.lease()?;
        self.library.undo_decision(id).await?;
        self.decision(id).await
    }

    async fn decision(&self, id: DecisionId) -> Result<Decision> {
        self.library.decision(id).await?.ok_or(Error::DecisionNotFound(id))
    }

    /// The graph shape of an image that awaits review, and the facts that choosing `node` would give it.
    async fn open_question(&self, id: ImageId, node: Option<&str>) -> Result<(u64, Facts)> {
        let image = self.library.image(id).await?.ok_or(Error::ImageNotFound(id))?;
        if image.state == ImageState::Replaced {
            return Err(Error::FileChanged);
        }
        let shape = image.facts.review_shape.ok_or(Error::ReviewConflict)?;
        Ok((shape, verdict(&image, node).ok_or(Error::NotACandidate)?))
    }

    async fn decide_all(&self, shape: u64, node: Option<String>, job: JobContext) -> Result<String> {
        let waiting = self.library.awaiting_review(shape).await?;
        job.set_total(waiting.len() as u64);
        job.status("Applying the decision");
        let progress = Progress::of(job, self);
        let mut filing = Filing::New { choice: node.as_deref(), reader_version: RESOLVER_VERSION };
        let (mut decided, mut failed) = (0, 0);
        for ids in waiting.chunks(BATCH).take_while(|_| !progress.is_cancelled()) {
            let Hashing { sound, failed: unread } = self.hash_all(ids).await?;
            for (file, error) in unread {
                progress.row("errors", file.source, file.path, error.to_string());
            }
            let images = self.library.images(&sound).await?;
            let verdicts: Vec<_> =
                images.iter().filter_map(|image| Some((image.id, verdict(image, node.as_deref())?))).collect();
            let mut taken = 0;
            if let Some((decision, images)) = self.library.decide(filing, &verdicts).await? {
                (filing, taken) = (Filing::Under(decision), images.len() as u64);
            }
            decided += taken;
            failed += (ids.len() - sound.len()) as u64;
            progress.count("decided", taken);
            progress.count("skipped", sound.len() as u64 - taken);
            progress.advance(ids.len() as u64);
        }

        let cancelled = if progress.is_cancelled() { " before it was cancelled" } else { "" };
        let errors = if failed > 0 {
            format!(" {} could not be read; see the errors.", counted(failed, "file"))
        } else {
            String::new()
        };
        Ok(format!("Decided {}{cancelled}.{errors}", counted(decided, "file")))
    }
}

/// The image's facts once `node` is chosen; none if that is not one of its candidates.
fn verdict(image: &Image, node: Option<&str>) -> Option<Facts> {
    let Some(node) = node else { return Some(image.facts.clone()) };
    let generation = record::generation(&image.facts);
    let pass = (*candidates(&generation).iter().find(|pass| pass.node == node)?).clone();
    Some(record::with_generation(image.facts.clone(), settled_on(pass, generation), &mut record::Notes::default()))
}

pub(super) fn settled_on(pass: Pass, mut generation: Generation) -> Generation {
    for (prompt, chosen) in [(&mut generation.positive, pass.positive), (&mut generation.negative, pass.negative)] {
        if prompt.status == Status::Ambiguous {
            *prompt = chosen;
            prompt.source = prompt.source.and(Some(Origin::Review));
        }
    }
    // What the rivals agreed on stands. Where they differed, the chosen pass says.
    fn settle<T>(value: &mut Option<T>, evidence: &mut Evidence, chosen: Option<T>) {
        if value.is_none() && (chosen.is_some() || evidence.status == Status::Ambiguous) {
            let status = if chosen.is_some() { Status::Resolved } else { Status::Unresolved };
            (*evidence, *value) = (Evidence { status, source: chosen.is_some().then_some(Origin::Review) }, chosen);
        }
    }
    let evidence = &mut generation.evidence;
    settle(&mut generation.seed, &mut evidence.seed, pass.seed);
    settle(&mut generation.steps, &mut evidence.steps, pass.steps);
    settle(&mut generation.cfg, &mut evidence.cfg, pass.cfg);
    settle(&mut generation.sampler, &mut evidence.sampler, pass.sampler);
    settle(&mut generation.scheduler, &mut evidence.scheduler, pass.scheduler);
    settle(&mut generation.model, &mut evidence.model, pass.model);
    let own_loras: Vec<_> =
        pass.loras.into_iter().filter(|lora| !generation.loras.iter().any(|common| common.name == lora.name)).collect();
    if !own_loras.is_empty() || evidence.loras.status == Status::Ambiguous {
        generation.loras.extend(own_loras);
        evidence.loras = Evidence { status: Status::Resolved, source: Some(Origin::Review) };
    }
    generation.rivals.clear();
    generation
}
