//! The line on a terminal that shows what a run is doing. A fixpoint has no known total, so it shows counts.

use std::io::{IsTerminal, stderr};
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use super::limits::{self, Activity};
use super::print;
use crate::wording::counted;
use crate::{Analysis, Progress, Solver, Warning};

/// Dropping it clears the line.
pub(super) struct Status(Option<ProgressBar>);

fn style(details: &str) -> ProgressStyle {
    ProgressStyle::with_template(&format!("{{spinner}} {{elapsed:>3}} {{msg}}{details}")).expect("a valid template")
}

impl Drop for Status {
    fn drop(&mut self) {
        limits::report(Activity::UNKNOWN);
    }
}

impl Status {
    pub fn new() -> Status {
        Status(stderr().is_terminal().then(|| {
            let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        }))
    }

    pub fn stage(&self, name: &'static str) {
        limits::report(Activity { stage: Some(name), solve: None, line: self.0.clone() });
        if let Some(bar) = &self.0 {
            bar.set_style(style(""));
            bar.set_message(name);
        }
    }

    /// Makes `solver` report to this line.
    pub fn solving(&self, solver: Solver, analysis: &Analysis) -> Solver {
        let progress = Arc::new(Progress::default());
        let solver = solver.progress(progress.clone());
        limits::report(Activity {
            stage: None,
            solve: Some((analysis.clone(), progress.clone())),
            line: self.0.clone(),
        });
        let Some(bar) = &self.0 else { return solver };
        bar.set_style(style(": {counts}").with_key(
            "counts",
            move |_: &ProgressState, out: &mut dyn std::fmt::Write| {
                let _ = write!(out, "round {}, {} reached", progress.rounds(), counted(progress.reachable(), "method"));
            },
        ));
        bar.set_message(format!("Solving {analysis}"));
        solver
    }

    pub fn warn(&self, warnings: &[Warning]) {
        let print = || warnings.iter().for_each(|warning| print::message("warning", warning));
        self.0.as_ref().map_or_else(print, |bar| bar.suspend(print));
    }
}
