use crate::fixture::*;

#[test]
fn a_backup_goes_to_a_new_file_or_into_the_listed_folder() {
    let sandbox = Sandbox::scanned();
    assert!(sandbox.stdout(&["backup", "copy.db"]).contains("verified. It holds the database, not your pictures."));
    let again = sandbox.run(&["backup", "copy.db"]);
    assert!(again.status == 1 && again.stderr.contains("a file of that name is there already"), "{again}");

    sandbox.stdout(&["backup"]);

    let [listed] = &sandbox.json(&["backup", "--list"])[..] else { panic!("not one backup") };
    assert_eq!(listed["bytes"], std::fs::metadata(listed["path"].as_str().unwrap()).unwrap().len());
}
