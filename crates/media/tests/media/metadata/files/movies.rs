//! MP4, QuickTime and Matroska.

use promptarium_media::Kind;
use promptarium_media::metadata::Damage;

use super::super::fixtures::read;
use super::build::*;
use super::{WORKFLOW, both_documents, graph, measures, read_with};

const MEASURES: (Option<(u32, u32)>, Option<u32>) = (Some((300, 200)), Some(1500));

#[test]
fn every_layout_of_mp4_tags_is_read() {
    let comment = both_documents(WORKFLOW);
    let listed = |items: &[u8]| atom(b"udta", &[&atom(b"meta", &[&[0; 4], &atom(b"ilst", &[items])])]);
    let wide = atom(b"data", &[b"\0\0\0\x02\0\0\0\0", &utf16(&comment, true)]);
    let layouts = [
        atom(b"udta", &[&atom(b"meta", &[&[0; 4], &keyed_items()])]),
        atom(b"meta", &[&keyed_items()]),
        listed(&item(b"\xa9cmt", &comment)),
        listed(&atom(b"----", &[&atom(b"name", &[b"\0\0\0\0comment"]), &wide])),
        atom(b"udta", &[&item(b"\xa9cmt", &comment)]),
        atom(b"udta", &[&atom(b"\xa9cmt", &[&(comment.len() as u16).to_be_bytes(), b"en", &comment, b"\0"]), &[0; 4]]),
    ];
    for tags in layouts {
        let file = mp4(&[&track(b"soun", false), &track(b"vide", false), &tags]);
        assert_eq!(measures(&read_with(WORKFLOW, &file)), MEASURES);
    }
}

#[test]
fn a_turned_video_is_as_large_as_it_is_shown() {
    assert_eq!(measures(&read(&mp4(&[&track(b"vide", true)]))).0, Some((200, 300)));
}

#[test]
fn an_mp4_without_pictures_is_sound() {
    let metadata = read(&mp4(&[&track(b"soun", false)]));
    assert_eq!((metadata.format.unwrap().kind(), measures(&metadata)), (Kind::Audio, (None, Some(1500))));
}

#[test]
fn an_mp4_whose_data_is_still_open_is_unfinished() {
    for open in [&b"\0\0\0\0mdat"[..], b"\0\0\0\x01mdat\0\0\0\0\0\0\0\0", b"\0\0\0\x08mdat\0\0\0\x02"] {
        let file = [&atom(b"ftyp", &[b"isom"])[..], open, b"frames"].concat();
        assert_eq!(read(&file).damage, Some(Damage::Truncated));
    }
}

#[test]
fn matroska_tags_are_found_on_either_side_of_the_frames() {
    let (headers, frames) = (matroska_headers(), element(CLUSTER, &[b"\xa3\x85frame"]));
    let comment = matroska_tags(&[("COMMENT", &both_documents(WORKFLOW))]);
    for tags in [matroska_tags(&[("PROMPT", &graph()), ("WORKFLOW", WORKFLOW)]), comment] {
        let index = |position: usize| {
            let position = element(b"\x53\xac", &[&position.to_be_bytes()]);
            element(b"\x11\x4d\x9b\x74", &[&element(b"\x4d\xbb", &[&element(b"\x53\xab", &[TAGS]), &position])])
        };
        // Only the index leads past these zeros.
        let gap = [0; 9];
        let index = index(index(0).len() + headers.len() + frames.len() + gap.len());
        let open_frames = [CLUSTER, b"\xff\xa3\x85frame"].concat();
        let segments = [
            element(SEGMENT, &[&headers, &tags, &frames]),
            element(SEGMENT, &[&headers, &frames, &frames, &tags]),
            element(SEGMENT, &[&index, &headers, &frames, &gap, &tags]),
            [SEGMENT, b"\xff", &headers, &open_frames, &open_frames, &tags].concat(),
        ];
        for segment in segments {
            assert_eq!(measures(&read_with(WORKFLOW, &webm(&segment))), MEASURES);
        }
    }
}

#[test]
fn a_stream_of_unknown_size_is_unfinished_if_it_stops_inside_a_frame() {
    let file = webm(&[SEGMENT, b"\xff", &matroska_headers(), CLUSTER, b"\xff\xa3\x85fra"].concat());
    assert_eq!(read(&file).damage, Some(Damage::Truncated));
}
