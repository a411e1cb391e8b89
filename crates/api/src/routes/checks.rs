use actix_web::web::{Data, Json};
use actix_web::{HttpResponse, get, post};
use promptarium_jobs::registry::JobSummary;
use promptarium_jobs::{Engine, HealthReport, Stats};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::error::Result;

pub(super) fn configure(app: &mut ServiceConfig<'_>) {
    app.service(start_health_check).service(get_health_report).service(start_repair).service(get_stats);
}

#[derive(Serialize, ToSchema)]
struct LastHealth {
    /// Null before the first check, and again after a restore.
    report: Option<HealthReport>,
}

/// Checks the library. It changes nothing, and delays no edit.
#[utoipa::path(responses((status = ACCEPTED, description = "The check", body = JobSummary)))]
#[post("/api/v1/system/health")]
async fn start_health_check(engine: Data<Engine>) -> Result<HttpResponse> {
    Ok(HttpResponse::Accepted().json(engine.start_health_check().await?))
}

/// The report of the latest check or repair.
#[utoipa::path(responses((status = OK, description = "The report", body = LastHealth)))]
#[get("/api/v1/system/health")]
async fn get_health_report(engine: Data<Engine>) -> Result<Json<LastHealth>> {
    Ok(Json(LastHealth { report: engine.last_health().await? }))
}

/// Keeps a copy of the library, then derives again what is damaged. It changes no mark.
#[utoipa::path(responses((status = ACCEPTED, description = "The repair", body = JobSummary)))]
#[post("/api/v1/system/repair")]
async fn start_repair(engine: Data<Engine>) -> Result<HttpResponse> {
    Ok(HttpResponse::Accepted().json(engine.start_repair().await?))
}

/// The library's counts, use by category, sizes and location.
#[utoipa::path(responses((status = OK, description = "The figures", body = Stats)))]
#[get("/api/v1/stats")]
async fn get_stats(engine: Data<Engine>) -> Result<Json<Stats>> {
    Ok(Json(engine.stats().await?))
}
