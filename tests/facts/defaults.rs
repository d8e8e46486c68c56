//! What absent rows mean.

use crate::support::{Solved, assert_mentions, program};

fn solve(lines: &str) -> Solved {
    Solved::new(program(lines), "andersen")
}

fn unresolved(solved: &Solved) -> Vec<(&str, &str)> {
    let rows = solved.solution.unresolved().iter();
    rows.map(|row| (&solved.facts.names[row.site.unwrap()], row.kind.as_str())).collect()
}

#[test]
fn without_entries_every_method_runs() {
    let lines = "Alloc a h1 main; Alloc b h2 other";
    assert_eq!(solve(lines).points_to("b"), ["h2"]);
    assert!(solve(&format!("{lines}; Entry main")).points_to("b").is_empty());
}

#[test]
fn an_allocation_without_a_method_takes_its_variable_s() {
    let solved = solve("Entry main; Alloc free h1 -; Alloc dead h2 -; FormalReturn unused dead");
    assert_eq!(solved.points_to("free"), ["h1"]);
    assert!(solved.points_to("dead").is_empty());
}

#[test]
fn a_type_inherits_each_definition_that_is_not_overridden_on_the_way() {
    let solved = solve(
        "Entry main; Alloc x h main; HeapType h C; VCall x run s main
         Subtype C B; Subtype B A; Subtype C I; Subtype A C
         Lookup A run A.run; Lookup B run B.run; Lookup I run I.run; Lookup Other run Other.run",
    );
    assert_eq!(solved.callees("s"), ["B.run", "I.run"]);
}

#[test]
fn without_lookup_rows_methods_are_found_by_name() {
    let lines = "Alloc x h main; VCall x run s main; Alloc a i A.run; Alloc b j p.B.run; Alloc c k A.rerun";
    assert_eq!(solve(lines).callees("s"), ["A.run", "p.B.run"]);
    assert_eq!(solve(&format!("{lines}; HeapType h p.B")).callees("s"), ["p.B.run"]);
    assert_eq!(solve(&format!("{lines}; HeapType h C; Subtype C A")).callees("s"), ["A.run"]);
    assert_eq!(solve("Alloc x h main; HeapType h T; VCall x run s main; Alloc a i run").callees("s"), ["run"]);
}

#[test]
fn a_call_does_not_wait_for_a_this_variable() {
    for analysis in ["andersen", "2-object", "steensgaard"] {
        let facts = program(
            "Entry main; Alloc x h main; HeapType h A; Lookup A run A.run; VCall x run s main
             SpecialCall x A.init t main; Alloc inner i A.run",
        );
        let solved = Solved::new(facts, analysis);
        assert_eq!((solved.callees("s"), solved.callees("t")), (vec!["A.run"], vec!["A.init"]));
        assert_eq!(solved.points_to("inner"), ["i"]);
        assert_mentions(&solved.solution.warnings()[0], &["ThisVar.csv"]);
    }
}

#[test]
fn a_call_that_lacks_a_receiver_or_a_target_is_unresolved() {
    let solved = solve(
        "Entry main; Alloc x a main; Alloc y a main; Alloc y b main; HeapType a A; HeapType b B; Lookup A run A.run
         VCall x run whole main; VCall y run partly main; VCall x stop none main; VCall null run empty main
         VCall z run dead unused",
    );
    assert_eq!(unresolved(&solved), [("partly", "no-target"), ("none", "no-target"), ("empty", "no-receiver")]);
}

#[test]
fn only_objects_with_known_supertypes_are_filtered() {
    let solved = solve(
        "Alloc x untyped m; Alloc x unplaced m; Alloc x open m; Alloc x fits m; Alloc x other m; Cast y x T
         HeapType unplaced U; HeapType open V; HeapType fits S; HeapType other W
         Subtype S T; Subtype W Object; Subtype V Gone; MissingType Gone",
    );
    assert_eq!(solved.points_to("y"), ["fits", "open", "unplaced", "untyped"]);
    assert_eq!(solved.solution.counts().may_fail_casts, 1);
}

#[test]
fn only_arrays_with_a_component_type_filter_their_stores() {
    let lines = "Alloc a array m; HeapType array T[]; Alloc x fits m; Alloc x other m; ArrayStore a x; ArrayLoad y a
                 HeapType fits T; HeapType other U; Subtype T Object; Subtype U Object";
    assert_eq!(solve(lines).points_to("y"), ["fits", "other"]);
    assert_eq!(solve(&format!("{lines}; ComponentType T[] T")).points_to("y"), ["fits"]);
}

#[test]
fn a_global_carries_objects_between_contexts_and_leaves_other_variables_theirs() {
    let facts = program(
        "Entry main; Alloc a apple main; Alloc b pear main
         SCall set s1 main; ActualArg s1 0 a; ActualArg s1 1 a; ActualReturn s1 x
         SCall set s2 main; ActualArg s2 0 b; ActualArg s2 1 b; ActualReturn s2 y
         SCall get s3 main; ActualReturn s3 z
         FormalArg set 0 value; Move global value; FormalReturn get global
         FormalArg set 1 echo; FormalReturn set echo",
    );
    let solved = Solved::new(facts, "1-call-site");
    assert_eq!(solved.points_to("z"), ["apple", "pear"]);
    assert_eq!((solved.points_to("x"), solved.points_to("y")), (vec!["apple"], vec!["pear"]));
    assert_mentions(&solved.solution.warnings()[0], &["`global`, `value`", "no contexts"]);
}

#[test]
fn a_variable_whose_address_is_taken_is_one_cell_in_every_context() {
    let facts = program(
        "Entry main; Alloc p cell main; SCall fill s main; ActualArg s 0 p; Move seen cell
         FormalArg fill 0 q; Alloc v apple fill; Store q * v",
    );
    assert_eq!(Solved::new(facts, "2-call-site").points_to("seen"), ["apple"]);
}

#[test]
fn arguments_without_parameters_name_the_missing_file() {
    let solved = solve("Alloc a h main; SCall f s main; ActualArg s 0 a");
    assert_mentions(&solved.solution.warnings()[0], &["FormalArg.csv"]);
}
