//! Staying in contact with one host.

use std::convert::Infallible;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use promptarium_media::metadata::json::Document;
use reqwest::Upgraded;
use tokio::sync::watch;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

use super::connection::{Connection, Fault, HostAddress};
use super::reader::Reader;
use super::recorder::Note;
use super::{Contact, HostState, now};

const FIRST_RETRY: Duration = Duration::from_millis(200);
/// Short, since ComfyUI forgets its history when it ends.
const LAST_RETRY: Duration = Duration::from_secs(5);
const PING_EVERY: Duration = Duration::from_secs(10);
const UNANSWERED_PINGS: u32 = 4;
const CONTACT_EVERY: Duration = Duration::from_secs(20);
/// The cues that arrive in this time after a look share the next one.
const PAUSE: Duration = Duration::from_millis(25);

pub(super) struct Follower {
    pub address: HostAddress,
    pub reader: Reader,
    pub contact: watch::Sender<Contact>,
    /// Up to when every run is accounted for.
    pub last_contact: Option<i64>,
}

/// What the host's `status` messages have said.
#[derive(Clone, Copy, Default)]
struct Queue {
    remaining: usize,
    /// How many jobs have left it, whether they ran or were removed.
    ended: usize,
}

impl Follower {
    pub async fn run(mut self) {
        let mut wait = FIRST_RETRY;
        loop {
            let began = Instant::now();
            let Err(fault) = self.connect().await;
            let before = self.contact.borrow().clone();
            let since = if before.state == HostState::Unreachable { before.since } else { Some(now()) };
            if before.state != HostState::Unreachable {
                tracing::info!(host = self.address.shown(), "no contact with ComfyUI: {fault}");
                if let Some(began_at) = self.last_contact {
                    self.reader.note(Note::Gap { began_at, ended_at: None }).await;
                }
            }
            let fault = Some(fault.to_string());
            self.contact.send_replace(Contact { state: HostState::Unreachable, fault, since, ..Contact::default() });
            if before.state == HostState::Connected && began.elapsed() > LAST_RETRY {
                wait = FIRST_RETRY;
            }
            sleep(wait).await;
            wait = LAST_RETRY.min(wait * 3 / 2);
        }
    }

    async fn connect(&mut self) -> Result<Infallible, Fault> {
        let host = Connection::new(&self.address)?;
        // Listening first, so that no run falls between catching up and the first cue.
        let socket = host.listen().await?;
        let (cues, queue) = watch::channel(Queue::default());
        tokio::select! {
            fault = listen(socket, cues) => Err(fault),
            failed = self.keep_up(&host, queue) => failed,
        }
    }

    async fn keep_up(&mut self, host: &Connection, mut cues: watch::Receiver<Queue>) -> Result<Infallible, Fault> {
        let at = now();
        let found = self.reader.read(host, None).await?;
        let lost = self.last_contact.filter(|_| !found.is_continuous);
        let gap = lost.map(|began_at| (began_at, found.earliest.unwrap_or(at).min(at).max(began_at)));
        if let Some((began_at, ended_at)) = gap {
            self.reader.note(Note::Gap { began_at, ended_at: Some(ended_at) }).await;
        }
        self.reader.note(Note::GapClosed(gap.map(|(_, ended_at)| ended_at))).await;

        let (since, mut accounted) = (Some(now()), 0);
        loop {
            let (at, running) = (now(), self.reader.running());
            let pending = cues.borrow().remaining.saturating_sub(running.len());
            let contact = Contact { state: HostState::Connected, fault: None, since, running: running.len(), pending };
            self.reader.note(Note::Contact { at, running }).await;
            self.last_contact = Some(at);
            self.contact.send_replace(contact);

            sleep(PAUSE).await;
            let is_cued = timeout(CONTACT_EVERY, cues.changed()).await.is_ok();
            if is_cued {
                let ended = cues.borrow_and_update().ended;
                let found = self.reader.read(host, Some(ended.saturating_sub(accounted))).await?;
                accounted = ended.max(accounted + found.new);
            } else {
                // A quiet socket proves nothing about the time since its last ping.
                host.running().await?;
            }
        }
    }
}

/// Turns `status` messages into cues until the connection ends or falls silent.
async fn listen(mut socket: WebSocketStream<Upgraded>, cues: watch::Sender<Queue>) -> Fault {
    let (mut pings, mut unanswered) = (interval(PING_EVERY), 0);
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            message = socket.next() => {
                let Some(Ok(message)) = message else { return Fault::Closed };
                unanswered = 0;
                if let Message::Text(text) = message && let Some(remaining) = remaining(&text) {
                    cues.send_modify(|queue| {
                        *queue = Queue { remaining, ended: queue.ended + queue.remaining.saturating_sub(remaining) };
                    });
                }
            }
            _ = pings.tick() => {
                unanswered += 1;
                if unanswered > UNANSWERED_PINGS || socket.send(Message::Ping(Default::default())).await.is_err() {
                    return Fault::Silent;
                }
            }
        }
    }
}

/// The length of the queue, if this is a `status` message.
fn remaining(message: &str) -> Option<usize> {
    let document = Document::parse(message).ok()?;
    let message = document.root();
    message.get("type").filter(|kind| kind.raw() == "status")?;
    let count =
        ["data", "status", "exec_info", "queue_remaining"].iter().try_fold(message, |value, key| value.get(key));
    Some(count.and_then(|count| count.raw().parse::<u32>().ok()).unwrap_or(0) as usize)
}
