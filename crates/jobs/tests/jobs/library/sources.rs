//! Adding and removing sources.

use std::fs;
use std::path::Path;

use promptarium_jobs::registry::{self, Admission, JobSpec};
use promptarium_jobs::{Error, FolderFault, Options, PreviewScope, typed_path};

use super::{Studio, counts};

#[tokio::test]
async fn a_folder_within_a_source_is_covered_by_it() {
    let studio = Studio::scanned(&["deep/fox.png"]).await;
    let source = studio.source().await;

    for spelling in ["deep", "deep/..", "."] {
        assert_eq!(studio.add_source(&studio.output(spelling)).await.unwrap(), source);
    }
}

#[tokio::test]
async fn a_source_around_another_leaves_it_its_files_until_it_is_removed() {
    let studio = Studio::without_sources("library", Options::default()).await;
    studio.draw_all(&["fox.png", "inner/deep/owl.png"]);
    let inner = studio.add_folder("output/inner").await;
    studio.add_folder("output").await;

    studio.rescan().await;

    assert_eq!(studio.paths("").await, ["deep/owl.png", "fox.png"]);
    assert_eq!(studio.add_folder("output/inner/deep").await.id, inner.id);

    studio.remove_source(&inner).await.unwrap();
    studio.rescan().await;

    assert_eq!(studio.paths("").await, ["fox.png", "inner/deep/owl.png"]);
}

#[tokio::test]
async fn a_hidden_folder_can_be_a_source_of_its_own() {
    let studio = Studio::scanned(&[".private/fox.png"]).await;

    studio.add_folder("output/.private").await;
    studio.rescan().await;

    assert_eq!(studio.paths("").await, ["fox.png"]);
}

#[tokio::test]
async fn a_library_within_a_source_does_not_list_its_own_previews() {
    let studio = Studio::without_sources("output/library", Options::default()).await;
    studio.add_folder("output").await;
    studio.draw_all(&["fox.png"]);
    studio.rescan().await;

    assert_eq!(counts(&studio.previews(PreviewScope::New).await), [("generated", 1)]);

    assert_eq!(counts(&studio.rescan().await), [("known", 1)]);
}

#[tokio::test]
async fn a_bad_folder_is_refused_with_its_fault() {
    let studio = Studio::scanned(&["fox.png"]).await;

    for (folder, expected) in [
        (studio.root.join("nowhere"), FolderFault::NotFound),
        (studio.output("fox.png"), FolderFault::NotAFolder),
        (studio.root.ancestors().last().unwrap().to_owned(), FolderFault::TooBroad),
        (studio.root.join("library"), FolderFault::InsideLibrary),
        (studio.root.join("library/locks"), FolderFault::InsideLibrary),
    ] {
        let refusal = studio.add_source(&folder).await;
        assert!(matches!(refusal, Err(Error::InvalidSource { fault, .. }) if fault == expected), "{refusal:?}");
    }
    assert_eq!(studio.library().sources().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_source_can_be_named_again_while_its_drive_is_unplugged() {
    let studio = Studio::new().await;
    fs::remove_dir(studio.output("")).unwrap();

    assert_eq!(studio.add_source(&studio.output("")).await.unwrap(), studio.source().await);
}

#[tokio::test]
async fn a_source_is_not_removed_while_records_are_changing() {
    let studio = Studio::scanned(&["fox.png"]).await;
    let source = studio.source().await;
    let hold = studio.jobs().hold(JobSpec::new("import", "Import", Admission::Records)).await.unwrap();

    assert!(matches!(studio.remove_source(&source).await, Err(Error::Jobs(registry::Error::Busy { .. }))));
    assert_eq!(studio.paths("").await, ["fox.png"]);

    hold.finish("Done.").await.unwrap();
    studio.remove_source(&source).await.unwrap();
    assert_eq!(studio.paths("").await, [""; 0]);
}

#[test]
fn a_typed_path_may_be_quoted_or_start_from_home_but_is_never_relative() {
    let folder = std::env::temp_dir().join("my outputs");

    assert_eq!(typed_path(&format!(" \"{}\"\n", folder.display())).unwrap(), folder);
    assert_eq!(typed_path("~/output").ok(), std::env::home_dir().map(|home| home.join(Path::new("output"))));
    assert!(matches!(typed_path("output"), Err(Error::InvalidSource { fault: FolderFault::Relative, .. })));
}

#[cfg(unix)]
#[tokio::test]
async fn a_source_that_became_a_link_is_not_added_again_by_its_new_name() {
    let studio = Studio::scanned(&["fox.png"]).await;
    std::fs::rename(studio.root.join("output"), studio.root.join("big")).unwrap();
    std::os::unix::fs::symlink("big", studio.root.join("output")).unwrap();

    assert_eq!(studio.add_folder("big").await.id, studio.source().await.id);
}
