//! The providers must behave like ordinary relations wherever a rule puts them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{lists, rows, sets, table};
use crate::engine::functions::{initial, record};
use crate::engine::{Context, Domain, Object, Objects};
use crate::facts::{Facts, Heap, Id, Owners, Var};
use crate::program::{Program, Reading};
use crate::rules::context_insensitive::ContextInsensitive;

/// Runs `test` with ten variables and ten objects to hand.
fn in_domain(test: impl FnOnce(Context)) {
    let mut facts = Facts::default();
    for index in 0..10 {
        facts.names.vars.intern(&format!("v{index}"));
        facts.names.heaps.intern(&format!("h{index}"));
    }
    let (program, _) = Program::new(&facts, &Owners::new(&facts, &[]), Reading::default());
    let root = program.root;
    Domain::new(program, Arc::new(ContextInsensitive)).enter(|| test(initial(root)));
}

fn seeds(ctx: Context, pairs: &[(usize, usize)]) -> Vec<(Context, Var, Heap)> {
    pairs.iter().map(|&(var, heap)| (ctx, Var::new(var), Heap::new(heap))).collect()
}

fn var_pairs(pairs: &[(usize, usize)]) -> Vec<(Var, Var)> {
    pairs.iter().map(|&(from, to)| (Var::new(from), Var::new(to))).collect()
}

fn numbers(rows: &[(Var, Object)]) -> BTreeSet<(usize, usize)> {
    let heap = |object| Domain::with(|domain| domain.space.named(object).heap.index());
    rows.iter().map(|&(var, object)| (var.index(), heap(object))).collect()
}

ascent::ascent! {
    struct Strata;
    #[ds(table)] relation seed(Context, Var, Heap);
    #[ds(table)] relation copy(Var, Var);
    #[ds(table)] relation wanted(Var);
    #[ds(lists)] relation edge(Context, Var, Context, Var);
    #[ds(sets)] relation points_to(Context, Var, Objects);
    #[ds(rows)] relation holds(Var, Object);
    relation scanned(Var, Object);
    relation looked_up(Var, Object);
    relation reached(Var);
    relation empty(Var);

    // Each of these rules is a stratum of its own, and only the third is recursive.
    points_to(ctx, var, record(ctx, heap)) <-- seed(ctx, var, heap);
    edge(ctx, from, ctx, to) <-- seed(ctx, _, _), copy(from, to);
    points_to(to_ctx, to, objects) <-- points_to(ctx, from, objects), edge(ctx, from, to_ctx, to);
    holds(var, object) <-- points_to(_, var, objects), for object in objects;
    scanned(var, object) <-- holds(var, object);
    looked_up(var, object) <-- wanted(var), points_to(_, var, objects), for object in objects;
    reached(to) <-- edge(_, _, _, to);
    empty(var) <-- copy(var, _), !holds(var, _);
}

fn strata(ctx: Context) -> Strata {
    let mut rules = Strata {
        seed: seeds(ctx, &[(0, 0), (1, 1)]),
        copy: var_pairs(&[(0, 1), (1, 2), (2, 1), (5, 6)]),
        wanted: vec![(Var::new(2),)],
        ..Strata::default()
    };
    rules.run();
    rules
}

#[test]
fn sets_and_edges_from_an_earlier_stratum_reach_the_recursive_one() {
    in_domain(|ctx| assert_eq!(numbers(&strata(ctx).scanned), [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1)].into()));
}

#[test]
fn a_later_stratum_can_scan_look_up_and_negate_totals() {
    in_domain(|ctx| {
        let rules = strata(ctx);
        assert_eq!(numbers(&rules.looked_up), [(2, 0), (2, 1)].into());
        assert_eq!(rules.reached.iter().map(|(var,)| var.index()).collect::<BTreeSet<_>>(), [1, 2, 6].into());
        assert_eq!(rules.empty, [(Var::new(5),)]);
    });
}

ascent::ascent! {
    struct DerivedMoves;
    #[ds(table)] relation seed(Context, Var, Heap);
    /// `unlocks(key, from, to)`: `to = from` comes into being once `key` points somewhere.
    #[ds(table)] relation unlocks(Var, Var, Var);
    relation ordinary_move(Var, Var);
    #[ds(rows)] relation compact_move(Var, Var);
    #[ds(sets)] relation points_to(Context, Var, Objects);
    relation scanned(Var, Object);

    points_to(ctx, var, record(ctx, heap)) <-- seed(ctx, var, heap);
    ordinary_move(from, to) <-- points_to(_, key, _), unlocks(key, from, to), if to.index() % 2 == 0;
    compact_move(from, to) <-- points_to(_, key, _), unlocks(key, from, to), if to.index() % 2 == 1;
    points_to(ctx, to, objects) <-- points_to(ctx, from, objects), ordinary_move(from, to);
    points_to(ctx, to, objects) <-- compact_move(from, to), points_to(ctx, from, objects);
    scanned(var, object) <-- points_to(_, var, objects), for object in objects;
}

#[test]
fn a_derived_second_atom_joins_with_sets_that_grew_long_before() {
    in_domain(|ctx| {
        let unlocks = [(0, 0, 2), (2, 1, 3), (3, 2, 4), (4, 3, 2), (4, 4, 5), (9, 0, 6)];
        let mut rules = DerivedMoves {
            seed: seeds(ctx, &[(0, 0), (1, 1)]),
            unlocks: unlocks.map(|(key, from, to)| (Var::new(key), Var::new(from), Var::new(to))).into(),
            ..DerivedMoves::default()
        };
        rules.run();
        let expected = [(0, 0), (1, 1), (2, 0), (2, 1), (3, 1), (4, 0), (4, 1), (5, 0), (5, 1)];
        assert_eq!(numbers(&rules.scanned), expected.into());
    });
}
