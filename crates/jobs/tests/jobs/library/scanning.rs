//! What a scan lists and reports.

use promptarium_db_core::Kind;
use promptarium_jobs::PreviewScope;

use super::{Studio, VIDEO, counts, fingerprint, rows};
use crate::pictures::{picture, png};

#[tokio::test]
async fn a_first_scan_lists_every_media_file_and_makes_it_searchable() {
    let studio = Studio::new().await;
    studio.draw("fox.png", "a red fox", 1);
    studio.draw("2026/03/owl.PNG", "a barn owl", 2);
    studio.put("plain.png", png(3, &[]));
    studio.put("fox.mp4", VIDEO);

    let report = studio.rescan().await;

    assert_eq!(counts(&report), [("added", 4), ("no_metadata", 2)]);
    assert_eq!((report.summary.processed, report.summary.total), (4, Some(4)));
    assert_eq!(report.summary.status_line, "Added 4 files.");
    assert_eq!(studio.paths("owl").await, ["2026/03/owl.PNG"]);
    assert_eq!(studio.image("fox.mp4").await.facts.kind, Kind::Video);
}

#[tokio::test]
async fn a_rescan_opens_no_unchanged_file_and_changes_nothing() {
    let studio = Studio::scanned(&["fox.png", "deep/owl.png"]).await;
    let revision = studio.library().revision().await.unwrap();
    // Other bytes under the same size and time would show if the file were opened.
    studio.draw("fox.png", "cat.png", 0);

    let report = studio.rescan().await;

    assert_eq!(counts(&report), [("known", 2)]);
    assert_eq!(report.summary.status_line, "No new files.");
    assert_eq!(studio.library().revision().await.unwrap(), revision);
}

#[tokio::test]
async fn the_newest_files_are_stored_first() {
    let studio = Studio::new().await;
    studio.draw_many(300);

    studio.rescan().await;

    let newest_first = studio.images("").await;
    assert_eq!((newest_first.len(), newest_first[0].facts.seed), (300, Some(299)));
    assert!(newest_first.is_sorted_by_key(|image| image.id));
}

#[tokio::test]
async fn damaged_files_are_listed_with_one_error_each() {
    let studio = Studio::new().await;
    let whole = picture("a cut fox", 1);
    studio.put("cut.png", &whole[..whole.len() - 100]);
    studio.put("empty.png", b"");
    studio.put("junk.png", b"<html><script>alert(1)</script></html>");
    studio.draw("whole.png", "an owl", 2);

    let report = studio.rescan().await;

    assert_eq!(counts(&report), [("added", 4), ("errors", 3)]);
    assert_eq!(rows(&report, "errors"), ["cut.png", "empty.png", "junk.png"]);
    assert_eq!(report.summary.status_line, "Added 4 files. 3 files damaged or unreadable; see the errors.");
    assert_eq!(studio.paths("fox").await, ["cut.png"]);
    assert_eq!(studio.original(studio.id("junk.png").await).await.unwrap().media_type, None);
    assert_eq!(counts(&studio.rescan().await), [("known", 4)]);
}

#[tokio::test]
async fn a_scan_waits_for_a_damaged_file_that_is_new_and_counts_it_once() {
    let studio = Studio::new().await;
    std::fs::write(studio.output("empty.png"), b"").unwrap();

    let report = studio.rescan().await;

    assert_eq!(counts(&report), [("added", 1), ("errors", 1)]);
    assert_eq!((report.summary.processed, report.summary.total), (1, Some(1)));
}

#[cfg(unix)]
#[tokio::test]
async fn an_unreadable_file_is_listed_and_is_read_once_it_can_be() {
    let studio = Studio::new().await;
    studio.draw("fox.png", "a fox", 1);
    if !super::forbid(&studio.output("fox.png")) {
        return;
    }
    assert_eq!(rows(&studio.rescan().await, "errors"), ["fox.png"]);
    let id = studio.id("fox.png").await;

    super::set_mode(&studio.output("fox.png"), 0o644);

    assert_eq!(counts(&studio.rescan().await), [("updated", 1)]);
    assert_eq!(studio.images("fox").await[0].id, id);
}

#[tokio::test]
async fn odd_names_are_listed_previewed_and_opened() {
    let mut names = vec!["100%20.png", "a #1 (it's).png", "🦊/狐.png", ".dotted.png", "one/x.png", "two/x.png"];
    if cfg!(unix) {
        names.extend(["what?.png", "\"quoted\".png", "back\\slash/line\nbreak.png"]);
    }
    let studio = Studio::scanned(&names).await;

    names.sort_unstable();
    assert_eq!(studio.paths("").await, names);
    for name in &names {
        let id = studio.id(name).await;
        assert_eq!(studio.original(id).await.unwrap().path, studio.output(name));
        assert!(studio.preview(id).await.unwrap().is_file());
    }
    assert_eq!(counts(&studio.rescan().await), [("known", names.len() as u64)]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn names_that_are_not_utf8_stay_apart() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let studio = Studio::new().await;
    let names = [b"\xff/\xff.png", b"\xff/\xfe.png", b"\xfe/\xff.png"].map(|name| OsStr::from_bytes(name));
    (0..).zip(names).for_each(|(seed, name)| studio.draw(name, "a fox", seed));

    assert_eq!(counts(&studio.rescan().await), [("added", 3)]);

    for name in names {
        assert_eq!(studio.original(studio.id(name).await).await.unwrap().path, studio.output(name));
    }
    assert_eq!(counts(&studio.previews(PreviewScope::New).await), [("generated", 3)]);
    assert_eq!(counts(&studio.rescan().await), [("known", 3)]);
}

#[tokio::test]
async fn nothing_is_ever_written_in_a_source() {
    let studio = Studio::new().await;
    studio.draw_all(&["fox.png", "deep/owl.png"]);
    studio.put("junk.png", b"junk");
    let before = fingerprint(&studio.output(""));

    studio.watch().await;
    studio.previews(PreviewScope::All).await;
    studio.preview(studio.id("fox.png").await).await.unwrap();
    studio.remove_source(&studio.source().await).await.unwrap();
    studio.close().await;

    assert_eq!(fingerprint(&studio.output("")), before);
}

#[tokio::test]
async fn a_graph_that_is_named_like_a_picture_is_an_error_and_is_never_served_as_one() {
    let studio = Studio::new().await;
    studio.put("graph.png", crate::pictures::graph("a fox", 1));

    assert_eq!(rows(&studio.rescan().await, "errors"), ["graph.png"]);
    assert_eq!(studio.original(studio.id("graph.png").await).await.unwrap().media_type, None);
}
