//! Tags, categories and collections, which have the same routes.

use actix_web::web::{Data, Json, Path, Query};
use actix_web::{HttpResponse, delete, get, patch, post};
use promptarium_db_core::{self as db, Impact, Name, NameId, NameKind, NamePage, NameSort};
use promptarium_jobs::Engine;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

use super::{List, Paging};
use crate::error::Result;

#[derive(Deserialize, IntoParams)]
struct NameFilter {
    /// Any part of the name, ignoring case. Names that start with it come first.
    q: Option<String>,
    /// The order; `use` by default.
    sort: Option<NameSort>,
}

#[derive(Deserialize, IntoParams)]
struct Proposal {
    /// The new name, for a rename. Omit it for a deletion.
    name: Option<String>,
}

#[derive(Deserialize, IntoParams)]
struct Approval {
    /// That of the impact which was shown.
    token: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Renaming {
    name: String,
    /// That of the impact for this `name`. A merge needs it.
    token: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewCollection {
    name: String,
}

macro_rules! routes_of {
    ($kind:ident: $list:ident $all:literal, $impact:ident $of_one:literal, $rename:ident $delete:ident $one:literal) => {{
        /// Lists the names, with how much each is used.
        #[utoipa::path(get, path = $all, params(NameFilter, Paging),
            responses((status = OK, description = "One page", body = List<Name>)))]
        #[get($all)]
        async fn $list(engine: Data<Engine>, filter: Query<NameFilter>, paging: Query<Paging>) -> Result<Json<List<Name>>> {
            list(&engine, NameKind::$kind, &filter, &paging).await.map(Json)
        }

        /// What a rename or a deletion would touch.
        #[utoipa::path(get, path = $of_one, params(Proposal),
            responses((status = OK, description = "The impact", body = Impact)))]
        #[get($of_one)]
        async fn $impact(engine: Data<Engine>, id: Path<i64>, proposal: Query<Proposal>) -> Result<Json<Impact>> {
            Ok(Json(engine.library().name_impact(NameKind::$kind, NameId(*id), proposal.name.as_deref()).await?))
        }

        /// Renames it everywhere. Onto an existing name, it merges.
        #[utoipa::path(patch, path = $one, responses((status = OK, description = "The name that stays", body = Name)))]
        #[patch($one)]
        async fn $rename(engine: Data<Engine>, id: Path<i64>, body: Json<Renaming>) -> Result<Json<Name>> {
            Ok(Json(engine.rename(NameKind::$kind, NameId(*id), &body.name, body.token.as_deref()).await?))
        }

        /// Takes it off everything. Images and prompts stay.
        #[utoipa::path(delete, path = $one, params(Approval), responses((status = NO_CONTENT, description = "It is gone")))]
        #[delete($one)]
        async fn $delete(engine: Data<Engine>, id: Path<i64>, approval: Query<Approval>) -> Result<HttpResponse> {
            engine.delete_name(NameKind::$kind, NameId(*id), &approval.token).await?;
            Ok(HttpResponse::NoContent().finish())
        }

        |app: &mut ServiceConfig<'_>| _ = app.service($list).service($impact).service($rename).service($delete)
    }};
}

pub(super) fn configure(app: &mut ServiceConfig<'_>) {
    app.configure(routes_of!(Tag: list_tags "/api/v1/tags",
        get_tag_impact "/api/v1/tags/{id}/impact", rename_tag delete_tag "/api/v1/tags/{id}"));
    app.configure(routes_of!(Category: list_categories "/api/v1/categories",
        get_category_impact "/api/v1/categories/{id}/impact", rename_category delete_category "/api/v1/categories/{id}"));
    app.configure(routes_of!(Collection: list_collections "/api/v1/collections",
        get_collection_impact "/api/v1/collections/{id}/impact", rename_collection delete_collection "/api/v1/collections/{id}"));
    app.service(create_collection);
}

/// Makes an empty collection, or gives the one that has this name.
#[utoipa::path(responses((status = OK, description = "The collection", body = Name)))]
#[post("/api/v1/collections")]
async fn create_collection(engine: Data<Engine>, body: Json<NewCollection>) -> Result<Json<Name>> {
    Ok(Json(engine.create_collection(&body.name).await?))
}

async fn list(engine: &Engine, kind: NameKind, filter: &NameFilter, paging: &Paging) -> Result<List<Name>> {
    let skip = paging.cursor().map_or(Ok(0), str::parse).map_err(|_| db::Error::InvalidCursor)?;
    let (text, sort) = (filter.q.as_deref().unwrap_or_default(), filter.sort.unwrap_or_default());
    let NamePage { items, total } = engine.library().names(kind, text, sort, skip, paging.limit()?).await?;
    let end = u64::from(skip) + items.len() as u64;
    Ok(List { items, total, next_cursor: (end < total).then(|| end.to_string()) })
}
