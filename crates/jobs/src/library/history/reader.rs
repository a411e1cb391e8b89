//! Finding the runs of a host that the library lacks.

use std::collections::HashMap;

use promptarium_db_core::{HostId, Library};
use tokio::sync::mpsc::Sender;

use super::connection::{Connection, Fault};
use super::entry::{RunReport, read_history_entry, read_running, stored_id};
use super::now;
use super::pages::Item;
use super::recorder::Note;
use crate::library::workers::blocking;

/// How many of the newest entries are read on each cue.
const GLANCE: usize = 3;
const PAGE: usize = 32;
/// Pages overlap, because a full history moves up as it grows.
const OVERLAP: usize = 2;
/// How far back a job is looked for that finished without appearing at the end.
const LOOK_BACK: usize = 256;
/// More entries than ComfyUI keeps.
const BEYOND_HISTORY: usize = 1 << 14;

pub(super) struct Reader {
    library: Library,
    host: HostId,
    notes: Sender<Note>,
    /// The number and start of each job's latest attempt, which the library may not have been able to store yet.
    finished: HashMap<String, (String, Option<i64>)>,
    /// The id and number of each job that was last seen running.
    running: Vec<(String, String)>,
}

/// What a look at the history found.
#[derive(Default)]
pub(super) struct Found {
    pub new: usize,
    /// The host still holds a run from before, so nothing since can have been lost.
    pub is_continuous: bool,
    /// When the earliest of the new runs began.
    pub earliest: Option<i64>,
}

impl Reader {
    pub fn new(library: Library, host: HostId, notes: Sender<Note>) -> Self {
        Self { library, host, notes, finished: HashMap::new(), running: Vec::new() }
    }

    pub fn running(&self) -> Vec<String> {
        self.running.iter().map(|(job, _)| stored_id(job)).collect()
    }

    /// Passes a note to the recorder, which ends only when the library closes.
    pub async fn note(&self, note: Note) {
        let _ = self.notes.send(note).await;
    }

    /// Hands on what is new. At least `ended` jobs have left the queue unaccounted for; `None` on connecting.
    pub async fn read(&mut self, host: &Connection, ended: Option<usize>) -> Result<Found, Fault> {
        // The queue first: a job that ends in between is then in both, and never in neither.
        let (mut running, date) = host.running().await?;
        if let Some(date) = date.filter(|_| ended.is_none()) {
            self.note(Note::Skew(date - now())).await;
        }
        let mut found = Found::default();
        self.catch_up(host, if ended.is_some() { GLANCE } else { PAGE }, &mut found).await?;

        // A job id that is used again keeps its first place in the history.
        for (job, number) in self.running.clone() {
            let is_running = running.iter().any(|item| item.job == job && item.number == number);
            if !is_running && !self.has_finished(&job, &number) {
                self.take(host.entry(&job).await?, &mut found).await?;
            }
            found.is_continuous |= is_running || self.has_finished(&job, &number);
        }
        if ended.is_some_and(|ended| ended > found.new) {
            self.take(host.page(None, LOOK_BACK).await?.items, &mut found).await?;
        }

        running.retain(|item| !self.has_finished(&item.job, &item.number));
        let current = running.iter().map(|item| (item.job.clone(), item.number.clone())).collect();
        // After a time without contact, a job is reported again, and when it began is not known.
        running.retain(|item| ended.is_none() || !self.running.contains(&(item.job.clone(), item.number.clone())));
        let dequeued_at = ended.map(|_| now());
        self.hand_on(running, move |item| read_running(&item.job, &item.json, dequeued_at)).await?;
        self.running = current;
        Ok(found)
    }

    /// Takes the entries after the last known one, oldest first, so that stopping half way leaves no hole.
    async fn catch_up(&mut self, host: &Connection, glance: usize, found: &mut Found) -> Result<(), Fault> {
        let newest = host.page(None, glance).await?;
        let known = self.known(&newest.items).await?;
        found.is_continuous = known.contains(&true);
        if found.is_continuous || !newest.is_full() {
            return self.take(newest.items, found).await;
        }
        if !host.page(Some(BEYOND_HISTORY), 1).await?.items.is_empty() {
            // An older ComfyUI ignores offsets.
            let items = host.page(None, LOOK_BACK).await?.items;
            found.is_continuous = self.known(&items).await?.contains(&true);
            return self.take(items, found).await;
        }

        let (mut offset, mut beyond) = (0, BEYOND_HISTORY);
        while offset < beyond {
            let middle = offset.midpoint(beyond);
            if self.known(&host.page(Some(middle), 1).await?.items).await?.contains(&true) {
                offset = middle + 1;
            } else {
                beyond = middle;
            }
        }
        found.is_continuous = offset > 0;
        offset = offset.saturating_sub(OVERLAP);
        while offset < BEYOND_HISTORY {
            let page = host.page(Some(offset), PAGE).await?;
            let is_last = !page.is_full();
            offset += page.asked.saturating_sub(OVERLAP).max(1);
            self.take(page.items, found).await?;
            if is_last {
                break;
            }
        }
        Ok(())
    }

    async fn take(&mut self, items: Vec<Item>, found: &mut Found) -> Result<(), Fault> {
        let known = self.known(&items).await?;
        let attempts: Vec<_> =
            items.iter().map(|item| (item.job.clone(), (item.number.clone(), item.started_at))).collect();
        let new: Vec<_> = items.into_iter().zip(known).filter_map(|(item, known)| (!known).then_some(item)).collect();
        found.new += new.len();
        found.earliest = new.iter().filter_map(|item| item.started_at).chain(found.earliest).min();
        self.hand_on(new, |item| read_history_entry(&item.job, &item.json)).await?;
        if self.finished.len() > BEYOND_HISTORY {
            self.finished.clear();
        }
        self.finished.extend(attempts);
        Ok(())
    }

    async fn hand_on(&self, items: Vec<Item>, read: impl Fn(&Item) -> RunReport + Send + 'static) -> Result<(), Fault> {
        if !items.is_empty() {
            let reports = blocking(move || Ok(items.iter().map(read).collect())).await.map_err(|_| Fault::Foreign)?;
            self.note(Note::Runs(reports)).await;
        }
        Ok(())
    }

    async fn known(&self, items: &[Item]) -> Result<Vec<bool>, Fault> {
        let ids: Vec<_> = items.iter().map(|item| stored_id(&item.job)).collect();
        let keys: Vec<_> = ids.iter().zip(items).map(|(id, item)| (id.as_str(), item.started_at)).collect();
        let stored = self.library.known_runs(self.host, &keys).await.map_err(|_| Fault::Library)?;
        let is_handed_on =
            |item: &Item| self.finished.get(&item.job).is_some_and(|(_, start)| *start == item.started_at);
        Ok(items.iter().zip(stored).map(|(item, is_stored)| is_stored || is_handed_on(item)).collect())
    }

    fn has_finished(&self, job: &str, number: &str) -> bool {
        self.finished.get(job).is_some_and(|(finished, _)| finished == number)
    }
}
