//! What runs do to the prompt library: they save prompts, label them and count their uses.

use std::collections::BTreeSet;

use serde_json::json;
use sqlx::SqliteConnection;

use super::NodeSave;
use super::limits::Report;
use crate::Result;
use crate::error::DatabaseResult;
use crate::names::{MOST_TAGS, NameKind};
use crate::prompts::{TEXT_LIMIT, check_text, find_or_create};
use crate::sql::{assembled, json_list, last_id};

/// A prompt, and perhaps a pair, that a run was counted for.
pub(super) struct Use<'a> {
    pub run: i64,
    pub positive: &'a str,
    pub negative: Option<&'a str>,
    pub prompt: i64,
    pub pair: Option<i64>,
}

/// Saves the prompts of runs that have just ended, each with its id and time, and counts each once for a run.
pub(super) async fn count<'a>(
    connection: &mut SqliteConnection,
    finished: &[(i64, i64, &'a Report<'a>)],
) -> Result<Vec<Use<'a>>> {
    let (mut wanted, mut origins) = (Vec::new(), Vec::new());
    for &(run, at, report) in finished {
        let saves = report.saves.iter().map(|&save| (&*save.positive, save.negative.as_deref(), Some(save)));
        let contexts =
            report.contexts.iter().filter_map(|one| Some((one.positive.typed()?, one.negative.typed(), None)));
        for (positive, negative, save) in saves.chain(contexts).filter(|(positive, ..)| check_text(positive).is_ok()) {
            wanted.push((positive, negative.filter(|text| text.len() <= TEXT_LIMIT), at));
            origins.push((run, save));
        }
    }
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let found = find_or_create(connection, &wanted).await?;

    let (mut used, mut counted, mut labelled) = (Vec::new(), Vec::new(), BTreeSet::new());
    for (((positive, negative, at), (run, save)), (prompt, pair)) in wanted.into_iter().zip(origins).zip(found) {
        if let Some(save) = save.filter(|save| labelled.insert((prompt, &save.tags, &save.category))) {
            label(connection, prompt.0, save).await?;
        }
        counted.push((run, at, prompt, pair));
        used.push(Use { run, positive, negative, prompt: prompt.0, pair: pair.map(|pair| pair.0) });
    }
    let tally = |field| {
        format!(
            "(SELECT value ->> {field} AS used, count(DISTINCT value ->> 0) AS runs, max(value ->> 1) AS at
              FROM json_each(?1) GROUP BY 1) WHERE id = used"
        )
    };
    let sql = format!(
        "UPDATE prompts SET uses = uses + runs, last_use_at = max(coalesce(last_use_at, at), at) FROM {};
         UPDATE pairs SET uses = uses + runs FROM {}",
        tally(2),
        tally(3)
    );
    assembled(sql).bind(json!(counted).to_string()).execute(connection).await.db()?;
    Ok(used)
}

/// Takes back the counts of a JSON list of runs, whose links are still there.
pub(super) async fn uncount(connection: &mut SqliteConnection, runs: &str) -> Result<()> {
    let tally = |column| {
        format!(
            "(SELECT {column} AS used, count(DISTINCT run_id) AS runs, max(at) AS latest
              FROM json_each(?1) CROSS JOIN run_prompts ON run_id = value CROSS JOIN runs r ON r.id = run_id GROUP BY 1)
             WHERE id = used"
        )
    };
    let sql = format!(
        "UPDATE prompts SET uses = max(uses - runs, 0), last_use_at = iif(last_use_at > latest, last_use_at, (
            SELECT max(r.at) FROM run_texts t CROSS JOIN run_prompts l ON l.positive_id = t.id
            CROSS JOIN runs r ON r.id = l.run_id
            WHERE t.prompt_digest = prompts.digest AND l.prompt_id = prompts.id AND NOT r.erased)) FROM {};
         UPDATE pairs SET uses = max(uses - runs, 0) FROM {}",
        tally("prompt_id"),
        tally("pair_id")
    );
    assembled(sql).bind(runs).execute(connection).await.db().map(drop)
}

/// Adds a node's tags, as far as there is room, and gives its category to a prompt that has none.
async fn label(connection: &mut SqliteConnection, prompt: i64, save: &NodeSave) -> Result<()> {
    let names = Vec::from_iter(save.tags.iter().filter(|tag| NameKind::Tag.check(tag).is_ok()).take(MOST_TAGS));
    let tags = NameKind::Tag.register(connection, &names).await?;
    let category = save.category.as_deref().filter(|name| NameKind::Category.check(name).is_ok());
    let category = NameKind::Category.register_one(connection, category).await?;
    if tags.is_empty() && category.is_none() {
        return Ok(());
    }
    let sql = format!(
        "UPDATE prompts SET category_id = coalesce(category_id, ?3) WHERE id = ?1;
         INSERT INTO prompt_tags (prompt_id, tag_id) SELECT ?1, value FROM json_each(?2)
         WHERE value NOT IN (SELECT tag_id FROM prompt_tags WHERE prompt_id = ?1)
         LIMIT (SELECT max({MOST_TAGS} - count(*), 0) FROM prompt_tags WHERE prompt_id = ?1)"
    );
    let statement = assembled(sql).bind(prompt).bind(json_list(tags.iter().copied())).bind(category);
    statement.execute(&mut *connection).await.db()?;
    NameKind::Tag.forget_unused(connection, &tags).await?;
    NameKind::Category.forget_unused(connection, category.as_slice()).await
}

/// The newest prompt and pair before runs were recorded.
pub(super) struct Newest([i64; 2]);

impl Newest {
    pub async fn read(connection: &mut SqliteConnection) -> Result<Self> {
        Ok(Self([last_id(connection, "prompts").await?, last_id(connection, "pairs").await?]))
    }

    /// Notes that runs brought all that came later, so that erasing them can take it away again.
    pub async fn claim_later_prompts(self, connection: &mut SqliteConnection) -> Result<()> {
        let sql = "INSERT INTO prompts_from_runs SELECT id FROM prompts WHERE id > ?1;
            INSERT INTO pairs_from_runs SELECT id FROM pairs WHERE id > ?2";
        sqlx::query(sql).bind(self.0[0]).bind(self.0[1]).execute(connection).await.db().map(drop)
    }
}
