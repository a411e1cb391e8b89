//! `tags`, `categories` and `collections`.

use anyhow::Result;
use clap::{Args, Subcommand};
use promptarium_db_core::{Impact, Name, NameKind, NameSort};
use promptarium_jobs::Engine;

use crate::failure::hinted;
use crate::output::{Output, confirm, counted, note, one_line};

#[derive(Debug, Subcommand)]
pub enum NamesCommand {
    /// List, rename, merge or delete tags
    Tags {
        #[command(subcommand)]
        action: Option<NameAction>,
    },
    /// List, rename, merge or delete categories
    Categories {
        #[command(subcommand)]
        action: Option<NameAction>,
    },
    /// List, create, rename, merge or delete collections
    Collections {
        #[command(subcommand)]
        action: Option<CollectionAction>,
    },
}

#[derive(Debug, Subcommand)]
pub enum NameAction {
    /// List them with their counts, the most used first (the default)
    List(Listing),
    /// Rename one everywhere; onto an existing name, merge the two
    Rename {
        /// Its name now, in any case
        name: String,
        /// Its new name
        new_name: String,
        /// Do not ask before a merge
        #[arg(long)]
        yes: bool,
    },
    /// Take one off everything; images and prompts stay
    Delete {
        /// Its name, in any case
        name: String,
        /// Do not ask
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Debug, Subcommand)]
pub enum CollectionAction {
    #[command(flatten)]
    Name(NameAction),
    /// Make an empty collection
    Create {
        /// Its name
        name: String,
    },
}

#[derive(Debug, Default, Args)]
pub struct Listing {
    /// Only names that hold this
    text: Option<String>,
    /// Sort by name
    #[arg(long)]
    by_name: bool,
}

pub async fn run(engine: &Engine, command: NamesCommand, output: &mut Output) -> Result<()> {
    let (kind, action) = match command {
        NamesCommand::Tags { action } => (NameKind::Tag, action),
        NamesCommand::Categories { action } => (NameKind::Category, action),
        NamesCommand::Collections { action: None } => (NameKind::Collection, None),
        NamesCommand::Collections { action: Some(CollectionAction::Name(action)) } => {
            (NameKind::Collection, Some(action))
        }
        NamesCommand::Collections { action: Some(CollectionAction::Create { name }) } => {
            return print(&engine.create_collection(&name).await?, NameKind::Collection, output);
        }
    };
    let noun = kind.noun();
    match action.unwrap_or(NameAction::List(Listing::default())) {
        NameAction::List(Listing { text, by_name }) => {
            let sort = if by_name { NameSort::Name } else { NameSort::Use };
            let names = engine.library().names(kind, &text.unwrap_or_default(), sort, 0, u32::MAX).await?.items;
            if names.is_empty() && !output.json {
                note(&format!("No {noun} to list."));
            }
            names.iter().try_for_each(|name| print(name, kind, output))
        }
        NameAction::Rename { name, new_name, yes } => {
            let impact = impact_of(engine, kind, &name, Some(&new_name)).await?;
            if let Some(target) = &impact.merges_into {
                note(&format!("This merges the {noun} `{}` into `{target}`, on {}.", impact.name, owners(&impact)));
                confirm(yes, "nothing was merged")?;
            }
            print(&engine.rename(kind, impact.id, &new_name, Some(&impact.token)).await?, kind, output)
        }
        NameAction::Delete { name, yes } => {
            let impact = impact_of(engine, kind, &name, None).await?;
            note(&format!(
                "This deletes the {noun} `{}`, and takes it off {}. No image or prompt is deleted.",
                impact.name,
                owners(&impact)
            ));
            confirm(yes, "nothing was deleted")?;
            engine.delete_name(kind, impact.id, &impact.token).await?;
            Ok(output.record(&impact, || format!("Deleted the {noun} `{}`.", impact.name))?)
        }
    }
}

async fn impact_of(engine: &Engine, kind: NameKind, name: &str, new_name: Option<&str>) -> Result<Impact> {
    let Some(id) = engine.library().name_id(kind, name).await? else {
        return Err(hinted(
            format!("there is no {} `{}`", kind.noun(), one_line(name)),
            "the same command with `list` shows them",
        ));
    };
    Ok(engine.library().name_impact(kind, id, new_name).await?)
}

fn owners(impact: &Impact) -> String {
    let counts = [
        (impact.images, "image"),
        (impact.hidden_images, "missing or trashed image"),
        (impact.parents, "prompt"),
        (impact.other_prompts, "negative"),
        (impact.active_variants, "variant"),
        (impact.archived_variants, "archived variant"),
    ];
    let parts =
        Vec::from_iter(counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| counted(count, what)));
    if parts.is_empty() { "nothing".to_owned() } else { parts.join(", ") }
}

fn print(name: &Name, kind: NameKind, output: &mut Output) -> Result<()> {
    let column = |count: u64, noun: &str| format!("{count:>7} {noun}{}  ", if count == 1 { " " } else { "s" });
    let prompts = if kind == NameKind::Collection { String::new() } else { column(name.prompts, "prompt") };
    Ok(output.record(name, || format!("{}{prompts}{}", column(name.images, "image"), name.name))?)
}
