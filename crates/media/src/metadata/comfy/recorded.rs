//! The texts that the Python Prompt Manager recorded as it ran, under `comfyassets_prompt_pairs`.

use std::collections::BTreeMap;

use crate::metadata::json::{Document, Json};

/// For each node's id, the positive and the negative on which all of its records agree.
pub type Recorded = BTreeMap<String, [Option<String>; 2]>;

/// Reads the records. Those that are cut short, malformed or of another version are left out.
pub fn read(bytes: &[u8]) -> Option<Recorded> {
    let text = super::decode(bytes);
    let document = Document::parse(&text).ok()?;
    let root = document.root();
    if root.get("version")?.raw() != "1" || is_truncated(root) {
        return None;
    }
    let nodes = root.get("nodes")?.members().filter(|(_, node)| !is_truncated(*node));
    Some(nodes.filter_map(|(id, node)| Some((id.string()?.into(), sides(node.get("records")?)?))).collect())
}

fn is_truncated(object: Json<'_>) -> bool {
    object.get("truncated").is_some_and(|flag| !matches!(flag.raw(), "false" | "null"))
}

/// A node that ran over a list has a record for each item, and nothing ties one of them to this file.
fn sides(records: Json<'_>) -> Option<[Option<String>; 2]> {
    let agreed = |names: &[&str]| {
        let text = |record| names.iter().find_map(|name| Json::get(record, name)?.string());
        let texts: Vec<_> = records.items().map(text).collect::<Option<_>>()?;
        let first = texts.first()?;
        Some(texts.iter().all(|text| text == first).then(|| first.to_string()))
    };
    Some([agreed(&["positive_text"])?, agreed(&["negative_effective_text", "negative_text"])?])
}
