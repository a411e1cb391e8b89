//! Reading a host's queue and history in pieces of bounded size.

use promptarium_media::metadata::json::Document;

use super::connection::{Connection, Fault};
use super::entry::{is_object, started_at};
use crate::library::workers::blocking;

const PAGE_BYTES: usize = 32 << 20;
/// What is running comes first in the queue, so the graphs of a long queue need not be read.
const QUEUE_BYTES: [usize; 2] = [256 << 10, PAGE_BYTES];

/// A job in the queue or the history.
pub(super) struct Item {
    pub job: String,
    /// Its place in the queue as spelt, which tells two attempts under one id apart.
    pub number: String,
    pub started_at: Option<i64>,
    /// All of its JSON, credentials included. Empty if it was too large to read.
    pub json: String,
}

/// A stretch of the history, oldest first.
pub(super) struct Page {
    pub items: Vec<Item>,
    /// How many were asked for in the end, which is fewer than wanted if they were too large.
    pub asked: usize,
}

impl Page {
    pub fn is_full(&self) -> bool {
        self.items.len() >= self.asked
    }
}

impl Connection {
    /// The jobs that are running, and the host's time.
    pub async fn running(&self) -> Result<(Vec<Item>, Option<i64>), Fault> {
        for limit in QUEUE_BYTES {
            let answer = self.get(&["queue"], None, limit).await?;
            let list = answer.text.split_once("\"queue_running\"").and_then(|(_, rest)| rest.split_once(':'));
            let Some(list) = list.and_then(|(_, list)| Document::parse(list).ok()) else {
                if answer.is_whole { return Err(Fault::Foreign) } else { continue }
            };
            let items = list.root().items().filter_map(|item| {
                let mut parts = item.items();
                let (number, job) = (parts.next()?.raw().to_owned(), parts.next()?.scalar()?.into_owned());
                Some(Item { job, number, started_at: None, json: item.raw().to_owned() })
            });
            return Ok((items.collect(), answer.date));
        }
        Ok((Vec::new(), None))
    }

    /// Up to `asked` entries from `offset` on, or else the newest.
    pub async fn page(&self, offset: Option<usize>, mut asked: usize) -> Result<Page, Fault> {
        loop {
            let offset = offset.map(|offset| format!("&offset={offset}")).unwrap_or_default();
            match self.entries(&["history"], Some(&format!("max_items={asked}{offset}"))).await? {
                (items, is_whole) if is_whole || asked == 1 => return Ok(Page { items, asked }),
                _ => asked = asked.div_ceil(4),
            }
        }
    }

    /// The entry of one job, if it has finished.
    pub async fn entry(&self, job: &str) -> Result<Vec<Item>, Fault> {
        match self.entries(&["history", job], None).await {
            // A client may have given its job an id that fits in no path.
            Err(Fault::Foreign) => Ok(Vec::new()),
            entries => Ok(entries?.0),
        }
    }

    /// Also says whether they are whole. If they are too large or too deeply nested, only the first one's id is given.
    async fn entries(&self, path: &[&str], query: Option<&str>) -> Result<(Vec<Item>, bool), Fault> {
        let answer = self.get(path, query, PAGE_BYTES).await?;
        if !answer.text.trim_start().starts_with('{') {
            return Err(Fault::Foreign);
        }
        let read =
            move || Ok(split(&answer.text).map_or_else(|| (vec![unread(&answer.text)], false), |all| (all, true)));
        blocking(read).await.map_err(|_| Fault::Foreign)
    }
}

/// The first entry of a history that cannot be read, so that its run is still on record.
fn unread(history: &str) -> Item {
    let key = history.split_once('{').and_then(|(_, members)| Document::parse(members).ok());
    let job = key.and_then(|key| key.root().string().map(String::from)).unwrap_or_default();
    Item { job, number: String::new(), started_at: None, json: String::new() }
}

fn split(history: &str) -> Option<Vec<Item>> {
    let document = Document::parse(history).ok()?;
    let items = document.root().members().filter(|(_, entry)| is_object(*entry)).filter_map(|(job, entry)| {
        let job = job.string()?.into_owned();
        let number = entry.get("prompt").and_then(|item| item.items().next()).map_or("", |number| number.raw());
        Some(Item { started_at: started_at(&job, entry), job, number: number.to_owned(), json: entry.raw().to_owned() })
    });
    Some(items.collect())
}
