//! Editing one record under a guard, or many at once.

use serde::{Deserialize, Serialize};
use sqlx::SqliteConnection;

use super::{Aliases, Owner, Prompt, PromptChange, PromptSelection, PromptUndo, Variant};
use super::{change, check_text, delete, find_or_create, records, references};
use crate::error::DatabaseResult;
use crate::library::Durability;
use crate::{Error, Library, PairId, PromptId, Result};

/// An edit of one prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PromptEdit {
    /// The token that the edit was made on. If it is stale, an edit that would alter anything is refused.
    pub edit_token: Option<String>,
    /// New wording, for a prompt that nothing refers to.
    pub text: Option<String>,
    /// A change of its details.
    #[serde(default)]
    pub change: PromptChange,
}

/// The outcome of a bulk edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PromptsChanged {
    /// How many records it altered.
    pub changed: u64,
    /// What takes it back.
    pub undo: PromptUndo,
}

impl Library {
    /// Edits a prompt, and returns it as it then is.
    pub async fn edit_prompt(&self, id: PromptId, edit: &PromptEdit) -> Result<Prompt> {
        edit.change.check()?;
        let mut transaction = self.begin(Durability::Synced).await?;
        let before = self.read_parent(&mut transaction, id).await?;
        let text = edit.text.as_deref().filter(|text| text.trim() != before.text);
        let altered = change::apply(&mut transaction, Owner::Prompt, &[id.0], &edit.change).await?;
        if altered.ids.is_empty() && text.is_none() {
            return Ok(before);
        }
        if edit.edit_token.as_ref().is_some_and(|token| *token != before.edit_token) {
            return Err(Error::PromptConflict(Box::new(before)));
        }
        if let Some(text) = text {
            reword(&mut transaction, &before, text).await?;
        }
        let after = self.read_parent(&mut transaction, id).await?;
        self.publish(transaction).await?;
        Ok(after)
    }

    /// Edits a variant, and returns it as it then is. A stale `token` refuses an edit that would alter anything.
    pub async fn edit_variant(&self, id: PairId, change: &PromptChange, token: Option<&str>) -> Result<Variant> {
        change.check()?;
        let mut transaction = self.begin(Durability::Synced).await?;
        let before = self.read_variant(&mut transaction, id).await?;
        if change::apply(&mut transaction, Owner::Variant, &[id.0], change).await?.ids.is_empty() {
            return Ok(before);
        }
        if token.is_some_and(|token| token != before.edit_token) {
            return Err(Error::VariantConflict(Box::new(before)));
        }
        let after = self.read_variant(&mut transaction, id).await?;
        self.publish(transaction).await?;
        Ok(after)
    }

    /// Applies `change` to all of a selection, or to none.
    pub async fn edit_prompts(&self, selection: &PromptSelection, change: &PromptChange) -> Result<PromptsChanged> {
        change.check()?;
        let chosen = self.choose(selection).await?;
        let mut transaction = self.begin(Durability::Synced).await?;
        let ids = chosen.confirm(&mut transaction).await?;
        let altered = change::apply(&mut transaction, chosen.owner, &ids, change).await?;
        if !altered.ids.is_empty() {
            self.publish(transaction).await?;
        }
        let undo = PromptUndo { reversals: altered.reversals, given: change.clone(), ..PromptUndo::default() };
        Ok(PromptsChanged { changed: altered.ids.len() as u64, undo })
    }
}

async fn reword(connection: &mut SqliteConnection, prompt: &Prompt, text: &str) -> Result<()> {
    check_text(text)?;
    let id = prompt.id.0;
    if let Some(reason) = references::to_prompts(connection, &[id], false).await?.get(&id) {
        return Err(Error::PromptInUse(format!("prompt {id} cannot be reworded, because {reason}")));
    }
    if let Some(other) = records::id_of(connection, text).await?.filter(|&other| other != id) {
        return Err(Error::Invalid(format!("the library already has that text, as prompt {other}")));
    }
    delete::remove_texts(connection, &[id]).await?;
    let rename = sqlx::query("UPDATE prompts SET digest = ? WHERE id = ?");
    rename.bind(&Aliases::digest_of(connection, text).await?[..]).bind(id).execute(&mut *connection).await.db()?;
    find_or_create(connection, &[(text, None, prompt.created_at)]).await?;
    change::touch(connection, Owner::Prompt, &[id]).await
}
