use promptarium_db_core::Library;

use crate::fixture::Sandbox;

#[test]
fn runs_are_listed_shown_and_erased_only_with_consent() {
    let sandbox = Sandbox::scanned();
    sandbox.stdout(&["rate", "5", "output/fox.png"]);
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
        let library = Library::open(sandbox.path("library")).await.unwrap();
        crate::sample_runs::record(&library, &std::fs::read(sandbox.path("output/fox.png")).unwrap()).await;
        library.close().await;
    });
    let listed = sandbox.stdout(&["history"]);
    let lines = Vec::from_iter(listed.lines());
    assert!(lines[0].ends_with("a red kite") && lines[1].contains("no contact with studio"), "{listed}");
    assert!(lines[2].contains("succeeded") && lines[2].ends_with("1 file    a red fox"), "{listed}");
    assert_eq!(sandbox.json(&["history"]).len(), 2);
    assert_eq!(sandbox.json(&["history", "red", "-kite"])[0]["job_id"], "fox");
    assert_eq!(sandbox.stdout(&["history", "--outcome", "failed,unknown", "--count"]), "1\n");
    let shown = sandbox.stdout(&["history", "show", "1"]);
    assert!(shown.contains("Negative   (unknown)") && shown.contains("fox.png (present)"), "{shown}");

    let statuses =
        [&["--outcome", "done"][..], &["erase"], &["erase", "1", "--cached"], &["erase", "--all"], &["show", "9"]]
            .map(|rest| sandbox.run(&[&["history"], rest].concat()).status);
    assert_eq!(statuses, [2, 2, 2, 1, 1]);
    assert_eq!(
        sandbox.stdout(&["history", "erase", "--matching", "-owl", "--outcome", "failed", "--yes"]),
        "Erased 1 run.\n"
    );
    assert_eq!(sandbox.stdout(&["history", "erase", "1", "--yes"]), "Erased 1 run.\n");
    assert_eq!(sandbox.stdout(&["history", "--count"]), "0\n");
}
