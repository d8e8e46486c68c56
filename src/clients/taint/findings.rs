//! Flows as findings, each with its path.

use rustc_hash::FxHashSet;

use super::ends::{Sink, Source};
use super::labels::Labelling;
use super::model::SpotId;
use super::rulebook::TaintRules;
use super::survey::Standing;
use crate::Solution;
use crate::clients::why::{Explainer, Hop, Leg};
use crate::clients::{Finding, Findings, Level, Place, Places, Rule, Step};
use crate::error::Result;
use crate::facts::{Heap, Var};
use crate::output::Scope;
use crate::rules::taint::{SinkId, SourceId};
use crate::wording::counted;

fn rule_id(kind: &str) -> String {
    format!("taint-{kind}")
}

fn target(rules: &TaintRules, kind: &str) -> String {
    rules.kinds.get(kind).filter(|it| !it.is_empty()).cloned().unwrap_or_else(|| format!("a sink of kind `{kind}`"))
}

pub(super) fn none(rules: &TaintRules) -> Findings {
    let rule =
        |kind: &String| Rule::new(&rule_id(kind), Level::Error, &format!("Input reaches {}", target(rules, kind)));
    Findings {
        rules: rules.kinds.keys().map(rule).collect(),
        columns: vec!["kind", "source", "sink", "source_file", "source_line", "path"],
        list: Vec::new(),
        summary: "0 flows".to_owned(),
    }
}

pub(super) fn describe(
    labelling: &Labelling<'_>,
    sliced: &Solution,
    mut flows: Vec<(SourceId, SinkId, Var, Heap)>,
    rules: &TaintRules,
    scope: Scope,
) -> Result<Findings> {
    let (model, mut findings) = (&labelling.model, none(rules));
    let is_in_scope = |spot: SpotId| model.survey.standing_of(model.spots[spot].method) != Standing::Library;
    flows.retain(|&(source, sink, ..)| {
        scope == Scope::All || is_in_scope(labelling.sources[source].spot) || is_in_scope(labelling.sinks[sink].spot)
    });
    flows.sort_unstable();
    let mut seen = FxHashSet::default();
    flows.retain(|&(source, sink, ..)| seen.insert((source, labelling.sinks[sink].spot, labelling.sinks[sink].kind)));
    if !flows.is_empty() {
        let paths = Explainer::new(&model.facts, sliced)?.paths(flows.iter().map(|&(.., var, label)| (var, label)));
        let teller = Teller { labelling, rules, places: Places::new(&model.facts) };
        let tell = |(&(source, sink, ..), path): (&(SourceId, SinkId, _, _), Vec<Leg>)| {
            teller.finding(&labelling.sources[source], &labelling.sinks[sink], &path)
        };
        findings.list = flows.iter().zip(paths).map(tell).collect();
    }
    let sources = labelling.sources.iter().filter(|(_, source)| source.origin == source.spot).count();
    let [flows, sources, sinks] = [flows.len(), sources, labelling.sinks.len()].map(|it| it as u64);
    findings.summary =
        format!("{}, among {} and {}", counted(flows, "flow"), counted(sources, "source"), counted(sinks, "sink"));
    Ok(findings)
}

struct Teller<'a, 'program> {
    labelling: &'a Labelling<'program>,
    rules: &'a TaintRules,
    places: Places<'a>,
}

impl Teller<'_, '_> {
    fn place(&self, spot: SpotId) -> Option<Place> {
        let spot = &self.labelling.model.spots[spot];
        spot.site.map_or_else(|| self.places.of_method(spot.method), |site| self.places.of_site(site))
    }

    fn finding(&self, source: &Source, sink: &Sink<'_>, legs: &[Leg]) -> Finding {
        let model = &self.labelling.model;
        let (names, start, end) = (&model.facts.names, &model.spots[source.spot], &model.spots[sink.spot]);
        let (source_name, input) = match (source.parameter, start.site) {
            (Some((index, var)), _) => {
                let local = local_name(&names[var]);
                let parameter = local.map_or_else(|| index.to_string(), |local| format!("`{local}`"));
                (&names[var], format!("parameter {parameter} of `{}`", start.name))
            }
            (None, site) => {
                let origin =
                    (source.origin != source.spot).then(|| format!("`{}` in ", model.spots[source.origin].name));
                (
                    site.map_or(&names[start.method], |site| &names[site]),
                    format!("{}`{}`", origin.unwrap_or_default(), start.name),
                )
            }
        };
        let (sink_name, arrival) =
            (end.site.map_or(&names[end.method], |site| &names[site]), format!("`{}`", end.name));
        let target = target(self.rules, sink.kind);
        let source_place = self.place(source.spot);
        let mut path = vec![Step { statement: format!("input comes from {input}"), place: source_place.clone() }];
        path.extend(self.steps(legs, [source.spot, source.origin, sink.spot]));
        // A sink inside a method is shown at the last step. One that reflection calls has no line of its own.
        let returned = chain_end(&path).filter(|_| end.site.is_none() && path.len() > 1 && path[1].place.is_some());
        let place = returned.or_else(|| self.place(sink.spot)).or_else(|| chain_end(&path));
        path.push(Step { statement: format!("it reaches {target} in {arrival}"), place: place.clone() });
        path.dedup();
        let (file, line) = source_place.map_or_else(Default::default, |place| (place.file, place.line.to_string()));
        let mut lines: Vec<_> = path.iter().filter_map(|step| Some(step.place.as_ref()?.to_string())).collect();
        lines.dedup();
        Finding {
            place,
            subject: format!("{source_name} -> {sink_name}"),
            rule: rule_id(sink.kind),
            message: format!("input from {input} reaches {target} in {arrival}"),
            cells: vec![
                sink.kind.to_owned(),
                source_name.to_owned(),
                sink_name.to_owned(),
                file,
                line,
                lines.join(" > "),
            ],
            path,
        }
    }

    /// The statements of a model become one step for its call. `ends` are the source, its origin and the sink.
    fn steps(&self, legs: &[Leg], ends: [SpotId; 3]) -> Vec<Step> {
        let model = &self.labelling.model;
        let (mut steps, mut before) = (Vec::<Step>::new(), None);
        for leg in legs {
            let Leg::Hop(hop) = leg else {
                steps.push(leg.step());
                continue;
            };
            let held = [hop.holder, std::mem::replace(&mut before, hop.holder)];
            let is_hidden = |var: &Var| model.survey.facts.names.vars.get(*var).is_none();
            let mut hidden = held.into_iter().flatten().filter(is_hidden).peekable();
            let is_in_source = hidden.peek().is_none();
            match hidden.find_map(|var| *model.spot_of.get(var)?) {
                Some(spot) if spot == ends[1] && spot != ends[0] => {
                    steps.push(Step {
                        statement: format!("`{}` gives it", model.spots[spot].name),
                        place: self.place(spot),
                    });
                }
                Some(spot) if ends.contains(&spot) => {}
                Some(spot) => {
                    let statement = format!("it passes through `{}`", model.spots[spot].name);
                    steps.push(Step { statement, place: self.place(spot) });
                }
                None if hop.place.is_none() && !is_in_source => {}
                None => {
                    let is_copy = ["Move(", "Cast(", "Filter(", "FieldAddress("]
                        .iter()
                        .any(|row| hop.facts.iter().any(|it| it.starts_with(row)));
                    if !(is_copy && steps.last().is_none_or(|last| last.place == hop.place)) {
                        steps.push(self.step(hop));
                    }
                }
            }
        }
        steps
    }

    /// A statement is quoted only if the source has it so.
    fn step(&self, hop: &Hop) -> Step {
        let is_made_up = |text: &str| ["<taint ", "<label", "<supplied ", "<calls "].iter().any(|it| text.contains(it));
        let effect = match hop.holder.and_then(|var| local_name(&self.labelling.model.facts.names[var])) {
            _ if !is_made_up(&hop.effect) && !is_made_up(&hop.statement) => return hop.step(),
            _ if !is_made_up(&hop.effect) => hop.effect.clone(),
            Some(local) => format!("passes it on to `{local}`"),
            None => "passes it on".to_owned(),
        };
        Step { statement: format!("this statement {effect}"), place: hop.place.clone() }
    }
}

/// A variable's name in the source, unless it is a temporary.
fn local_name(var: &str) -> Option<&str> {
    var.rsplit('/').next()?.split('#').next().filter(|local| !local.starts_with(['$', '%', '<']))
}

fn chain_end(path: &[Step]) -> Option<Place> {
    path.iter().rev().find_map(|step| step.place.clone())
}
