//! Whole documents, for a program to read.

use serde_json::Value;

use super::secrets::Secrets;
use crate::metadata::json::Document;
use crate::metadata::workflow;

/// An API graph and its workflow as standard JSON, with API keys masked and null for `NaN` and `Infinity`.
///
/// One that is absent or is not JSON gives none.
pub fn masked_documents(graph: Option<&[u8]>, workflow: Option<&[u8]>) -> [Option<Value>; 2] {
    let texts = [graph, workflow].map(|text| text.map(String::from_utf8_lossy));
    // Only a graph names the widget that holds a key.
    let converted = texts[1].as_deref().and_then(|text| Some(workflow::to_graph(text).ok()?.graph));
    let secrets = Secrets::of(texts.iter().flatten().map(|text| &**text).chain(converted.as_deref()));
    texts.each_ref().map(|text| {
        let masked = secrets.mask(text.as_deref()?);
        serde_json::from_str(&Document::parse(&masked).ok()?.standard()).ok()
    })
}
