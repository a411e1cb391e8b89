//! The verdict on all checks, and what to do about each.

use promptarium_db_core::{Check, CheckState};
use serde::{Deserialize, Serialize};

/// How a health check came out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HealthReport {
    /// When it ended, in Unix milliseconds.
    pub checked_at: i64,
    /// The sum of the checks.
    pub verdict: Verdict,
    /// Whether the database is damaged, or could not be read to its end.
    pub damaged: bool,
    /// The outcome in a sentence or two.
    pub summary: String,
    /// Each check.
    pub checks: Vec<Check>,
}

/// The sum of all checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = HealthVerdict))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Everything was looked at, and nothing was found.
    Passed,
    /// Everything was looked at, and something was found. It need not be damage.
    Issues,
    /// Something was not looked at.
    Incomplete,
}

impl HealthReport {
    pub(super) fn of(mut checks: Vec<Check>) -> Self {
        for check in checks.iter_mut().filter(|check| check.state != CheckState::Passed && check.advice.is_none()) {
            check.advice = Some(advice(check).to_owned());
        }
        let verdict = if checks.iter().any(|check| check.capped) {
            Verdict::Incomplete
        } else if checks.iter().any(|check| check.state == CheckState::Issues) {
            Verdict::Issues
        } else {
            Verdict::Passed
        };

        let titles = |which: fn(&Check) -> bool| {
            let titles = checks.iter().filter(|check| which(check)).map(|check| check.title.to_lowercase());
            Some(Vec::from_iter(titles).join("; ")).filter(|titles| !titles.is_empty())
        };
        let damage = titles(Check::shows_damage);
        let mut summary = match (&damage, verdict) {
            (Some(titles), _) => format!("The library is damaged: {titles}."),
            (None, Verdict::Passed) => "The library is healthy.".to_owned(),
            (None, _) => "No damage was found.".to_owned(),
        };
        let other = titles(|check| !check.is_damage && !check.findings.is_empty());
        summary.extend(other.map(|titles| format!(" Worth a look: {titles}.")));
        let unchecked = titles(|check| !check.is_damage && check.capped);
        summary.extend(unchecked.map(|titles| format!(" Not fully checked: {titles}.")));
        let checked_at = jiff::Timestamp::now().as_millisecond();
        Self { checked_at, verdict, damaged: damage.is_some(), summary, checks }
    }
}

fn advice(check: &Check) -> &'static str {
    match (check.state, &*check.name) {
        (CheckState::Failed, _) => "An error stopped this check. Run it again; if it keeps failing, restore a backup.",
        (_, "needs_review") => "Choose their prompts under Needs review.",
        (_, "previews") => "They are made again as they are viewed, or all at once by a repair.",
        (_, "strays") => "They only take space. A repair removes them.",
        _ if check.repairable => "Repair the library. If the damage stays, restore a backup.",
        _ => "A repair cannot mend this. Restore a backup.",
    }
}
