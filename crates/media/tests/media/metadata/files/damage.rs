//! What holds for a file of any container that is cut short or changed.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::LazyLock;

use promptarium_media::metadata::{Damage, Metadata, Reader};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::super::fixtures::*;
use super::build::*;
use super::stealth::{message, png_hiding, webp_hiding};
use super::{WORKFLOW, both_documents, documents, graph};

/// Counts the bytes that each thread asks for.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    static REQUESTED: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        REQUESTED.set(REQUESTED.get().saturating_add(layout.size()));
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Reads a small file, which must not take much memory whatever lengths it states.
#[track_caller]
fn read_frugally(file: &[u8]) -> Metadata {
    REQUESTED.set(0);
    let metadata = Reader::default().read_bytes(file, "file".as_ref()).unwrap();
    assert!(REQUESTED.get() < 16 << 20, "{} bytes for {:?}", REQUESTED.get(), metadata.format);
    metadata
}

static MEDIA: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let (exif, comment) = (comfy_tiff(WORKFLOW), both_documents(WORKFLOW));
    let hidden = message("stealth_pngcomp", WORKFLOW);
    let tags = matroska_tags(&[("PROMPT", &graph())]);
    vec![
        png_with_pixels(&[chunk(b"eXIf", &exif)], 10, &[]),
        png_hiding(&hidden, (20, 40), true),
        jpeg_with(0xe1, b"Exif\0\0", &exif),
        jpeg_with(0xfe, b"", &comment),
        animated_webp(b"EXIF", &exif),
        webp_hiding(&hidden, (20, 40), true),
        [&GIF[..19], b"!\xfe\x02{}\0", &GIF[19..]].concat(),
        avif(&exif),
        mp4(&[&track(b"vide", true), &atom(b"meta", &[&keyed_items()]), &atom(b"udta", &[&item(b"\xa9cmt", b"{}")])]),
        webm(&element(SEGMENT, &[&matroska_headers(), &element(CLUSTER, &[b"\xa3\x85frame"]), &tags])),
        flac(WORKFLOW),
        opus(WORKFLOW),
        [id3(4, 0, &id3_frame(4, b"TXXX", 0, &[b"\x03comment\0", &comment[..]].concat())), mp3_frames(true)].concat(),
    ]
});

#[test]
fn every_container_is_unfinished_until_its_last_byte() {
    for file in &*MEDIA {
        let whole = read_frugally(file);
        assert_eq!(whole.damage, None, "{:?}", whole.format);
        for length in (0..file.len()).filter(|length| length % 7 == 0 || *length < 200 || file.len() - length < 200) {
            let damage = read_frugally(&file[..length]).damage;
            assert!(damage.is_some_and(Damage::may_be_unfinished), "{length} of {:?}: {damage:?}", whole.format);
        }
    }
}

#[test]
fn exif_values_that_overlap_do_not_multiply_the_memory() {
    let entry = [&b"\x92\x86\0\x07"[..], &20_000_u32.to_be_bytes(), &8_u32.to_be_bytes()].concat();
    let exif = [&b"MM\0*\0\0\0\x08\x08\0"[..], &entry.repeat(0x800)].concat();
    assert_eq!(read_frugally(&animated_webp(b"EXIF", &exif)).damage, None);
}

#[test]
fn only_so_many_strings_are_kept() {
    let metadata = read_frugally(&png(&vec![text("comment", b"a note"); 10_000], &[]));
    assert_eq!(metadata.generation.warnings, ["the file has too much text, so the rest is left out"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_change_makes_a_reader_panic_or_take_much_memory(
        // Runs of extreme bytes make lying lengths, and most structure lies near a file's ends.
        changes in prop::collection::vec(
            (any::<Index>(), 0..3, prop_oneof![Just(0), Just(1), Just(0x7f), Just(0xff), any::<u8>()], 1..9_usize),
            1..4,
        ),
        length in prop::option::weighted(0.2, any::<Index>()),
    ) {
        for mut file in MEDIA.iter().cloned().chain([documents::svg(), documents::latent(), graph()]) {
            for (place, region, byte, run) in &changes {
                let near = place.index(file.len().min(300));
                let at = [near, file.len() - 1 - near, place.index(file.len())][*region as usize];
                file[at..].iter_mut().take(*run).for_each(|old| *old = *byte);
            }
            file.truncate(length.map_or(usize::MAX, |length| length.index(file.len())));
            let metadata = read_frugally(&file);
            prop_assert!(metadata.width != Some(0) && metadata.duration_ms != Some(0));
        }
    }
}
