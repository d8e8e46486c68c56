//! Ending a run at a limit, with what blew up and what to try instead.

use std::process;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use indicatif::ProgressBar;

use crate::cli::print;
use crate::error::Error;
use crate::wording::counted;
use crate::{Analysis, Growth, Progress};

pub(super) const LIMIT_HIT: i32 = 3;

/// What the run is doing, for the message that stops it.
pub struct Activity {
    /// Such as "Loading".
    pub stage: Option<&'static str>,
    pub solve: Option<(Analysis, Arc<Progress>)>,
    pub line: Option<ProgressBar>,
}

impl Activity {
    pub const UNKNOWN: Activity = Activity { stage: None, solve: None, line: None };
}

static ACTIVITY: Mutex<Activity> = Mutex::new(Activity::UNKNOWN);
static IS_STOPPING: AtomicBool = AtomicBool::new(false);
static IS_JVM_CODE: AtomicBool = AtomicBool::new(false);
static SUGGESTS_ANALYSIS: AtomicBool = AtomicBool::new(true);

pub fn report(activity: Activity) {
    *ACTIVITY.lock().unwrap_or_else(PoisonError::into_inner) = activity;
}

pub fn suggest_for_jvm_code(is_jvm_code: bool) {
    IS_JVM_CODE.store(is_jvm_code, Ordering::Relaxed);
}

/// For the commands that have no `-a`.
pub fn suggest_no_analysis() {
    SUGGESTS_ANALYSIS.store(false, Ordering::Relaxed);
}

pub(super) struct Limit<'a> {
    pub amount: &'a str,
    pub remedy: &'a str,
}

/// Whether no thread has begun before.
pub(super) fn begin_stopping() -> bool {
    !IS_STOPPING.swap(true, Ordering::Relaxed)
}

pub(super) fn stop(Limit { amount, remedy }: Limit) -> ! {
    begin_stopping();
    // The lock is never released, so the run cannot go on to its next stage, such as writing.
    let activity = ACTIVITY.lock().unwrap_or_else(PoisonError::into_inner);
    let error = match &activity.solve {
        None => {
            let stage =
                activity.stage.map_or(String::new(), |stage| format!(", and stopped while {}", stage.to_lowercase()));
            Error::new(format!("the run needs more than {amount}{stage}")).help(remedy)
        }
        Some((asked, progress)) => {
            let growth = progress.growth();
            let running = growth.as_ref().map_or(asked, |growth| &growth.analysis);
            let pass = if running.to_string() == asked.to_string() {
                String::new()
            } else {
                format!(" for its `{running}` pass")
            };
            let reached = counted(progress.reachable(), "method");
            let by_context = if running.has_contexts() { " counted by context" } else { "" };
            let largest = growth.as_ref().map_or(String::new(), largest_parts);
            let advice = match running.cheaper(IS_JVM_CODE.load(Ordering::Relaxed)) {
                _ if !SUGGESTS_ANALYSIS.load(Ordering::Relaxed) => "name fewer entries".to_owned(),
                Some(cheaper) => format!("try `-a {cheaper}`"),
                None => format!("no `-a` is cheaper than `{running}` here, so name fewer entries"),
            };
            Error::new(format!(
                "`{asked}` needs more than {amount}{pass}, having reached {reached}{by_context}{largest}"
            ))
            .help(format!("{advice}, or {remedy}"))
        }
    };
    activity.line.iter().for_each(ProgressBar::finish_and_clear);
    print::message("error", &error);
    process::exit(LIMIT_HIT)
}

fn largest_parts(growth: &Growth) -> String {
    let lists = [
        ("methods", &growth.methods, "context", " from its variables"),
        ("global variables", &growth.globals, "context", ""),
        ("objects", &growth.objects, "heap context", " from its fields"),
    ];
    let mut text = String::new();
    for (kind, parts, context, source) in lists.into_iter().filter(|list| !list.1.is_empty()) {
        text += &format!("\n  the {kind} that grew most:");
        for part in parts {
            let contexts = (part.contexts > 1).then(|| counted(part.contexts, context));
            let pointers = (part.pointers > 0).then(|| counted(part.pointers, "pointer") + source);
            let sizes = Vec::from_iter(contexts.into_iter().chain(pointers)).join(", ");
            text += &format!("\n    {}: {sizes}", print::visible(&part.name, &[]));
        }
    }
    text
}
