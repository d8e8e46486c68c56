//! `pointsto check taint`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::Args;

use super::CheckArgs;
use crate::Analysis;
use crate::cli::load;
use crate::cli::progress::Status;
use crate::clients::{self, Findings, TaintOptions, TaintRules};
use crate::error::Result;

const DEFAULT_ANALYSIS: &str = "selective-2-object";

#[derive(Args)]
pub(in crate::cli) struct TaintArgs {
    /// A TOML file with sources, sinks, sanitisers and transfers of your own (repeatable)
    #[arg(long, visible_alias = "config", value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// Leave out the built-in sources, sinks and sanitisers; the built-in transfers stay
    #[arg(long, requires = "rules")]
    no_builtin: bool,
    #[command(flatten)]
    pub check: CheckArgs,
}

impl TaintArgs {
    pub(super) fn findings(&self, status: &Status) -> Result<Findings> {
        self.check.require_points_to()?;
        let rules = TaintRules::load(&self.rules, !self.no_builtin)?;
        let analysis: Analysis = self.check.analysis.clone().map_or_else(|| DEFAULT_ANALYSIS.parse(), Ok)?;
        let options = TaintOptions { with_contexts: analysis.has_contexts(), scope: self.check.scope };
        let program = load(&self.check.input, status)?;
        let solver = self.check.solver(analysis, status);
        let solution = program.solve_unless(&solver, |facts, coarse| !clients::may_have_flows(facts, coarse, &rules));
        let solution = ManuallyDrop::new(solution?);
        status.warn(solution.warnings());
        status.stage("Following input");
        let (findings, warnings) = clients::taint(program.facts(), &solution, &rules, options)?;
        status.warn(&warnings);
        Ok(findings)
    }
}
