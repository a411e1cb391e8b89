use std::path::Path;
use std::{env, fs};

/// The web client is generated from the committed file before the server exists, so the two must agree.
#[test]
fn the_committed_document_describes_the_routes() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("openapi.json");
    let current = promptarium_api::openapi().to_pretty_json().unwrap() + "\n";
    if env::var_os("UPDATE_OPENAPI").is_some() {
        fs::write(&path, &current).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == current, "openapi.json is out of date; run this test with UPDATE_OPENAPI=1");
}
