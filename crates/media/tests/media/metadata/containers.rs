//! Formats, sizes, damage, and where a PNG can keep its text.

use promptarium_media::metadata::{Damage, Reader, Status};
use promptarium_media::{Format, Kind};
use serde_json::json;

use super::fixtures::*;

#[test]
fn every_kind_of_text_chunk_is_read_on_either_side_of_the_pixels() {
    let graph = Graph::basic().bytes();
    let chunks = [
        text("prompt", &graph),
        text("Prompt", &graph),
        chunk(b"comf", &[b"prompt\0", &graph[..]].concat()),
        chunk(b"zTXt", &[b"prompt\0\0", &deflate(&graph)[..]].concat()),
        chunk(b"iTXt", &[b"prompt\0\0\0en\0Prompt\0", &graph[..]].concat()),
        chunk(b"iTXt", &[b"prompt\0\x01\0\0\0", &deflate(&graph)[..]].concat()),
    ];
    for chunk in chunks.chunks(1) {
        for metadata in [read(&png(chunk, &[])), read(&png(&[], chunk))] {
            assert_eq!(metadata.graph.as_ref(), Some(&graph));
            assert_eq!((metadata.width, metadata.height, metadata.damage), (Some(3), Some(2), None));
            assert_eq!(metadata.generation.warnings, [""; 0]);
        }
    }
}

#[test]
fn a_workflow_of_megabytes_after_the_pixels_is_read_whole() {
    let workflow = format!(r#"{{"nodes": [], "picture": "{}"}}"#, "A".repeat(5 << 20)).into_bytes();
    let metadata = read(&png(&[text("prompt", &Graph::basic().bytes())], &[text("workflow", &workflow)]));
    assert!(metadata.workflow == Some(workflow));
}

#[test]
fn empty_absent_and_foreign_documents_differ() {
    let empty = read(&png(&[text("prompt", b""), text("workflow", b"")], &[]));
    assert_eq!((empty.graph, empty.workflow), (Some(vec![]), Some(vec![])));
    for plain in [png(&[], &[]), png(&[text("prompt", b"a fox")], &[])] {
        let plain = read(&plain);
        assert_eq!((plain.graph, plain.workflow, plain.shape), (None, None, 0));
        assert_eq!(plain.generation, Default::default());
    }
}

#[test]
fn text_may_be_utf8_or_latin1() {
    let graph = Graph::basic().encoder("good", "café").0.to_string();
    for bytes in [graph.clone().into_bytes(), graph.chars().map(|letter| letter as u8).collect()] {
        assert_eq!(texts(&read(&png(&[text("prompt", &bytes)], &[])).generation)[0], Some("café"));
    }
}

#[test]
fn a_wrong_checksum_costs_only_a_warning() {
    let mut chunk = text("prompt", &Graph::basic().bytes());
    *chunk.last_mut().unwrap() ^= 1;
    let metadata = read(&png(&[chunk], &[]));
    assert_eq!((metadata.damage, texts(&metadata.generation)[0]), (None, Some("a red fox")));
    assert_eq!(metadata.generation.warnings, ["the `prompt` chunk has a wrong checksum"]);
}

#[test]
fn pixels_cut_short_keep_the_metadata() {
    let file = png(&[text("prompt", &Graph::basic().bytes()), text("workflow", b"{}")], &[]);
    assert_eq!(read(&file).damage, None);
    let metadata = read(&file[..file.len() - 500]);
    assert_eq!((metadata.damage, texts(&metadata.generation)[0]), (Some(Damage::Truncated), Some("a red fox")));
    assert_eq!(metadata.generation.warnings, ["the file is cut short"]);
}

#[test]
fn a_broken_graph_is_kept_and_unresolved() {
    let metadata = read(&png(&[text("prompt", br#"{"1": {"inputs": "#)], &[]));
    assert!(metadata.graph.is_some());
    assert_eq!(metadata.generation.positive.status, Status::Unresolved);
    assert_eq!(metadata.generation.warnings, ["the graph cannot be read: it is not valid JSON at byte 17"]);
}

#[test]
fn pictures_are_unfinished_until_their_last_byte_and_may_have_bytes_after_it() {
    let small_png = png_with_pixels(&[text("prompt", b"{}"), text("workflow", b"{}")], 10, &[]);
    for file in [small_png, jpeg(true), turned_webp(), GIF.to_vec()] {
        for length in 0..file.len() {
            assert!(read(&file[..length]).damage.is_some_and(Damage::may_be_unfinished), "{length} of {file:?}");
        }
        assert_eq!(read(&file).damage, None);
        assert_eq!(read(&[&file[..], b"appended"].concat()).damage, None);
    }
}

#[test]
fn sizes_are_as_displayed() {
    let cases = [
        (jpeg(false), Format::Jpeg, (300, 200)),
        (jpeg(true), Format::Jpeg, (200, 300)),
        (turned_webp(), Format::WebP, (200, 300)),
        (webp(b"VP8 \x0a\0\0\0\0\0\0\x9d\x01\x2a\x2c\x01\xc8\0"), Format::WebP, (300, 200)),
        (webp(b"VP8L\x06\0\0\0\x2f\x2b\xc1\x31\x10\0"), Format::WebP, (300, 200)),
        (GIF.to_vec(), Format::Gif, (300, 200)),
    ];
    for (file, format, size) in cases {
        let metadata = read(&file);
        assert_eq!((metadata.format, metadata.width.zip(metadata.height)), (Some(format), Some(size)));
    }
}

#[test]
fn magic_bytes_decide_the_format() {
    let cases: [(&[u8], _); 12] = [
        (b"\0\0\0\x18ftypisom", Some(Format::Mp4)),
        (b"\0\0\0\x14ftypqt  ", Some(Format::Mov)),
        (b"\x1a\x45\xdf\xa3\x9f\x42\x82\x84webm", Some(Format::WebM)),
        (b"\x1a\x45\xdf\xa3\x9f\x42\x82\x88matroska", Some(Format::Mkv)),
        (b"RIFF\0\0\0\0AVI ", Some(Format::Avi)),
        (b"\x30\x26\xb2\x75\x8e\x66\xcf\x11", Some(Format::Wmv)),
        (b"fLaC", Some(Format::Flac)),
        (b"ID3\x04\0", Some(Format::Mp3)),
        (b"OggS\0\x02OpusHead", Some(Format::Opus)),
        (b"\0\0\0\x18ftypavif", Some(Format::Avif)),
        (b"\0\0\0\x18ftypheic", None),
        (b"<html><script>", None),
    ];
    for (file, format) in cases {
        let metadata = read(file);
        assert_eq!((metadata.format, metadata.damage == Some(Damage::NotMedia)), (format, format.is_none()));
    }
}

#[test]
fn formats_are_found_by_name_and_by_extension_in_any_case() {
    for format in Format::ALL {
        assert_eq!(Format::from_name(format.name()), Some(format));
    }
    assert_eq!(Format::from_extension("JPG".as_ref()), Some(Format::Jpeg));
    assert_eq!(Format::from_extension("m4v".as_ref()).map(Format::kind), Some(Kind::Video));
    assert_eq!(Format::from_extension("svg".as_ref()), None);
}

#[test]
fn a_file_that_shrinks_while_it_is_read_is_truncated() {
    let (bytes, file) = (Graph::basic().png(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, &bytes[..40_000]).unwrap();
    let metadata = Reader::default().read_file(file.as_file(), bytes.len() as u64, "x.png".as_ref()).unwrap();
    assert_eq!(metadata.damage, Some(Damage::Truncated));
}

#[test]
fn the_shape_follows_the_nodes_and_not_their_values() {
    let basic = read(&Graph::basic().png());
    assert_eq!(basic.shape, 16_280_410_940_310_187_014, "libraries store shapes, so the hash must stay the same");
    assert_eq!(read(&Graph::basic().set("sampler", "seed", json!(8)).png()).shape, basic.shape);
    assert_ne!(read(&Graph::basic().encoder("extra", "").png()).shape, basic.shape);
    let classes =
        ["CLIPTextEncode", "CheckpointLoaderSimple", "EmptyLatentImage", "KSampler", "SaveImage", "VAEDecode"];
    assert_eq!(*basic.node_types, classes);
}
