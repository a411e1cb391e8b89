//! Send: carries prompts and workflows to open ComfyUI tabs.
//!
//! Each tab is a *canvas* that holds a [`Link`]. The relay keeps nothing of a canvas but its
//! tickets, and asks it afresh for every listing, preview and apply. Nothing here queues a job.

mod destinations;
mod link;
mod plan;
mod protocol;

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use serde::de::IgnoredAny;
use tokio::time::Instant;
use utoipa::ToSchema;

pub use self::destinations::{Destination, Sending, Wiring};
use self::link::Line;
pub use self::link::Link;
use self::plan::Plan;
pub use self::plan::{Change, Wish};
pub use self::protocol::{Editor, Field, Opening, Role};
use self::protocol::{Request, Survey};

const MAX_CANVASES: usize = 32;
const MAX_EDITORS: usize = 1000;
/// For each canvas. One more voids the oldest.
const MAX_TICKETS: usize = 16;
const TICKET_LIFE: Duration = Duration::from_secs(120);
/// One sleeping tab holds up the list of all for this long.
const LIST_PATIENCE: Duration = Duration::from_secs(4);
const PATIENCE: Duration = Duration::from_secs(10);
/// A large workflow takes a while to build.
const OPEN_PATIENCE: Duration = Duration::from_secs(30);

/// Why something was not sent, or may not have been.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The request makes no sense.
    #[error("{0}")]
    Invalid(&'static str),
    /// The request, or the canvas, is past a stated limit.
    #[error("{0}")]
    OverLimit(&'static str),
    /// There is no such canvas.
    #[error("That ComfyUI tab is no longer open.")]
    Gone,
    /// The destination cannot take it, or the canvas failed and is as it was.
    #[error("{0}")]
    Refused(String),
    /// The canvas is not as it was listed or previewed.
    #[error("{0}")]
    Changed(String),
    /// The ticket is spent or too old, or its tab has closed.
    #[error("That preview has expired or been used, or its tab was closed. Preview again.")]
    TicketVoid,
    /// The canvas did not answer, and was not asked to change anything.
    #[error("The ComfyUI tab does not answer. Bring it to the front, or reload it.")]
    Silent,
    /// The canvas was asked to change, and did not confirm it.
    #[error("The ComfyUI tab did not confirm, so the outcome is unknown. Look at the canvas before trying again.")]
    OutcomeUnknown,
    /// The server itself failed.
    #[error("{0}")]
    Internal(String),
}

type Result<T> = std::result::Result<T, Error>;

/// An open ComfyUI tab.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Canvas {
    /// Lasts until the tab is reloaded.
    pub id: String,
    /// The name of the workflow that it shows.
    pub workflow: String,
    /// ComfyUI's host and port, as that tab knows them.
    pub address: String,
    /// Whether the tab is in view.
    pub visible: bool,
    /// The surest first.
    pub destinations: Vec<Destination>,
    /// Why nothing else is known of it.
    #[schema(required)]
    pub problem: Option<String>,
}

/// What a send would do.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = SendPreview)]
pub struct Preview {
    /// Applies exactly these changes, once, within two minutes.
    pub ticket: String,
    /// One for each role that is sent.
    pub changes: Vec<Change>,
}

/// What a field held after it was written.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = SendReadBack)]
pub struct ReadBack {
    /// The role that was sent.
    pub role: Role,
    /// The node's id.
    pub node: String,
    /// The input's name.
    pub field: String,
    /// As the canvas read it.
    pub value: String,
}

/// The open canvases, in memory.
#[derive(Debug, Default)]
pub struct Relay(Mutex<Vec<Tab>>);

#[derive(Debug)]
struct Tab {
    id: String,
    line: Line,
    tickets: VecDeque<Ticket>,
}

#[derive(Debug)]
struct Ticket {
    secret: String,
    expires: Instant,
    workflow: u32,
    plan: Plan,
}

impl Relay {
    /// Adds a canvas, under an id that it chose. It replaces one of that id, and voids its tickets.
    pub fn connect(&self, id: &str) -> Result<Link> {
        if !(1..=64).contains(&id.len()) || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Error::Invalid("`tab` must be 1 to 64 letters and digits."));
        }
        let mut tabs = self.tabs();
        tabs.retain(|tab| tab.id != id);
        if tabs.len() == MAX_CANVASES {
            return Err(Error::OverLimit("At most 32 ComfyUI tabs can be connected."));
        }
        let (line, link) = link::connect();
        tabs.push(Tab { id: id.to_owned(), line, tickets: VecDeque::new() });
        Ok(link)
    }

    /// Every canvas as it is now, in the order of connecting.
    pub async fn canvases(&self) -> Vec<Canvas> {
        let tabs = Vec::from_iter(self.tabs().iter().map(|tab| (tab.id.clone(), tab.line.clone())));
        let described = tabs.into_iter().map(async |(id, line)| match survey(&line, LIST_PATIENCE).await {
            Ok((Survey { name, address, visible, .. }, destinations)) => {
                Some(Canvas { id, workflow: name, address, visible, destinations, problem: None })
            }
            Err(error) => line.is_open().then(|| Canvas { id, problem: Some(error.to_string()), ..Canvas::default() }),
        });
        join_all(described).await.into_iter().flatten().collect()
    }

    /// Works out what `wish` would change, and changes nothing.
    pub async fn preview(&self, canvas: &str, wish: &Wish) -> Result<Preview> {
        let line = self.line(canvas)?;
        let (Survey { workflow, .. }, destinations) = survey(&line, PATIENCE).await?;
        let plan = Plan::new(wish, &destinations)?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|cause| Error::Internal(cause.to_string()))?;
        let preview = Preview { ticket: hex::encode(secret), changes: plan.changes.clone() };

        let mut tabs = self.tabs();
        let tickets = &mut tabs.iter_mut().find(|tab| tab.id == canvas).ok_or(Error::Gone)?.tickets;
        if tickets.len() == MAX_TICKETS {
            tickets.pop_front();
        }
        let expires = Instant::now() + TICKET_LIFE;
        tickets.push_back(Ticket { secret: preview.ticket.clone(), expires, workflow, plan });
        Ok(preview)
    }

    /// Spends a ticket, whatever comes of it, and writes all of its fields or none.
    pub async fn apply(&self, canvas: &str, ticket: &str) -> Result<Vec<ReadBack>> {
        let (line, Ticket { workflow, plan, .. }) = self.spend(canvas, ticket).ok_or(Error::TicketVoid)?;
        let (now, destinations) = survey(&line, PATIENCE).await?;
        if now.workflow != workflow {
            return Err(Error::Changed("That tab now shows another workflow. Nothing was sent.".into()));
        }
        plan.recheck(&destinations)?;

        // The canvas checks the fields once more, in the same turn of its event loop as it writes them.
        let fields = plan.writes().map(|(_, write)| write).collect();
        let values: Vec<String> = line.ask(Request::Write { workflow, fields }, PATIENCE).await?;
        if !plan.writes().map(|(_, write)| write.after).eq(values.iter().map(String::as_str)) {
            return Err(Error::OutcomeUnknown);
        }
        let read_back = plan.writes().zip(values);
        Ok(read_back
            .map(|((role, write), value)| ReadBack { role, node: write.node, field: write.name, value })
            .collect())
    }

    /// Has a canvas open a document in a new workflow tab.
    pub async fn open(&self, canvas: &str, opening: Opening) -> Result<()> {
        self.line(canvas)?.ask(Request::Open(opening), OPEN_PATIENCE).await.map(|IgnoredAny| ())
    }

    fn spend(&self, canvas: &str, secret: &str) -> Option<(Line, Ticket)> {
        let mut tabs = self.tabs();
        let tab = tabs.iter_mut().find(|tab| tab.id == canvas)?;
        let ticket = tab.tickets.remove(tab.tickets.iter().position(|ticket| ticket.secret == secret)?)?;
        (Instant::now() < ticket.expires).then(|| (tab.line.clone(), ticket))
    }

    fn line(&self, canvas: &str) -> Result<Line> {
        self.tabs().iter().find(|tab| tab.id == canvas).map(|tab| tab.line.clone()).ok_or(Error::Gone)
    }

    fn tabs(&self) -> MutexGuard<'_, Vec<Tab>> {
        let mut tabs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        tabs.retain(|tab| tab.line.is_open());
        tabs
    }
}

async fn survey(line: &Line, patience: Duration) -> Result<(Survey, Vec<Destination>)> {
    let survey: Survey = line.ask(Request::Survey, patience).await?;
    if survey.editors.len() > MAX_EDITORS {
        return Err(Error::OverLimit("This workflow has more than 1,000 prompt fields."));
    }
    let traced = tokio::task::spawn_blocking(|| {
        let destinations = destinations::of(&survey);
        (survey, destinations)
    });
    traced.await.map_err(|cause| Error::Internal(cause.to_string()))
}
