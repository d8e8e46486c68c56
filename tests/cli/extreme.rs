//! Facts far beyond what programs give go through `analyze -o`, `query` and `report`, or are refused.

use crate::workspace::Workspace;

/// One of each kind of solver.
const ANALYSES: [&str; 5] = ["andersen", "selective-2-object", "flow-sensitive", "steensgaard", "cha"];
/// At a hundred bytes a step, recursion this deep overflows any thread's stack.
const DEPTH: usize = 100_000;

/// Expects the call `s1` to have the one target `run` under each analysis.
#[track_caller]
fn assert_runs(workspace: &Workspace) {
    for analysis in ANALYSES {
        workspace.ok(&format!("analyze facts -o out -a {analysis}"));
        assert_eq!(workspace.ask("callees s1"), "main,s1,run", "{analysis}");
    }
    workspace.ok("report out");
}

/// `q.run()` for an object of type `T0` in `v0`.
const CALL: &str = "Entry: main\nAlloc: v0,object,main\nHeapType: object,T0\nVCall: q,run(),s1,main";

#[test]
fn a_long_chain_of_copies() {
    let workspace = Workspace::with_facts(&format!("{CALL}\nLookup: T0,run(),run"));
    let moves: String = (0..DEPTH).map(|at| format!("v{},v{at}\n", at + 1)).collect();
    workspace.write("facts/Move.csv", format!("{moves}q,v{DEPTH}\n"));
    assert_runs(&workspace);
}

#[test]
fn a_long_chain_of_supertypes() {
    let workspace = Workspace::with_facts(&format!("{CALL}\nLookup: T{DEPTH},run(),run\nCast: q,v0,T{DEPTH}"));
    workspace.write("facts/Subtype.csv", String::from_iter((0..DEPTH).map(|at| format!("T{at},T{}\n", at + 1))));
    assert_runs(&workspace);
}

#[test]
fn an_object_of_each_type_in_a_long_chain() {
    let rows = |row: &dyn Fn(usize) -> String| Vec::from_iter((0..DEPTH / 5).map(row)).join("; ");
    let workspace = Workspace::analysed(
        &format!(
            "Entry: main\nAlloc: {}\nHeapType: {}\nSubtype: {}\nCast: low,all,T999
             VCall: all,run(),s1,main\nLookup: T5000,run(),near; T20000,run(),far\nThisVar: near,near/this; far,far/this",
            rows(&|at| format!("all,object{at},main")),
            rows(&|at| format!("object{at},T{at}")),
            rows(&|at| format!("T{at},T{}", at + 1)),
        ),
        "",
    );
    let count = |var| workspace.ask(&format!("points-to {var}")).split("; ").count();
    assert_eq!(["low", "near/this", "far/this"].map(count), [1000, 5001, 14_999]);
}

#[test]
fn a_cycle_of_supertypes() {
    let cycle = "Subtype: T0,T0; T0,T1; T1,T2; T2,T0\nLookup: T2,run(),run\nCast: q,v0,T1";
    assert_runs(&Workspace::with_facts(&format!("{CALL}\n{cycle}")));
}

#[test]
fn the_largest_index_of_an_argument() {
    let call = "Lookup: T0,run(),run\nMove: q,v0\nActualArg: s1,4294967294,q\nFormalArg: run,4294967294,last";
    let workspace = Workspace::with_facts(&format!("{CALL}\n{call}"));
    assert_runs(&workspace);
    workspace.ok("analyze facts -o out");
    assert_eq!(workspace.ask("points-to last"), "last,object");
    workspace.write("facts/FormalArg.csv", "run,4294967295,last");
    workspace.refuses("analyze facts", &["FormalArg.csv:1", "from 0 to 4294967294"]);
}

#[test]
fn a_huge_cell() {
    let (workspace, name) = (Workspace::new(), "x".repeat(2 << 20));
    workspace.write("facts/Alloc.csv", format!("p,{name}"));
    workspace.ok("analyze facts -o out");
    assert!(workspace.ask("points-to p --format csv") == format!("p,{name}"));
    workspace.ok("query out points-to p --format table");
    workspace.ok("report out");
    workspace.write("facts/Alloc.csv", format!("var,{name}"));
    assert!(workspace.run("analyze facts").stderr.len() < 1000);
}

#[test]
fn a_file_with_no_line_ends() {
    for (cell, count, cause) in [("a,", DEPTH, "more than 16384 cells"), (" \"a\",", 16_000, "needs 2 columns")] {
        let workspace = Workspace::new();
        workspace.write("facts/Move.csv", cell.repeat(count));
        workspace.refuses("analyze facts", &["Move.csv:1", cause]);
    }
}
