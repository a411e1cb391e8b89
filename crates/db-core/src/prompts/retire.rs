//! Taking prompts off the list, for callers that cannot be shown a plan.

use super::{Owner, PromptChange, change, delete, list_of, references, select_ids};
use crate::library::Durability;
use crate::{Library, PromptId, Result};

/// What became of the prompts that were taken off the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retired {
    /// How many are gone.
    pub deleted: usize,
    /// How many were archived, because something refers to them.
    pub archived: usize,
}

impl Library {
    /// Deletes those of these prompts that nothing refers to, and archives the rest. It passes over unlisted ids.
    pub async fn retire_prompts(&self, ids: &[PromptId]) -> Result<Retired> {
        let mut transaction = self.begin(Durability::Synced).await?;
        let listed =
            "SELECT id FROM prompts WHERE is_parent AND NOT archived AND id IN (SELECT value FROM json_each(?1))";
        let wanted = list_of(&Vec::from_iter(ids.iter().map(|id| id.0)));
        let (mut free, mut kept) = (select_ids(&mut transaction, listed, &wanted).await?, Vec::new());
        // One that stays protects its negatives in turn.
        loop {
            let protected = references::to_prompts(&mut transaction, &free, false).await?;
            if protected.is_empty() {
                break;
            }
            free.retain(|id| !protected.contains_key(id));
            kept.extend(protected.into_keys());
        }
        if !(free.is_empty() && kept.is_empty()) {
            let archive = PromptChange { archived: Some(true), ..PromptChange::default() };
            change::apply(&mut transaction, Owner::Prompt, &kept, &archive).await?;
            delete::remove_texts(&mut transaction, &free).await?;
            delete::remove(&mut transaction, Owner::Prompt, &free).await?;
            self.publish(transaction).await?;
        }
        Ok(Retired { deleted: free.len(), archived: kept.len() })
    }
}
