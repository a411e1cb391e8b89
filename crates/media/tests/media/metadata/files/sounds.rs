//! FLAC, Opus and MP3.

use promptarium_media::Format;
use promptarium_media::metadata::Damage;

use super::super::fixtures::{deflate, read};
use super::build::*;
use super::{WORKFLOW, both_documents, graph, long_workflow, measures, read_with};

#[test]
fn vorbis_comments_of_any_length_are_read() {
    for workflow in [WORKFLOW, &long_workflow()] {
        for file in [flac(workflow), opus(workflow)] {
            assert_eq!(measures(&read_with(workflow, &file)), (None, Some(1500)));
        }
    }
}

#[test]
fn a_flac_between_id3_tags_is_still_a_flac() {
    let file = [id3(4, 0, b""), flac(WORKFLOW), b"TAG".to_vec(), vec![b' '; 125]].concat();
    assert_eq!(read_with(WORKFLOW, &file).format, Some(Format::Flac));
}

/// A frame's encoding, its `middle` bytes, a description and a text.
fn pair(encoding: u8, middle: &[u8], description: &[u8], text: &[u8]) -> Vec<u8> {
    let encode = |text: &[u8]| match encoding {
        1 => [b"\xff\xfe", &utf16(text, false)[..], b"\0\0"].concat(),
        2 => [&utf16(text, true)[..], b"\0\0"].concat(),
        _ => [text, b"\0"].concat(),
    };
    [&[encoding], middle, &encode(description), &encode(text)].concat()
}

#[test]
fn id3_text_is_read_in_both_versions_and_every_encoding() {
    for (version, encoding) in [(3, 0), (3, 1), (4, 0), (4, 1), (4, 2), (4, 3)] {
        let named = |name: &[u8], text: &[u8]| id3_frame(version, b"TXXX", 0, &pair(encoding, b"", name, text));
        let comment = id3_frame(version, b"COMM", 0, &pair(encoding, b"eng", b"", &both_documents(WORKFLOW)));
        for frames in [[named(b"prompt", &graph()), named(b"workflow", WORKFLOW)].concat(), comment] {
            read_with(WORKFLOW, &[id3(version, 0, &frames), mp3_frames(true)].concat());
        }
    }
}

#[test]
fn id3_frames_may_be_escaped_or_compressed_or_follow_an_extended_header() {
    let escape = |bytes: &[u8]| {
        bytes.iter().flat_map(|&byte| [byte, 0].into_iter().take(1 + usize::from(byte == 0xff))).collect::<Vec<_>>()
    };
    let body = pair(1, b"eng", b"", &both_documents(WORKFLOW));
    let compressed = [&[0; 4], &deflate(&body)[..]].concat();
    let tags = [
        id3(3, 0x80, &escape(&id3_frame(3, b"COMM", 0, &body))),
        id3(4, 0, &id3_frame(4, b"COMM", 0x02, &escape(&body))),
        id3(3, 0, &id3_frame(3, b"COMM", 0x80, &compressed)),
        id3(4, 0, &id3_frame(4, b"COMM", 0x09, &compressed)),
        id3(3, 0x40, &[b"\0\0\0\x06\0\0\0\0\0\0", &id3_frame(3, b"COMM", 0, &body)[..]].concat()),
        id3(4, 0x40, &[b"\0\0\0\x06\x01\0", &id3_frame(4, b"COMM", 0, &body)[..]].concat()),
    ];
    for tag in tags {
        read_with(WORKFLOW, &[tag, mp3_frames(true)].concat());
    }
}

#[test]
fn an_mp3_is_timed_with_or_without_a_summary() {
    for file in [mp3_frames(true), mp3_frames(false)] {
        assert_eq!((read(&file).duration_ms, read(&file).damage), (Some(240), None));
        assert_eq!(read(&file[..file.len() - 1]).damage, Some(Damage::Truncated));
    }
    assert_eq!(read(&mp3_frames(false).repeat(10_000)).duration_ms, Some(2_400_000));
}
