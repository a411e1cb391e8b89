//! Writing image rows, after all that they refer to.

use sqlx::SqliteConnection;

use super::{FileReading, setups, texts};
use crate::error::DatabaseResult;
use crate::paths::StoredPath;
use crate::sql::{json_list, with_values};
use crate::{ImageId, PackedDocument, Result, documents};

pub(super) struct Change<'a> {
    /// The record to rewrite, or none for a new image.
    pub id: Option<ImageId>,
    pub place: (i64, StoredPath),
    pub reading: &'a FileReading,
}

const HEAD: &str = "INSERT INTO images (id, state, folder_id, name, raw_name, size, modified, positive_id, negative_id,
    setup_id, kind, format, width, height, duration_ms, seed, pass_seeds, graph_id, workflow_id, reader_version, unfinished)";
const ROW: &str = "(?,0,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)";
/// A record keeps its content, unless it was hashed while half written.
const REWRITE: &str = "ON CONFLICT (id) DO UPDATE SET
    content_id = iif(unfinished AND (size, modified) != (excluded.size, excluded.modified), NULL, content_id),
    (state, size, modified, positive_id, negative_id, setup_id, kind, format, width, height, duration_ms, seed, pass_seeds,
     graph_id, workflow_id, reader_version, unfinished) =
    (0, excluded.size, excluded.modified, excluded.positive_id, excluded.negative_id, excluded.setup_id, excluded.kind,
     excluded.format, excluded.width, excluded.height, excluded.duration_ms, excluded.seed, excluded.pass_seeds,
     excluded.graph_id, excluded.workflow_id, excluded.reader_version, excluded.unfinished)";

pub(super) async fn write(connection: &mut SqliteConnection, changes: &[Change<'_>]) -> Result<()> {
    let readings: Vec<&FileReading> = changes.iter().map(|change| change.reading).collect();
    let packed: Vec<&PackedDocument> =
        readings.iter().flat_map(|reading| reading.graph.iter().chain(&reading.workflow)).collect();
    let document_ids = documents::store(connection, &packed).await?;
    let setup_ids = setups::store(connection, &readings).await?;
    let text_ids = texts::store(connection, &readings).await?;
    let former_documents = documents_of_rewritten(connection, changes).await?;

    let rows: Vec<_> = changes.iter().zip(setup_ids).zip(text_ids).collect();
    let document_id =
        |document: &Option<PackedDocument>| document.as_ref().map(|document| document_ids[&document.sha256()]);
    with_values(
        connection,
        [HEAD, ROW, REWRITE],
        &rows,
        |statement, ((change, setup_id), [positive_id, negative_id])| {
            let Change { id, place: (folder_id, name), reading } = change;
            let facts = &reading.facts;
            let pass_seeds = (!facts.pass_seeds.is_empty()).then(|| serde_json::json!(facts.pass_seeds).to_string());
            statement
                .bind(id.map(|id| id.0))
                .bind(folder_id)
                .bind(&name.text)
                .bind(&name.raw)
                .bind(reading.stamp.size.cast_signed())
                .bind(reading.stamp.modified)
                .bind(positive_id)
                .bind(negative_id)
                .bind(setup_id)
                .bind(facts.kind as i64)
                .bind(&facts.format)
                .bind(facts.width)
                .bind(facts.height)
                .bind(facts.duration_ms)
                .bind(facts.seed.map(u64::cast_signed))
                .bind(pass_seeds)
                .bind(document_id(&reading.graph))
                .bind(document_id(&reading.workflow))
                .bind(reading.reader_version)
                .bind(reading.unfinished)
        },
    )
    .await?;

    if !former_documents.is_empty() {
        let kept: std::collections::HashSet<i64> =
            packed.iter().map(|document| document_ids[&document.sha256()]).collect();
        if former_documents.iter().any(|id| !kept.contains(id)) {
            documents::collect(connection).await?;
        }
    }
    Ok(())
}

async fn documents_of_rewritten(connection: &mut SqliteConnection, changes: &[Change<'_>]) -> Result<Vec<i64>> {
    let sql = "SELECT graph_id, workflow_id FROM images WHERE id IN (SELECT value FROM json_each(?))";
    let rewritten = json_list(changes.iter().filter_map(|change| Some(change.id?.0)));
    let rows: Vec<(Option<i64>, Option<i64>)> = sqlx::query_as(sql).bind(rewritten).fetch_all(connection).await.db()?;
    Ok(rows.into_iter().flat_map(|(graph, workflow)| graph.into_iter().chain(workflow)).collect())
}
