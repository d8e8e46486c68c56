//! Look-ups, and the names that they take.

use crate::workspace::{IDENTITY, Workspace, assert_mentions};

#[test]
fn each_question_prints_rows_of_its_relation() {
    let workspace = Workspace::analysed(IDENTITY, "");
    assert_eq!(workspace.ok("query out points-to main/x").stdout, "var,heap\nmain/x,apple\nmain/x,pear\n");
    assert_eq!(workspace.ask("points-to last"), "last,apple; last,pear");
    assert_eq!(
        workspace.ask("pointed-by apple"),
        "A.run/this,apple; id/p,apple; last,apple; main/a,apple; main/x,apple; main/y,apple"
    );
    assert_eq!(workspace.ask("callees call3"), "main,call3,A.run; main,call3,B.run");
    assert_eq!(workspace.ask("callees main"), workspace.rows("out/CallGraph.csv"));
    assert_eq!(workspace.ask("callers id"), "main,call1,id; main,call2,id");
    assert_eq!(workspace.ask("callers main"), "");
    assert_mentions(&workspace.ok("query out points-to x --format table").stdout, &["src/Main.java:3  apple"]);
}

#[test]
fn a_source_line_names_what_is_on_it() {
    let workspace = Workspace::analysed(IDENTITY, "-a 1-call-site");
    assert_eq!(workspace.ask("points-to Main.java:4"), "main/y,pear");
    assert_eq!(workspace.ask("callees src/Main.java:5"), "main,call3,A.run");
    assert_eq!(workspace.ask("pointed-by Main.java:3"), workspace.ask("pointed-by apple"));
    workspace.refuses("query out points-to Main.java:9", &["main/y  src/Main.java:4"]);
}

#[test]
fn a_source_variable_stands_for_all_its_versions() {
    let workspace = Workspace::analysed("Alloc: m/list,first; m/list#2,second; m/list2,other; m/z,second", "");
    assert_eq!(workspace.ask("points-to m/list"), "m/list,first; m/list#2,second");
    assert_eq!(workspace.ask("points-to list#2"), "m/list#2,second");
    assert_eq!(workspace.ok("query out alias list z").stdout, "may\n");
}

#[test]
fn ambiguous_and_unknown_names_list_candidates() {
    let workspace = Workspace::analysed(IDENTITY, "");
    workspace.refuses("query out points-to this", &["A.run/this", "B.run/this"]);
    workspace.refuses("query out callers run", &["A.run", "B.run"]);
    workspace.refuses("query out points-to main/z", &["no variable", "main/x"]);
    workspace.refuses("query out pointed-by appel", &["apple"]);
    workspace.refuses("query out callees mian", &["main"]);
}

#[test]
fn unreachable_code_gets_a_message() {
    let workspace = Workspace::analysed(IDENTITY, "");
    for question in ["points-to dead/d", "alias d x", "pointed-by never", "callees dead", "callers dead"] {
        workspace.refuses(&format!("query out {question}"), &["unreachable"]);
    }
}

#[test]
fn an_unresolved_call_says_so() {
    let workspace = Workspace::analysed(&format!("{IDENTITY}\nVCall: main/a,fly,call4,main"), "");
    assert_mentions(&workspace.rows("out/Unresolved.csv"), &["call4,no-target,"]);
    assert_mentions(&workspace.ok("query out callees call4").stderr, &["no-target"]);
    assert_mentions(&workspace.ok("query out callees main").stderr, &["Unresolved.csv"]);
}

#[test]
fn a_relation_that_was_not_written_gets_a_message() {
    let workspace = Workspace::analysed(IDENTITY, "--relations VarPointsTo");
    workspace.refuses("query out callers id", &["no CallGraph.csv"]);
    assert_mentions(&workspace.ok("query out pointed-by pear").stderr, &["static fields"]);
    workspace.refuses("query facts callers id", &["not a result folder"]);
}

#[test]
fn an_edit_is_noticed_and_a_copy_is_not_one() {
    let workspace = Workspace::analysed(IDENTITY, "");
    for (name, bytes) in workspace.contents("out") {
        workspace.write(&format!("copy/{name}"), bytes);
    }
    workspace.ok("query copy points-to x");
    workspace.write("out/VarPointsTo.csv", workspace.read("out/VarPointsTo.csv").replace("pear", "plum"));
    workspace.refuses("query out points-to x", &["edited", "VarPointsTo.csv"]);
}

#[test]
fn an_index_that_points_beyond_its_lists_is_refused() {
    let workspace = Workspace::analysed("Alloc: p,x", "");
    // As in a large file, which is not checksummed.
    workspace.write("out/.pointsto-manifest", r#"{"contents": "results", "files": {".pointsto-index": null}}"#);
    let mut index = std::fs::read(workspace.path("out/.pointsto-index")).unwrap();
    // The last head, no files, one pointer, and that pointer's head.
    let at = index.windows(4).position(|bytes| bytes == b"p\0\x01\x01").unwrap();
    index[at + 3] = 9;
    workspace.write("out/.pointsto-index", index);
    workspace.refuses("query out points-to p", &["damaged"]);
}
