//! Taint: whether input can reach a place where it does harm, and by which path.
//!
//! A solution of the whole program says what runs. The `survey` picks the code that labels travel through, `slice`
//! makes a program of it, and `labels` adds the statements that the `rulebook` asks for. The ordinary rules then solve
//! that program, with labels among its objects. It lacks the JDK, so it can afford a context for each string of calls.

mod access;
mod boundary;
mod characters;
mod ends;
mod exceptions;
mod findings;
mod functions;
mod labels;
mod listeners;
mod matching;
mod model;
mod operand;
mod overrides;
mod pattern;
mod reader;
mod rulebook;
mod sieves;
mod slice;
mod survey;
mod transfers;
mod wrappers;

pub use rulebook::TaintRules;

use self::labels::Labelling;
use self::matching::{Match, Matcher};
use self::model::Model;
use self::rulebook::Effect;
use self::slice::Supplier;
use self::survey::Survey;
use super::Findings;
use crate::error::{Result, Warning};
use crate::facts::{Facts, IdVec, Method};
use crate::output::Scope;
use crate::rules::taint::FlowRules;
use crate::rules::taint_contexts::{CallStrings, Weight};
use crate::{Analysis, Solution, Solver};

/// The contexts of a small program may have this many variables, and those of a large one as many as it has itself.
const LEAST_BUDGET: usize = 100_000;

/// How to look for flows.
#[derive(Clone, Copy, Debug)]
pub struct TaintOptions {
    /// Whether the callers of a method are kept apart.
    pub with_contexts: bool,
    /// With [`Scope::App`], flows that begin and end in libraries are left out.
    pub scope: Scope,
}

/// The rules for each call and each method of a survey.
struct Matches {
    of_calls: Vec<Vec<Match>>,
    of_methods: Vec<(Method, Vec<Match>)>,
}

impl Matches {
    fn new<'a>(survey: &Survey<'a>, matcher: &mut Matcher<'a>) -> Matches {
        let of_calls = survey.calls.iter().map(|call| matcher.of_call(call)).collect();
        Matches { of_calls, of_methods: survey.methods().map(|method| (method, matcher.of_method(method))).collect() }
    }

    /// `source` or `sink`, if there is none.
    fn absent_end(&self, matcher: &Matcher<'_>) -> Option<&'static str> {
        let all = self.of_calls.iter().chain(self.of_methods.iter().map(|it| &it.1)).flatten();
        let mut effects = all.map(|&found| &matcher.rule(found).effect);
        if !effects.clone().any(|effect| matches!(effect, Effect::Source { mark: None, .. })) {
            return Some("source");
        }
        (!effects.any(|effect| matches!(effect, Effect::Sink { .. }))).then_some("sink")
    }
}

/// Whether the code that may run has both a source and a sink. If not, no finer solution has a flow either.
pub(crate) fn may_have_flows(facts: &Facts, solution: &Solution, rules: &TaintRules) -> bool {
    let survey = Survey::new(facts, solution, rules);
    let mut matcher = Matcher::new(&survey, rules);
    Matches::new(&survey, &mut matcher).absent_end(&matcher).is_none()
}

/// The flows from a source to a sink, and what is to be said about the rules.
pub fn taint(
    facts: &Facts,
    solution: &Solution,
    rules: &TaintRules,
    options: TaintOptions,
) -> Result<(Findings, Vec<Warning>)> {
    let survey = Survey::new(facts, solution, rules);
    let mut matcher = Matcher::new(&survey, rules);
    let matches = Matches::new(&survey, &mut matcher);
    let mut warnings = matcher.review()?;
    if let Some(absent) = matches.absent_end(&matcher) {
        let warning = Warning::new(format!("the code that may run has no {absent}, so nothing can be found"));
        warnings.push(warning.help(format!("name your own with a `[[{absent}]]` in a file for `--rules`")));
        return Ok((findings::none(rules), warnings));
    }

    let mut slice = slice::copy(&survey);
    let supplier = Supplier::new(&survey, &mut slice);
    let mut labelling = Labelling::new(Model::new(&survey, matcher, slice), supplier);
    labelling.supply_from_outside();
    labelling.follow_statements();
    labelling.model.pass_characters();
    labelling.model.keep_characters();
    labelling.model.steer_thrown_labels();
    labelling.model.hand_thrown_labels_over();
    survey.calls.iter().zip(&matches.of_calls).for_each(|(call, found)| labelling.apply_to_call(call, found));
    matches.of_methods.iter().for_each(|(method, found)| labelling.apply_to_method(*method, found));
    labelling.finish();

    let solve = |analysis, facts: &Facts| Solver::new(analysis).keep_contexts(true).solve(facts);
    let mut sliced = solve(Analysis::default(), &labelling.model.facts)?;
    let has_grown = labelling.supply_lost_receivers(&sliced);
    if options.with_contexts && (has_grown || !flows(&labelling, &sliced).flow.is_empty()) {
        let strings = call_strings(&mut labelling, &sliced);
        labelling.lift_sources(&sliced, &strings);
        drop(sliced);
        sliced = solve(Analysis::custom("call strings", strings), &labelling.model.facts)?;
    } else if has_grown {
        sliced = solve(Analysis::default(), &labelling.model.facts)?;
    }
    let found = flows(&labelling, &sliced).flow;
    Ok((findings::describe(&labelling, &sliced, found, rules, options.scope)?, warnings))
}

fn flows(labelling: &Labelling<'_>, sliced: &Solution) -> FlowRules {
    let mut rules = FlowRules::default();
    rules.label = labelling.labels.clone();
    for (id, sink) in labelling.sinks.iter() {
        rules.sink.push((id, sink.var, labelling.group_of(sink.kind)));
        rules.needs_mark.extend(sink.marked.map(|(receiver, mark)| (id, receiver, mark)));
        for var in [sink.var].into_iter().chain(sink.marked.map(|marked| marked.0)) {
            rules.points_to.extend(sliced.points_to(var).iter().map(|&heap| (var, heap)));
        }
    }
    rules.run();
    rules
}

fn call_strings(labelling: &mut Labelling<'_>, sliced: &Solution) -> CallStrings {
    let names = &mut labelling.model.facts.names;
    // Labels are made one after the other.
    let (first, last) = (labelling.labels.first().map(|it| it.0), labelling.labels.last().map(|it| it.0));
    let mut weights = IdVec::filled(Weight::default(), names.methods.len());
    let mut size = 0;
    for (var, method) in names.vars.ids().filter_map(|var| Some((var, sliced.owners().of_var(var).method()?))) {
        let held = sliced.points_to(var);
        let next = held.get(held.partition_point(|&heap| Some(heap) < first));
        weights[method].has_labels |= next.is_some_and(|&heap| Some(heap) <= last);
        weights[method].variables += 1;
        size += 1;
    }
    CallStrings::unfold(sliced.call_graph(), &weights, size.max(LEAST_BUDGET), &mut names.sites)
}
