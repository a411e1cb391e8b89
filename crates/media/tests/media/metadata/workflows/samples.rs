//! Real files with both documents, where the API graph shows what the workflow should give.

use std::path::PathBuf;

use promptarium_media::metadata;
use serde_json::Value;

use super::editor::resolve;

const FIELDS: [&str; 9] =
    ["/positive/text", "/negative/text", "/seed", "/steps", "/cfg", "/sampler", "/scheduler", "/model", "/loras"];

#[test]
fn a_workflow_gives_what_its_api_graph_gives_but_for_later_edits() {
    let Some(root) = std::env::var_os("PROMPTARIUM_SAMPLES").map(PathBuf::from) else {
        return eprintln!("skipped: PROMPTARIUM_SAMPLES is not set");
    };
    let (mut compared, mut misses) = (0, Vec::new());
    for entry in ["metadata", "pixels"].iter().flat_map(|folder| root.join(folder).read_dir().unwrap()) {
        let path = entry.unwrap().path();
        let Ok(metadata::Metadata { graph: Some(_), workflow: Some(workflow), generation, .. }) = metadata::read(&path)
        else {
            continue;
        };
        let [wanted, found] = [generation, resolve(&workflow)].map(|record| serde_json::to_value(record).unwrap());
        for field in FIELDS {
            let [wanted, found] = [&wanted, &found].map(|record| record.pointer(field).unwrap_or(&Value::Null));
            compared += 1;
            if wanted != found {
                misses.push(format!(
                    "{}: {field}: {:.150} is not {:.150}",
                    path.display(),
                    found.to_string(),
                    wanted.to_string()
                ));
            }
        }
    }
    println!("{} of {compared} fields agree\n{}", compared - misses.len(), misses.join("\n"));
    assert!(misses.len() * 20 < compared);
}
