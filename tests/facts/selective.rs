//! Where a selective analysis spends its contexts.

use pointsto::{Facts, Solver};

use crate::support::{Solved, program};

/// How many pairs of a method and a context the analysis makes.
fn frames(facts: &Facts, analysis: &str) -> usize {
    let solver = Solver::new(analysis.parse().unwrap()).keep_contexts(true);
    solver.solve(facts).unwrap().contexts().unwrap().reachable.len()
}

/// `count` objects, each given a value of its own by a call of `method`.
fn receivers(count: usize, method: &str) -> String {
    let call = |n| {
        format!(
            "; Alloc b{n} box{n} main; Alloc a{n} item{n} main
             SpecialCall b{n} {method} s{n} main; ActualArg s{n} 0 a{n}; ActualReturn s{n} r{n}"
        )
    };
    format!("Entry main; FormalArg {method} 0 value; ThisVar {method} this") + &(0..count).map(call).collect::<String>()
}

#[test]
fn a_method_that_lets_nothing_out_gets_no_contexts() {
    let facts = program(&(receivers(5, "log") + "; Move copy value"));
    assert_eq!((frames(&facts, "2-object"), frames(&facts, "selective-2-object")), (6, 2));
}

#[test]
fn a_setter_keeps_its_receivers_apart_under_every_flavour() {
    let lines = receivers(2, "set") + "; Store this item value; Load got b0 item";
    for analysis in ["selective-2-object", "selective-1-call-site", "selective-2-type"] {
        assert_eq!(Solved::new(program(&lines), analysis).points_to("got"), ["item0"], "{analysis}");
    }
}

#[test]
fn a_function_object_keeps_apart_what_passes_through_it() {
    let lines = "Entry main; Lookup F apply F.apply; FormalArg F.apply 0 value; FormalReturn F.apply value
                 HeapType f0 F; HeapType f1 F; Alloc g0 f0 main; Alloc g1 f1 main; Alloc a0 x main; Alloc a1 y main
                 VCall g0 apply s0 main; ActualArg s0 0 a0; ActualReturn s0 r0
                 VCall g1 apply s1 main; ActualArg s1 0 a1; ActualReturn s1 r1";
    assert_eq!(Solved::new(program(lines), "selective-2-object").points_to("r0"), ["x"]);
}

#[test]
fn objects_that_cost_too_much_lose_their_heap_contexts() {
    // Each of many factories makes many objects of one type, whose setter is long.
    let mut lines = receivers(100, "make") + "; FormalArg set 0 v0; ThisVar set self; Store self item v200";
    lines.extend((0..200).map(|n| format!("; Move v{} v{n}", n + 1)));
    lines += "; Store this last value";
    lines.extend((0..100).map(|n| {
        format!(
            "; Alloc p{n} part{n} make; HeapType part{n} Part; SpecialCall p{n} set t{n} make; ActualArg t{n} 0 value"
        )
    }));
    let facts = program(&lines);
    assert_eq!((frames(&facts, "2-object"), frames(&facts, "selective-2-object")), (10101, 201));
}

#[test]
fn the_static_methods_behind_a_short_method_count_towards_its_cost() {
    let frames_with_a_helper_of = |length: usize| {
        let mut lines =
            receivers(1000, "set") + "; SCall helper inner set; ActualArg inner 0 value; ActualReturn inner kept";
        lines += &format!("; Store this item kept; FormalArg helper 0 v0; FormalReturn helper v{length}");
        lines.extend((0..length).map(|n| format!("; Move v{} v{n}", n + 1)));
        frames(&program(&lines), "selective-2-object")
    };
    assert_eq!([1, 1000].map(frames_with_a_helper_of), [2001, 3]);
}

#[test]
fn of_two_costly_types_the_one_whose_results_are_cast_keeps_its_contexts() {
    // The budget pays for the long method of one type. The types differ only in the cast.
    let sizes_with_a_cast_on = |asked: &str| {
        let mut lines = format!("Entry main; Subtype T0 Object; Subtype T1 Object; Cast narrow {asked}r0 T0");
        for ty in ["A", "B"] {
            lines += &format!("; ThisVar {ty}.swap {ty}this; FormalArg {ty}.swap 0 {ty}v0");
            lines +=
                &format!("; Store {ty}this item {ty}v700; Load {ty}got {ty}this item; FormalReturn {ty}.swap {ty}got");
            lines.extend((0..700).map(|n| format!("; Move {ty}v{} {ty}v{n}", n + 1)));
            lines.extend((0..900).map(|n| {
                format!(
                    "; Alloc {ty}b{n} {ty}box{n} main; HeapType {ty}box{n} {ty}
                     Alloc {ty}a{n} {ty}item{n} main; HeapType {ty}item{n} T{}
                     SpecialCall {ty}b{n} {ty}.swap {ty}s{n} main; ActualArg {ty}s{n} 0 {ty}a{n}; ActualReturn {ty}s{n} {ty}r{n}",
                    n % 2
                )
            }));
        }
        let solved = Solved::new(program(&lines), "selective-2-object");
        ["Ar0", "Br0"].map(|var| solved.points_to(var).len())
    };
    assert_eq!(["A", "B"].map(sizes_with_a_cast_on), [[1, 900], [900, 1]]);
}
