//! `-a flow-sensitive`, lines in queries, `must`, and `check loads`, on the textbook notation.

use crate::workspace::{IDENTITY, Workspace, assert_mentions};

fn analysed(text: &str, analysis: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("book.pts", text);
    workspace.ok(&format!("analyze book.pts -a {analysis} -o out"));
    workspace
}

#[test]
fn a_later_assignment_replaces_an_earlier_one() {
    let workspace = analysed("p = &x\nq = p\n\np = &y\n", "flow-sensitive");
    assert_eq!(workspace.rows("out/VarPointsTo.csv"), "p,y; q,x");
    assert!(workspace.read("out/PointsToAt.csv").starts_with("var,file,line,heap\n"));
    let rows = "p,book.pts,1,x; p,book.pts,2,x; p,book.pts,4,y; q,book.pts,2,x; q,book.pts,4,x";
    assert_eq!(workspace.rows("out/PointsToAt.csv"), rows);
    for (question, rows) in [("p", "p,y"), ("p --line 3", "p,x"), ("p --at book.pts:4", "p,y"), ("book.pts:2/p", "p,x")]
    {
        assert_eq!(workspace.ask(&format!("points-to {question}")), rows, "{question}");
    }
    assert_eq!(workspace.ask("points-to q --line 1"), "");
    assert_eq!(workspace.ok("query out alias p q --line 2").stdout, "must\n");
    assert_eq!(workspace.ok("query out alias p q").stdout, "no\n");
    assert_eq!(workspace.ask("sql \"SELECT heap FROM PointsToAt WHERE var = 'p' AND line = 4\""), "y");
    workspace.refuses("query out points-to p --line other.pts:2", &["other.pts"]);
    workspace.refuses("query out points-to p --line 0", &["book.pts:0"]);
    workspace.refuses("query out points-to p --line two", &["`two` is not a line"]);
}

#[test]
fn only_one_concrete_cell_is_replaced() {
    let twice = "a = &x; b = &y; *p = a; *p = b; r = *p";
    let cases = [
        ("p = &v", "r,y"),
        ("p = new T", "r,x; r,y"),
        ("p = &v; if (c) { p = &w }", "r,x; r,y"),
        ("p = &w; p = &v", "r,y"),
    ];
    for (start, rows) in cases {
        assert_eq!(analysed(&format!("{start}; {twice}"), "flow-sensitive").ask("points-to r"), rows, "{start}");
    }
    let ordered = analysed("p = new T; a = &x; b = &y; p.f = a; r = p.f; p.f = b", "flow-sensitive");
    assert_eq!(ordered.ask("points-to r"), "r,x");
}

#[test]
fn must_needs_one_cell_and_nothing_else() {
    let cases = [
        ("p = &x; q = p", ["must", "must"]),
        ("p = &x; r = &p; q = *r", ["must", "must"]),
        ("p = &y; p = &x; q = &x", ["may", "must"]),
        ("p = null; p = &x; q = &x", ["may", "must"]),
        ("p = new T; q = p", ["may", "may"]),
        ("p = &x; q = p; if (c) { q = null }", ["may", "may"]),
        ("p = &x; if (c) { q = p }", ["may", "may"]),
        ("q = p; p = &x", ["may", "no"]),
        ("h = new T; p = &x; h.f = p; q = h.f", ["may", "may"]),
        ("*p = 1; *q = 2", ["may", "may"]),
        ("p = &x; q = &y", ["no", "no"]),
    ];
    for (text, expected) in cases {
        let answers = ["andersen", "flow-sensitive"].map(|it| analysed(text, it).ok("query out alias p q").stdout);
        assert_eq!(answers.each_ref().map(|answer| answer.trim_end()), expected, "{text}");
    }
}

#[test]
fn other_results_say_that_they_have_no_lines() {
    let workspace = analysed("p = &x\np = &y", "andersen");
    assert!(!workspace.list("out").contains(&"PointsToAt.csv".to_owned()));
    let answer = workspace.ok("query out points-to p --line 2");
    assert_eq!(answer.stdout, "var,heap\np,x\np,y\n");
    assert_mentions(&answer.stderr, &["whole run", "-a flow-sensitive"]);
    workspace.refuses("analyze book.pts -o other --relations PointsToAt", &["-a flow-sensitive"]);
    workspace.refuses("analyze book.pts -o other -a flow-sensitive --contexts", &["no contexts"]);
}

#[test]
fn facts_without_control_flow_keep_their_sets() {
    let workspace = Workspace::analysed(IDENTITY, "");
    let outcome = workspace.ok("analyze facts -a flow-sensitive -o ordered");
    assert_mentions(&outcome.stderr, &["no control flow", "Java"]);
    assert_eq!(workspace.read("ordered/VarPointsTo.csv"), workspace.read("out/VarPointsTo.csv"));
    assert_mentions(&workspace.rows("ordered/PointsToAt.csv"), &["main/x,src/Main.java,3,apple"]);
    workspace.refuses("check loads facts", &["no control flow"]);
}

#[test]
fn a_load_gets_the_last_store_unless_another_may_alias() {
    let blocked = "blocked,use(*p),*p = 1 at book.pts:2,*q = 2 at book.pts:3";
    let cases = [
        ("", blocked),
        ("p = &x; q = &y", "forwarded,use(*p),*p = 1 at book.pts:2,"),
        ("p = new T; q = new T", "forwarded,use(*p),*p = 1 at book.pts:2,"),
        ("p = &x; q = &x; q = &y", "forwarded,use(*p),*p = 1 at book.pts:2,"),
        ("p = &x; q = &y; if (c) { q = p }", blocked),
        ("p = &x; q = &x", "forwarded,use(*p),*q = 2 at book.pts:3,"),
        ("p = new T; q = p", "forwarded,use(*p),*q = 2 at book.pts:3,"),
    ];
    let workspace = Workspace::new();
    for (start, row) in cases {
        workspace.write("book.pts", format!("{start}\n*p = 1\n*q = 2\nuse(*p)\n"));
        let outcome = workspace.run("check loads book.pts --format csv");
        let expected = format!("load,verdict,statement,source,blocker,file,line\nmain/load/0,{row},book.pts,4\n");
        assert_eq!((outcome.status, outcome.stdout), (Some(1), expected), "{start}");
    }
    workspace.write("book.pts", "*p = 1; *q = 2; use(*p);");
    assert_mentions(&workspace.run("check loads book.pts").stdout, &["`*q = 2` at book.pts:1 may alias"]);
    workspace.write("book.pts", "p = &x; if (c) { *p = 1 }; use(*p)");
    assert_mentions(&workspace.ok("check loads book.pts").stdout, &["0 loads can be forwarded"]);
}

#[test]
fn long_chains_and_deep_blocks_overflow_no_stack() {
    const LINKS: usize = 40_000;
    let chain: String = (0..LINKS).map(|at| format!("v{} = v{at}\n", at + 1)).collect();
    let workspace = Workspace::new();
    workspace.write("book.pts", format!("v0 = &x\n*v0 = 1\n{chain}use(*v{LINKS})"));
    for analysis in ["steensgaard", "andersen", "flow-sensitive"] {
        workspace.ok(&format!("analyze book.pts -a {analysis} -o out --relations VarPointsTo"));
        assert_eq!(workspace.ok(&format!("query out alias v0 v{LINKS}")).stdout, "must\n", "{analysis}");
    }
    assert_mentions(&workspace.run("check loads book.pts").stdout, &["1 load can be forwarded"]);
    let (open, close) = ("if (c) { while (c) {\n".repeat(LINKS / 4), "} }\n".repeat(LINKS / 4));
    workspace.write("book.pts", format!("p = &x\n{open}q = p; p = &y\n{close}"));
    workspace.ok("analyze book.pts -a flow-sensitive -o out --relations VarPointsTo");
    assert_eq!(workspace.ask("points-to q"), "q,x; q,y");
    workspace.write("book.pts", format!("p = {}q", "*".repeat(LINKS)));
    workspace.refuses("analyze book.pts", &["book.pts:1", "more than one pointer", "t = *q"]);
}
