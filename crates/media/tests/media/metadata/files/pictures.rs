//! EXIF, comments, XMP and the time of animations.

use promptarium_media::Format;

use super::super::fixtures::*;
use super::build::*;
use super::{WORKFLOW, both_documents, graph, long_workflow, measures, read_with};

const USER_COMMENT: u16 = 0x9286;
const SETTINGS: &[u8] = "雪の狐 🦊\nSteps: 20, Sampler: Euler, CFG scale: 7, Seed: 1, Size: 300x200".as_bytes();

fn every_carrier(exif: &[u8]) -> [Vec<u8>; 5] {
    [
        jpeg_with(0xe1, b"Exif\0\0", exif),
        animated_webp(b"EXIF", exif),
        animated_webp(b"EXIF", &[b"Exif\0\0", exif].concat()),
        png(&[], &[chunk(b"eXIf", exif)]),
        avif(exif),
    ]
}

#[test]
fn exif_of_any_length_is_read_from_every_kind_of_picture() {
    for workflow in [WORKFLOW, &long_workflow()] {
        for file in every_carrier(&comfy_tiff(workflow)) {
            read_with(workflow, &file);
        }
    }
}

#[test]
fn an_exif_string_is_named_by_its_prefix_and_not_by_its_tag() {
    let entries = [
        (0x010e, ASCII, [b"Workflow: ", WORKFLOW, b"\0"].concat()),
        (0x010f, ASCII, b"prompt: {a fox|an owl}\0".to_vec()),
        (0x8298, ASCII, [b"Prompt: ", &graph()[..]].concat()),
    ];
    read_with(WORKFLOW, &animated_webp(b"EXIF", &tiff(false, &entries, &[])));
}

#[test]
fn a_user_comment_is_read_from_either_directory_in_any_encoding() {
    let comments = [
        [b"UNICODE\0", &utf16(SETTINGS, true)[..]].concat(),
        [b"UNICODE\0", &utf16(SETTINGS, false)[..], b"\0\0"].concat(),
        [b"UNICODE\0\xff\xfe", &utf16(SETTINGS, false)[..]].concat(),
        [b"ASCII\0\0\0", SETTINGS, b"\0"].concat(),
        [&[0; 8], SETTINGS].concat(),
        SETTINGS.to_vec(),
    ];
    for (comment, is_big_endian) in comments.iter().flat_map(|comment| [(comment, true), (comment, false)]) {
        let entry = [(USER_COMMENT, UNDEFINED, comment.clone())];
        for exif in [tiff(is_big_endian, &entry, &[]), tiff(is_big_endian, &[], &entry)] {
            for file in every_carrier(&exif) {
                assert_eq!(texts(&read(&file).generation)[0], Some("雪の狐 🦊"), "{comment:?}");
            }
        }
    }
}

#[test]
fn a_prompt_that_starts_with_a_word_and_a_colon_stays_a_comment() {
    for start in ["style:{ink|oil} ", "style: [ink:oil:0.5] "] {
        let exif = tiff(true, &[], &[(USER_COMMENT, UNDEFINED, [start.as_bytes(), SETTINGS].concat())]);
        let generation = read(&animated_webp(b"EXIF", &exif)).generation;
        assert_eq!(generation.positive.text, Some(format!("{start}雪の狐 🦊")));
    }
}

#[test]
fn comments_are_joined_from_jpeg_segments_and_gif_blocks() {
    let workflow = long_workflow();
    let comment = both_documents(&workflow);
    read_with(&workflow, &jpeg_with(0xfe, b"", &comment));

    let blocks = comment.chunks(255).flat_map(|block| [&[block.len() as u8], block].concat());
    let extension = [b"!\xfe".to_vec(), blocks.collect(), vec![0]].concat();
    for at in [19, GIF.len() - 1] {
        read_with(&workflow, &[&GIF[..at], &extension, &GIF[at..]].concat());
    }
}

#[test]
fn xmp_is_read_from_png_jpeg_and_webp() {
    let comment = [b"<exif:UserComment><rdf:Alt><rdf:li>", SETTINGS, b"</rdf:li></rdf:Alt></exif:UserComment>"];
    let xmp =
        [b"<x:xmpmeta><rdf:RDF><rdf:Description>", &comment.concat()[..], b"</rdf:Description></rdf:RDF></x:xmpmeta>"]
            .concat();
    let files = [
        png(&[chunk(b"iTXt", &[b"XML:com.adobe.xmp\0\0\0\0\0", &xmp[..]].concat())], &[]),
        jpeg_with(0xe1, b"http://ns.adobe.com/xap/1.0/\0", &xmp),
        jpeg_with(0xe1, &[&b"http://ns.adobe.com/xmp/extension/\0"[..], &[b'0'; 40]].concat(), &xmp),
        animated_webp(b"XMP ", &xmp),
    ];
    for file in files {
        assert_eq!(texts(&read(&file).generation)[0], Some("雪の狐 🦊"));
    }
}

#[test]
fn animations_have_a_time_and_stills_have_none() {
    let control = |delay: &[u8; 4]| chunk(b"fcTL", &[&[0; 20][..], delay, &[0; 2]].concat());
    let before =
        [chunk(b"acTL", &[0; 8]), text("prompt", &graph()), text("workflow", WORKFLOW), control(b"\0\x01\0\x04")];
    assert_eq!(read(&png(&before, &[control(b"\0\x19\0\0")])).duration_ms, Some(500));
    assert_eq!(read(&animated_webp(b"ICCP", b"")).duration_ms, Some(500));

    let frame = |delay: u8| [&b"!\xf9\x04\0"[..], &[delay, 0, 0, 0], &GIF[27..GIF.len() - 1]].concat();
    assert_eq!(read(&[&GIF[..19], &frame(40), &frame(0), b";"].concat()).duration_ms, Some(500));
    let header = atom(b"mdhd", &[&[0; 12], b"\0\0\0\x08\0\0\0\x04"]);
    let movie = atom(b"moov", &[&atom(b"trak", &[&atom(b"mdia", &[&header])])]);
    assert_eq!(read(&[avif(b""), movie].concat()).duration_ms, Some(500));
    for still in [png(&before, &[]), GIF.to_vec(), turned_webp()] {
        assert_eq!(read(&still).duration_ms, None);
    }
}

#[test]
fn an_avif_is_as_large_as_it_is_shown() {
    let metadata = read(&avif(b""));
    assert_eq!((metadata.format, measures(&metadata)), (Some(Format::Avif), (Some((200, 300)), None)));
}

#[test]
fn exif_is_read_from_the_hex_profile_of_imagemagick() {
    let exif = comfy_tiff(WORKFLOW);
    let lines: Vec<_> = exif.chunks(36).map(hex::encode).collect();
    let profile = format!("\nexif\n{:8}\n{}\n", exif.len(), lines.join("\n"));
    read_with(WORKFLOW, &png(&[text("Raw profile type exif", profile.as_bytes())], &[]));
}
