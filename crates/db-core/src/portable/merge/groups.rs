//! Repeating the merges of duplicate prompts that were made where an export came from.

use foldhash::HashSet;
use sqlx::SqliteConnection;

use super::excerpt;
use crate::Result;
use crate::maintenance::Merge;
use crate::portable::ImportReport;
use crate::prompts::{Aliases, find_or_create, id_of};

/// Merges each group of texts that is not yet one prompt here, unless that would lose something.
pub(super) async fn merge(
    connection: &mut SqliteConnection,
    groups: &[Vec<String>],
    now: i64,
    report: &mut ImportReport,
) -> Result<u64> {
    let mut merged = 0;
    for group in groups {
        let (mut seen, mut apart, mut ids) = (HashSet::default(), 0, Vec::new());
        for text in group {
            if seen.insert(Aliases::digest_of(connection, text).await?) {
                apart += 1;
                ids.push(id_of(connection, text).await?);
            }
        }
        if apart < 2 {
            continue;
        }
        let present = Vec::from_iter(ids.iter().flatten().copied());
        if ids[1..].iter().any(Option::is_some) {
            if !Merge::read(connection, &[present]).await?.rows()[0].protections.is_empty() {
                let text = excerpt(&group[0]);
                report
                    .notices
                    .push(format!("`{text}` stays apart from its duplicates, since a merge would lose details."));
                continue;
            }
            if ids[0].is_none() {
                ids[0] = Some(find_or_create(connection, &[(&group[0], None, now)]).await?[0].0.0);
            }
            Merge::read(connection, &[ids.into_iter().flatten().collect()]).await?.write(connection).await?;
        }
        Aliases::record(connection, &[group.iter().map(String::as_str).collect()]).await?;
        merged += 1;
    }
    report
        .notices
        .extend((merged > 0).then(|| format!("Groups of duplicate prompts merged as in the export: {merged}.")));
    Ok(merged)
}
