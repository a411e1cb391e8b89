use crate::fixture::Sandbox;

#[test]
fn a_host_is_added_listed_and_removed_without_its_password_being_printed() {
    let sandbox = Sandbox::scanned();
    let added = sandbox.stdout(&["hosts", "add", "http://me:hunter2@127.0.0.1:1/"]);
    assert_eq!(added, "  1  http://127.0.0.1:1  no contact yet, output folder not known\n");
    assert!(sandbox.run(&["hosts", "add", "127.0.0.1:1", "--output", "typo"]).to_string().contains("does not exist"));
    assert_eq!(sandbox.stdout(&["hosts"]), added);

    sandbox.stdout(&["hosts", "remove", "127.0.0.1:1"]);
    assert!(sandbox.run(&["hosts", "remove", "1"]).to_string().contains("no such host"));
    assert!(sandbox.json(&["hosts"]).is_empty());
}
