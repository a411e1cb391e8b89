//! Saved views, put into the search language.

use serde_json::{Value, json};

use super::values::fit_name;
use super::{Fate, OldLibrary, OldRecords};
use crate::portable::{Portable, PortableView};
use crate::{Result, field_term};

const MOST_NAME_CHARACTERS: usize = 100;

/// A saved view whose source has yet to be found.
#[derive(Clone, Debug)]
pub struct OldView {
    /// The view, without a source.
    pub view: PortableView,
    /// Its source's position in the old list of sources.
    pub source: Option<usize>,
    /// Its folder within that source, with `/`.
    pub folder: String,
}

pub(super) async fn read(old: &OldLibrary, OldRecords { views, accounts, .. }: &mut OldRecords) -> Result<()> {
    let mut rows = old.rows("saved_views", "id page name state position").await?;
    rows.sort_by_cached_key(|row| (row.integer("position"), row.integer("id")));
    for row in rows {
        let (id, state) = (row.count("id"), row.json("state"));
        let name = row.text("name").and_then(|name| fit_name(&name, &format!("saved_views {id}"), accounts));
        let name = name.map_or_else(|| format!("View {id}"), |name| name.chars().take(MOST_NAME_CHARACTERS).collect());
        let view = translate(name, row.text("page").as_deref() == Some("library"), &state);
        if state.is_object() && (Portable { views: vec![view.view.clone()], ..Portable::default() }).check().is_ok() {
            views.push(view);
        } else {
            accounts.name("saved_views", id, Fate::LeftOut, "its state cannot be read");
        }
    }
    Ok(())
}

fn translate(name: String, is_library: bool, state: &Value) -> OldView {
    let text = |key: &str| state[key].as_str().map(str::trim).filter(|text| !text.is_empty());
    let tags = Vec::from_iter(state["tags"].as_array().into_iter().flatten().filter_map(Value::as_str));
    let sort =
        text("sort").filter(|sort| ["oldest", "name", if is_library { "rating" } else { "name-desc" }].contains(sort));
    let source = text("source").and_then(|position| position.parse().ok()).filter(|_| !is_library);
    let folder = text("folder").unwrap_or_default().replace('\\', "/");

    let state = if is_library {
        let mut filters = json!({"category": Vec::from_iter(text("category")), "tag": tags});
        filters.as_object_mut().into_iter().for_each(|filters| filters.retain(|_, values| *values != json!([])));
        json!({"page": "library", "q": text("q").unwrap_or_default(), "sort": sort, "filters": filters})
    } else {
        let mut terms = Vec::from_iter(text("q").map(str::to_owned));
        terms.extend(text("category").map(|name| field_term("category", name)));
        terms.extend(tags.iter().map(|name| field_term("tag", name)));
        terms.extend((source.is_none() && !folder.is_empty()).then(|| field_term("folder", &folder)));
        terms.extend((state["favorites"] == true).then(|| "is:favorite".into()));
        terms.extend(text("media").and_then(|media| match media {
            "video" => Some("is:video".into()),
            "image" => Some("-is:video".into()),
            _ => None,
        }));
        json!({"page": "images", "q": terms.join(" "), "sort": sort})
    };
    let state = state.as_object().cloned().unwrap_or_default();
    OldView { view: PortableView { name, source: None, state }, source, folder }
}
