use crate::documents::{self, StoredDocument};
use crate::error::DatabaseResult;
use crate::{Error, Library, Result};

/// Each query counts the rows that break an invariant.
const INVARIANTS: &[(&str, &str)] = &[
    ("malformed pages or indexes", "SELECT count(*) FROM pragma_integrity_check WHERE integrity_check != 'ok'"),
    ("dangling references", "SELECT count(*) FROM pragma_foreign_key_check"),
    (
        "images that refer to a text, setup or document that is gone",
        "SELECT count(*) FROM images WHERE setup_id NOT IN (SELECT id FROM setups)
            OR (positive_id NOT NULL AND positive_id NOT IN (SELECT id FROM texts))
            OR (negative_id NOT NULL AND negative_id NOT IN (SELECT id FROM texts))
            OR (graph_id NOT NULL AND graph_id NOT IN (SELECT id FROM documents))
            OR (workflow_id NOT NULL AND workflow_id NOT IN (SELECT id FROM documents))",
    ),
    (
        "paths with more than one record",
        "SELECT count(*) FROM (SELECT 1 FROM images WHERE state <= 1 GROUP BY folder_id, name, raw_name HAVING count(*) > 1)",
    ),
    (
        "images that differ from their review decision",
        "SELECT count(*) FROM images i LEFT JOIN verdicts v ON v.content_id = i.content_id AND v.stands
         WHERE ((v.id NOT NULL) != (i.id IN (SELECT image_id FROM overruled))
                AND (v.id NOT NULL OR NOT EXISTS (SELECT 1 FROM fills WHERE content_id = i.content_id)))
            OR (v.id NOT NULL AND (i.positive_id, i.negative_id, i.setup_id, i.seed, i.review_shape)
                           IS NOT (v.positive_id, v.negative_id, v.setup_id, v.seed, NULL))",
    ),
    (
        "images that differ from their record in the trash",
        "SELECT count(*) FROM images LEFT JOIN trash ON image_id = id
         WHERE iif(image_id IS NULL, state > 2, state != iif(emptied_at IS NULL, 3, 4))",
    ),
    (
        "runs that refer to a text or setup that is gone",
        "SELECT count(*) FROM run_contexts WHERE setup_id NOT NULL AND setup_id NOT IN (SELECT id FROM setups)
         UNION ALL SELECT count(*) FROM fills WHERE setup_id NOT IN (SELECT id FROM setups)
            OR (positive_id NOT NULL AND positive_id NOT IN (SELECT id FROM texts))
            OR (negative_id NOT NULL AND negative_id NOT IN (SELECT id FROM texts))",
    ),
    ("texts of runs that search cannot find", "SELECT count(*) FROM run_texts WHERE id NOT IN (SELECT rowid FROM run_words)"),
    ("documents stored twice", "SELECT count(*) - count(DISTINCT sha256) FROM documents"),
    ("contents stored twice", "SELECT count(*) - count(DISTINCT sha256) FROM contents"),
    ("texts that search cannot find", "SELECT count(*) FROM texts WHERE id NOT IN (SELECT rowid FROM text_words)"),
    (
        "wrong tallies of a text",
        "SELECT count(*) FROM texts LEFT JOIN text_tallies ON text_id = id
         WHERE listed IS NOT (SELECT count(*) FROM images WHERE positive_id = texts.id AND state = 0)",
    ),
    (
        "wrong tallies of a tag",
        "SELECT count(*) FROM tags n WHERE listed !=
            (SELECT count(*) FROM content_tags CROSS JOIN images USING (content_id) WHERE tag_id = n.id AND state = 0)",
    ),
    (
        "wrong tallies of a category",
        "SELECT count(*) FROM categories n WHERE listed !=
            (SELECT count(*) FROM marks CROSS JOIN images USING (content_id) WHERE category_id = n.id AND state = 0)",
    ),
    (
        "wrong tallies of a collection",
        "SELECT count(*) FROM collections n WHERE listed !=
            (SELECT count(*) FROM collection_members CROSS JOIN images USING (content_id) WHERE collection_id = n.id AND state = 0)",
    ),
    (
        "wrong tallies of a folder",
        "SELECT count(*) FROM folders WHERE listed != (SELECT count(*) FROM images WHERE folder_id = folders.id AND state = 0)
            OR missing != (SELECT count(*) FROM images WHERE folder_id = folders.id AND state = 1)",
    ),
];

impl Library {
    /// Checks the library's invariants and reads every document. It returns a line for each kind of fault.
    pub async fn check(&self) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        match self.find_faults(&mut faults).await {
            // SQLite stops at some malformed pages instead of counting them.
            Err(Error::Damaged(fault)) => faults.push(fault),
            outcome => outcome?,
        }
        Ok(faults)
    }

    async fn find_faults(&self, faults: &mut Vec<String>) -> Result<()> {
        // FTS5 checks its index against the layout that this connection last saw, and only a query refreshes that.
        let mut snapshot = self.readers().begin().await.db()?;
        sqlx::query("SELECT rowid FROM text_words LIMIT 1").execute(&mut *snapshot).await.db()?;
        sqlx::query("SELECT rowid FROM run_words LIMIT 1").execute(&mut *snapshot).await.db()?;
        let miscounted = crate::history::count_miscounted_texts();
        for &(fault, sql) in INVARIANTS.iter().chain([&("wrong tallies of a run's text", miscounted.as_str())]) {
            let counts: Vec<i64> = sqlx::query_scalar(sqlx::AssertSqlSafe(sql)).fetch_all(&mut *snapshot).await.db()?;
            faults.extend(counts.into_iter().filter(|&count| count > 0).map(|count| format!("{fault}: {count}")));
        }

        drop(snapshot);

        let (mut after, mut damaged) = (0, 0);
        loop {
            let page = documents::select("d.id > ? ORDER BY d.id LIMIT 64").bind(after);
            let page = self.select(page, StoredDocument::take).await?;
            let Some(last) = page.last() else { break };
            after = last.id;
            damaged += page.iter().filter(|document| document.read().is_err()).count();
        }
        faults.extend((damaged > 0).then(|| format!("damaged documents: {damaged}")));
        Ok(())
    }
}
