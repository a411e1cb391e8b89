//! Files that can be inspected, and are never listed.

use promptarium_media::Format;
use promptarium_media::metadata::Damage;

use super::super::fixtures::read;
use super::{WORKFLOW, both_documents, graph, read_with};

pub fn svg() -> Vec<u8> {
    let start = br#"<?xml version="1.0"?><!-- drawn --><svg width="1"><metadata id="a"> <![CDATA[ "#;
    [start, &both_documents(WORKFLOW)[..], b" ]]> </metadata><circle/></svg>"].concat()
}

pub fn latent() -> Vec<u8> {
    let [graph, workflow] = [graph(), WORKFLOW.to_vec()].map(|text| String::from_utf8(text).unwrap());
    let header = serde_json::json!({"__metadata__": {"prompt": graph, "workflow": workflow}, "latent": {"shape": [1]}});
    let header = header.to_string().into_bytes();
    [&(header.len() as u64).to_le_bytes(), &header[..], b"tensor"].concat()
}

#[test]
fn a_bare_document_may_follow_a_byte_order_mark_or_white_space() {
    for start in ["", "\u{feff}", "\u{feff}\r\n", &" ".repeat(200)] {
        let graph_file = read(&[start.as_bytes(), &graph()].concat());
        assert_eq!(graph_file.graph.as_deref().map(<[u8]>::trim_ascii), Some(&graph()[..]));
        let workflow_file = read(&[start.as_bytes(), WORKFLOW].concat());
        assert_eq!(workflow_file.workflow.as_deref().map(<[u8]>::trim_ascii), Some(WORKFLOW));
    }
}

#[test]
fn drawings_and_latents_give_their_documents_and_have_no_format() {
    for file in [svg(), latent()] {
        assert_eq!(read_with(WORKFLOW, &file).format, None);
    }
    for extension in ["json", "svg", "latent", "safetensors"] {
        assert_eq!((Format::from_extension(extension.as_ref()), Format::from_name(extension)), (None, None));
    }
}

#[test]
fn other_text_is_not_media() {
    for text in ["<html><svg></svg></html>", "{a fox|an owl}", "a fox"] {
        assert_eq!(read(text.as_bytes()).damage, Some(Damage::NotMedia));
    }
}
