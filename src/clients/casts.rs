//! `check casts`: the casts that an object of another type may reach.

#[path = "../../rules/casts.rs"]
mod rules;

use indicatif::HumanCount;

use super::by_address::ByAddress;
use super::id_set::IdSet;
use super::object_types::ObjectTypes;
use super::unknown::{Unknown, World};
use super::why::{Explainer, Leg};
use super::{Finding, Findings, Level, Places, Rule, Stated, Step};
use crate::facts::{Facts, Heap, IdVec, Type, Var};
use crate::output::{Extent, Scope};
use crate::query::names::short_name;
use crate::solution::{SetId, Solution};
use crate::wording::counted;
use rules::CastRules;

const MAY_FAIL: &str = "cast-may-fail";
const OF_UNKNOWN: &str = "cast-of-unknown";

/// The reachable casts of `scope` that may fail. With the solution's contexts kept, paths lead from the objects.
pub fn casts(facts: &Facts, solution: &Solution, scope: Scope, world: World) -> Findings {
    let (names, places, extent) = (&facts.names, Places::new(facts), Extent::new(facts, solution, scope));
    let (types, unknown) = (ObjectTypes::new(facts), Unknown::for_checks(facts, solution, world));
    // An object that the user's own code allocates is the easiest to act on.
    let is_own = |row: &&(Var, Heap, Option<_>)| row.2.is_none_or(|method| extent.has_method(method));
    let own = IdSet::of(facts.alloc.iter().filter(is_own).map(|row| row.1));
    let shared = IdSet::of(facts.shared_heap.iter().map(|row| row.0));
    let mut preferred: Vec<_> = names.heaps.ids().collect();
    preferred.sort_by_key(|&heap| (!own.has(heap), shared.has(heap), &names[heap]));
    let mut ranks = IdVec::filled(0, preferred.len());
    preferred.iter().enumerate().for_each(|(rank, &heap)| ranks[heap] = rank);
    let offender = |objects: SetId, ty: Type| {
        let best = solution.set(objects).iter().fold(usize::MAX, |best, &heap| {
            if ranks[heap] < best && !types.is_instance(heap, ty) { ranks[heap] } else { best }
        });
        preferred.get(best).copied()
    };

    let reachable = IdSet::of(solution.reachable().iter().copied());
    let is_listed =
        |var: Var| solution.owners().of_var(var).method().is_none_or(|it| reachable.has(it) && extent.has_method(it));
    let mut rules = CastRules::default();
    rules.offender.push((ByAddress(&offender),));
    rules.cast.extend(
        facts.cast.iter().filter(|row| is_listed(row.0)).map(|&(to, from, ty)| (to, from, solution.set_of(from), ty)),
    );
    rules.unknown = rules.cast.iter().filter(|row| unknown.may_be_in_var(row.1)).map(|row| (row.1,)).collect();
    rules.run();

    let questions = rules.may_fail.iter().filter_map(|&(_, from, _, heap)| Some((from, heap?)));
    let explainer = (!rules.rejects.is_empty()).then(|| Explainer::new(facts, solution).ok()).flatten();
    let mut paths = explainer.map(|explainer| explainer.paths(questions)).unwrap_or_default().into_iter();
    let finding = |&(to, from, ty, heap): &(Var, Var, Type, Option<Heap>)| {
        let place = places.of_statement(Stated::Assign(to, from)).or_else(|| places.of_var(to));
        let path = heap.map(|heap| {
            let mut path: Vec<_> = paths.next().iter().flatten().map(Leg::step).collect();
            if path.is_empty() {
                let statement = format!("{} is allocated", short_name(&names[heap]));
                path.push(Step { statement, place: places.of_heap(heap) });
            }
            path.push(Step { statement: format!("it is cast to {}", &names[ty]), place: place.clone() });
            path
        });
        let method = solution.owners().of_var(to).method().map(|method| &names[method]);
        let within = method.map_or(String::new(), |method| format!(" in {}", short_name(method)));
        let on = heap.map_or_else(|| "a value from unknown code".to_owned(), |heap| short_name(&names[heap]));
        Finding {
            place,
            // The numbers of temporaries change with every edit of their method.
            subject: format!("{}/({})", method.unwrap_or(&names[to]), &names[ty]),
            rule: if heap.is_some() { MAY_FAIL } else { OF_UNKNOWN }.into(),
            message: format!("the cast to {}{within} may fail on {on}", &names[ty]),
            cells: [
                method.unwrap_or(""),
                &names[to],
                &names[from],
                &names[ty],
                heap.map_or("<unknown>", |heap| &names[heap]),
            ]
            .map(String::from)
            .into(),
            path: path.unwrap_or_default(),
        }
    };
    let of_unknown = rules.may_fail.iter().filter(|row| row.3.is_none()).count() as u64;
    let others =
        (of_unknown > 0).then(|| format!(", and {} more on a value from unknown code", HumanCount(of_unknown)));
    let (failing, all) =
        (HumanCount(rules.may_fail.len() as u64 - of_unknown), counted(rules.cast.len() as u64, "cast"));
    Findings {
        rules: vec![
            Rule::new(MAY_FAIL, Level::Warning, "An object of another type may reach the cast."),
            Rule::new(
                OF_UNKNOWN,
                Level::Note,
                "Every known object passes the cast, but unknown code may supply others.",
            ),
        ],
        columns: vec!["method", "to", "from", "type", "heap"],
        list: rules.may_fail.iter().map(finding).collect(),
        summary: format!("{failing} of {all} may fail{}", others.unwrap_or_default()),
    }
}
