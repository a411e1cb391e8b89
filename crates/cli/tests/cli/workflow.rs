use std::fs;

use insta::assert_snapshot;

use crate::fixture::Sandbox;
use crate::pictures::{self, graph};

#[test]
fn documents_come_back_byte_for_byte_by_any_path_even_after_their_folder_is_deleted() {
    let sandbox = Sandbox::new();
    let (workflow, graph) = ("{ \"nodes\":[],\r\n \"z\": NaN, \"a\": 1.50, \"é\": \"\u{7f}\" }", graph("fox", 1));
    let texts = [("prompt", graph.as_bytes()), ("workflow", workflow.as_bytes())];
    sandbox.save("output/day/odd.png", pictures::png(1, &texts));
    sandbox.scan();

    let full_path = sandbox.path("output/day/odd.png");
    for is_deleted in [false, true] {
        if is_deleted {
            fs::remove_dir_all(sandbox.path("output/day")).unwrap();
            sandbox.scan();
        }
        for path in ["output/day/odd.png", "./output/birds/../day/odd.png", full_path.to_str().unwrap()] {
            assert_eq!(sandbox.stdout(&["workflow", path]), workflow);
            assert_eq!(sandbox.stdout(&["workflow", path, "--graph", "--json"]), graph);
        }
    }
}

#[test]
fn a_document_that_the_library_lacks_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.save("output/queued.png", pictures::png(1, &[("prompt", graph("fox", 1).as_bytes())]));
    sandbox.scan();
    assert_snapshot!("no_workflow", sandbox.run(&["workflow", "output/queued.png"]));
    assert_snapshot!("unknown_file", sandbox.run(&["workflow", "elsewhere.png"]));
}
