//! Questions to one canvas, and their answers.

use std::collections::HashMap;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::protocol::{Answer, Refusal, Request, VERSION};
use super::{Error, Result};

/// Questions that may wait for the socket at once.
const BACKLOG: usize = 16;

type Question = (Request, oneshot::Sender<Answer>);

/// A canvas's end of the relay, for whatever carries its messages. Dropping it closes the canvas.
#[derive(Debug)]
pub struct Link {
    questions: mpsc::Receiver<Question>,
    waiting: HashMap<u64, oneshot::Sender<Answer>>,
    asked: u64,
}

/// The relay's end.
#[derive(Clone, Debug)]
pub(super) struct Line(mpsc::Sender<Question>);

pub(super) fn connect() -> (Line, Link) {
    let (sender, questions) = mpsc::channel(BACKLOG);
    (Line(sender), Link { questions, waiting: HashMap::new(), asked: 0 })
}

impl Link {
    /// The next message for the canvas, or `None` once the same tab has connected again. Cancel safe.
    pub async fn next_message(&mut self) -> Option<String> {
        loop {
            let (request, answer) = self.questions.recv().await?;
            // Whoever gave up has been told so, and a write must not land long after.
            if answer.is_closed() {
                continue;
            }
            self.asked += 1;
            self.waiting.retain(|_, answer| !answer.is_closed());
            self.waiting.insert(self.asked, answer);
            return Some(json!({"version": VERSION, "id": self.asked, "request": request}).to_string());
        }
    }

    /// Takes a message from the canvas. One that answers no open question is ignored.
    pub fn receive(&mut self, message: &str) {
        if let Ok(answer) = serde_json::from_str::<Answer>(message)
            && let Some(asker) = self.waiting.remove(&answer.id)
        {
            let _ = asker.send(answer);
        }
    }
}

impl Line {
    pub fn is_open(&self) -> bool {
        !self.0.is_closed()
    }

    /// Asks once. Without a clear answer, a request that changes the canvas has an unknown outcome.
    pub async fn ask<T: DeserializeOwned>(&self, request: Request, patience: Duration) -> Result<T> {
        let unanswered = if matches!(request, Request::Survey) { Error::Silent } else { Error::OutcomeUnknown };
        let (sender, answer) = oneshot::channel();
        self.0.try_send((request, sender)).map_err(|_| if self.is_open() { Error::Silent } else { Error::Gone })?;
        let Ok(Ok(answer)) = timeout(patience, answer).await else { return Err(unanswered) };
        if answer.version != VERSION {
            let message = "This tab runs another version of the node pack. Update the pack, and reload the tab.";
            return Err(Error::Refused(message.into()));
        }
        match answer.error {
            None => serde_json::from_value(answer.result).map_err(|_| unanswered),
            Some(Refusal::Changed(message)) => Err(Error::Changed(message)),
            Some(Refusal::Failed(message)) => Err(Error::Refused(message)),
            Some(Refusal::Unknown(cause)) => {
                tracing::warn!(?cause, "a canvas could not take back a failed send");
                Err(unanswered)
            }
        }
    }
}
