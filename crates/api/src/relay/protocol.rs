//! The messages between the server and a canvas. The other end is `comfyui/web/send/`.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

/// Every message carries it, and both ends refuse any other.
pub(super) const VERSION: u32 = 1;

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Request {
    /// Answered with a [`Survey`].
    Survey,
    /// Answered with the values read back, in order.
    Write {
        workflow: u32,
        fields: Vec<Write>,
    },
    Open(Opening),
}

#[derive(Debug, Serialize)]
pub(super) struct Write {
    pub node: String,
    pub class: String,
    pub name: String,
    pub before: Option<String>,
    pub after: String,
}

/// An image whose workflow the canvas is to fetch and open.
#[derive(Debug, Serialize)]
pub struct Opening {
    /// The image's id.
    pub image: i64,
    /// What to call the new workflow tab.
    pub name: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct Answer {
    pub version: u32,
    pub id: u64,
    #[serde(default)]
    pub result: Value,
    pub error: Option<Refusal>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", content = "message", rename_all = "lowercase")]
pub(super) enum Refusal {
    /// The canvas is not as the request expects. Nothing was written.
    Changed(String),
    /// It could not be done, and the canvas is as it was.
    Failed(String),
    /// It could not be done, nor be taken back.
    Unknown(String),
}

/// What a canvas shows at one moment.
#[derive(Debug, Deserialize)]
pub(super) struct Survey {
    /// Differs for each workflow that the tab has shown.
    pub workflow: u32,
    pub name: String,
    pub address: String,
    pub visible: bool,
    /// The API graph, in which reroutes, bypasses and subgraphs are already worked out.
    pub graph: Map<String, Value>,
    pub editors: Vec<Editor>,
}

/// One of the two sides of a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = SendRole)]
pub enum Role {
    /// What is asked for.
    Positive,
    /// What is to be avoided.
    Negative,
}

/// The fields of a node that take one prompt. An SDXL encoder has two, and a +/- node is two editors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = CanvasEditor)]
pub struct Editor {
    /// The node's id in the API graph.
    pub node: String,
    /// The node's class.
    pub class: String,
    /// The node's title, which decides nothing.
    pub title: String,
    /// They all get the same text.
    pub fields: Vec<Field>,
    /// What the node puts before its text. Null if that comes by wire, and so is unknown.
    #[schema(required)]
    pub prepend: Option<String>,
    /// What the node puts after its text, likewise.
    #[schema(required)]
    pub append: Option<String>,
    /// The role that a manager node has unless its wiring says otherwise.
    #[serde(skip_serializing)]
    pub(super) usual_role: Option<Role>,
}

/// A text box.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = CanvasField)]
pub struct Field {
    /// The input's name.
    pub name: String,
    /// Null if the input is wired.
    #[schema(required)]
    pub value: Option<String>,
    /// Tells text boxes apart within one survey. The instances of a subgraph share theirs.
    #[serde(skip_serializing)]
    pub(super) widget: u32,
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.value) == (&other.name, &other.value)
    }
}

impl Editor {
    pub(super) fn wired_field(&self) -> Option<&Field> {
        self.fields.iter().find(|field| field.value.is_none())
    }

    pub(super) fn label(&self) -> String {
        format!("{} #{}", self.title, self.node)
    }
}
