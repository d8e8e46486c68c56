//! `check calls`: each virtual call with its targets, and whether it can be made direct.

#[path = "../../rules/calls.rs"]
mod rules;

use indicatif::HumanCount;
use rustc_hash::{FxHashMap, FxHashSet};

use super::id_set::IdSet;
use super::unknown::{Unknown, World};
use super::{Finding, Findings, Level, Places, Rule};
use crate::facts::{EXTERNAL_METHOD, Facts, Method, Site};
use crate::groups::grouped;
use crate::output::{Extent, Scope};
use crate::program::{Dispatch, Hierarchy, Subtyping};
use crate::query::names::short_name;
use crate::solution::Solution;
use crate::wording::counted;
use rules::CallRules;

/// How many targets a message names. The `targets` column has them all.
const NAMED_TARGETS: usize = 10;

/// The start of the names of the methods that model classes which the JVM generates, such as proxies.
const MODEL_PREFIX: &str = "<pointsto.";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Verdict {
    Devirtualisable,
    Guarded,
    Polymorphic,
    Unresolved,
}

/// The word for each verdict, in their order, and what it means.
const VERDICTS: [(&str, &str); 4] = [
    ("devirtualisable", "The call always runs the same method."),
    ("guarded", "The call has one known target, but code outside the analysis may add others."),
    ("polymorphic", "The call may run several methods."),
    ("unresolved", "No target of the call is known."),
];

/// The reachable virtual calls of `scope`. Class hierarchy analysis counts the classes that have Lookup rows.
pub fn calls(facts: &Facts, solution: &Solution, scope: Scope, world: World) -> Findings {
    let (names, places) = (&facts.names, Places::new(facts));
    let (rules, callers) = judge(facts, solution, scope, world);
    let (targets, by_hierarchy) = (grouped(rules.calls.iter().copied()), grouped(rules.by_hierarchy.iter().copied()));
    let open = IdSet::of(rules.open.iter().map(|row| row.0));
    let finding = |&(site, verdict): &(Site, Verdict)| {
        let mut targets: Vec<&str> = targets.of(&site).iter().map(|&target| &names[target]).collect();
        targets.sort_unstable();
        let cha = by_hierarchy.of(&site).iter().copied().fold(targets.len(), usize::max);
        let word = VERDICTS[verdict as usize].0;
        let found = describe(&targets, verdict, open.has(site));
        Finding {
            place: places.of_site(site),
            subject: names[site].into(),
            rule: format!("call-{word}"),
            message: format!("{} has {found}; CHA gives {cha}", short_name(&names[site])),
            cells: vec![
                names[site].into(),
                names[callers[&site]].into(),
                word.into(),
                targets.len().to_string(),
                cha.to_string(),
                targets.join(" | "),
            ],
            path: Vec::new(),
        }
    };
    let tally = |(verdict, (word, _)): (usize, &(&str, &str))| {
        let count = rules.verdict.iter().filter(|row| row.1 as usize == verdict).count();
        (count > 0).then(|| format!(", {} {word}", HumanCount(count as u64)))
    };
    let tallies: String = VERDICTS.iter().enumerate().filter_map(tally).collect();
    Findings {
        rules: VERDICTS.map(|(word, meaning)| Rule::new(&format!("call-{word}"), Level::Note, meaning)).into(),
        columns: vec!["site", "method", "verdict", "target_count", "cha_count", "targets"],
        list: rules.verdict.iter().map(finding).collect(),
        summary: counted(rules.verdict.len() as u64, "virtual call") + &tallies.replacen(',', ":", 1),
    }
}

fn describe(targets: &[&str], verdict: Verdict, is_open: bool) -> String {
    let mut named: Vec<_> = targets.iter().take(NAMED_TARGETS).map(|target| short_name(target)).collect();
    named.extend((targets.len() > NAMED_TARGETS).then(|| "…".to_owned()));
    let found = format!("{} ({})", counted(targets.len() as u64, "target"), named.join(", "));
    match verdict {
        Verdict::Unresolved => "no known target".to_owned(),
        Verdict::Devirtualisable => format!("{found} and can be devirtualised"),
        _ if is_open => format!("{found}, and unknown code may add others"),
        _ => found,
    }
}

/// Runs the rules. Also gives the method of each call.
fn judge(facts: &Facts, solution: &Solution, scope: Scope, world: World) -> (CallRules, FxHashMap<Site, Method>) {
    let (extent, unknown) = (Extent::new(facts, solution, scope), Unknown::for_checks(facts, solution, world));
    let (hierarchy, mut dispatch) = (Hierarchy::new(facts), Dispatch::new(facts));
    let unknown_code = facts.names.methods.find(EXTERNAL_METHOD);
    let reachable = IdSet::of(solution.reachable().iter().copied().filter(|&method| Some(method) != unknown_code));
    let mut vcalls: Vec<_> =
        facts.vcall.iter().filter(|row| reachable.has(row.3) && extent.has_method(row.3)).collect();
    vcalls.sort_unstable_by(|a, b| a.2.cmp(&b.2).then_with(|| facts.names[b.3].cmp(&facts.names[a.3])));
    let listed = IdSet::of(vcalls.iter().map(|row| row.2));
    let declared: FxHashMap<_, _> = facts.receiver_type.iter().copied().filter(|row| listed.has(row.0)).collect();

    let mut rules = CallRules::default();
    let mut holds_open = FxHashMap::default();
    for &&(base, signature, site, _) in &vcalls {
        rules.call.push((site, dispatch.selector(signature, declared.get(&site).copied())));
        let is_open = || facts.open_heap.iter().any(|row| solution.points_to(base).binary_search(&row.0).is_ok());
        let holds_open = world == World::Open && *holds_open.entry(solution.set_of(base)).or_insert_with(is_open);
        rules.unknown_receiver.extend((holds_open || unknown.may_be_in_var(base)).then_some((site,)));
    }
    rules.calls.extend(solution.call_graph().iter().filter(|edge| listed.has(edge.1)).map(|edge| (edge.1, edge.2)));
    rules.calls.sort_unstable();
    rules.calls.dedup();
    rules.unresolved.extend(solution.unresolved().iter().filter_map(|place| Some((place.site?,))));

    let typed = IdSet::of(facts.heap_type.iter().map(|row| row.0));
    let has_untyped = !facts.names.heaps.ids().all(|heap| typed.has(heap));
    for selector in rules.call.iter().map(|row| row.1).collect::<FxHashSet<_>>() {
        let candidates = dispatch.candidates(&hierarchy, selector).into_iter();
        let methods: FxHashSet<_> =
            candidates.filter(|it| has_untyped || it.0 != hierarchy.untyped).map(|it| it.1).collect();
        rules.candidate.extend(methods.into_iter().map(|method| (selector, method)));
    }

    let (is_final, missing) = (facts.final_method.iter().map(|row| row.0), facts.missing_type.iter().map(|row| row.0));
    let (is_final, missing) = (IdSet::of(is_final), IdSet::of(missing));
    let final_in: FxHashMap<_, _> = facts.method_owner.iter().copied().filter(|row| is_final.has(row.0)).collect();
    let is_final_call = |&&(site, callee): &&(Site, Method)| {
        let classes = final_in.get(&callee).zip(declared.get(&site));
        classes.is_some_and(|(&owner, &declared)| hierarchy.is_subtype(declared, owner) == Subtyping::Yes)
    };
    rules.final_call = rules.calls.iter().filter(is_final_call).map(|row| (row.0,)).collect();
    let stands_in = |row: &&(Method, _)| missing.has(row.1) || facts.names[row.0].starts_with(MODEL_PREFIX);
    rules
        .stand_in
        .extend(facts.method_owner.iter().filter(stands_in).map(|row| row.0).chain(unknown_code).map(|it| (it,)));
    rules.run();
    (rules, vcalls.iter().map(|row| (row.2, row.3)).collect())
}
