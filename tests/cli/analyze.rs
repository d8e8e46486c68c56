//! The summary and the result files.

use std::process::Stdio;

use crate::workspace::{IDENTITY, Workspace, assert_mentions};

#[test]
fn a_small_program_prints_its_sets() {
    let workspace = Workspace::new();
    workspace.write("book.pts", "a=&x; b=&y; p=&a; q=p; *q=b; r=*p");
    let printed = workspace.ok("analyze book.pts").stdout;
    assert!(printed.starts_with("a → {x, y}\nb → {y}\np → {a}\nq → {a}\nr → {x, y}\n\n"), "{printed}");
    assert_eq!(workspace.list("."), ["book.pts"]);
}

#[test]
fn the_files_hold_the_relations_sorted_by_name() {
    let workspace = Workspace::analysed(IDENTITY, "-a 1-call-site");
    assert_eq!(
        workspace.rows("out/VarPointsTo.csv"),
        "A.run/this,apple; id/p,apple; id/p,pear; main/a,apple; main/b,pear; main/x,apple; main/y,pear"
    );
    assert_eq!(workspace.read("out/FieldPointsTo.csv"), "base,field,heap\napple,next,pear\n");
    assert_eq!(workspace.read("out/StaticFieldPointsTo.csv"), "field,heap\nlast,pear\n");
    assert_eq!(
        workspace.read("out/CallGraph.csv"),
        "caller,site,callee\nmain,call1,id\nmain,call2,id\nmain,call3,A.run\n"
    );
    assert_eq!(workspace.read("out/Reachable.csv"), "method\nA.run\nid\nmain\n");
    assert_eq!(
        workspace.rows("out/Locations.csv"),
        "apple,src/Main.java,3; call3,src/Main.java,5; main/x,src/Main.java,3; main/y,src/Main.java,4"
    );
    assert_eq!(workspace.read("out/Unresolved.csv"), "site,kind,detail\n");
}

#[test]
fn contexts_are_the_last_columns() {
    let workspace = Workspace::analysed(IDENTITY, "-a 1-call-site --contexts");
    assert_mentions(
        &workspace.read("out/VarPointsTo.csv"),
        &["var,heap,ctx,heap_ctx\n", "id/p,apple,[call1],[]\nid/p,pear,[call2],[]\n"],
    );
    assert_eq!(workspace.rows("out/FieldPointsTo.csv"), "apple,next,pear,[],[]");
    assert_eq!(workspace.rows("out/StaticFieldPointsTo.csv"), "last,pear,[]");
    assert_eq!(workspace.rows("out/Reachable.csv"), "A.run,[call3]; id,[call1]; id,[call2]; main,[]");
    assert_mentions(&workspace.rows("out/CallGraph.csv"), &["main,call1,id,[],[call1]; "]);
    assert_eq!(workspace.ask("points-to x"), "main/x,apple");
}

#[test]
fn summary_json_has_the_counts_and_the_hash_of_the_input() {
    let workspace = Workspace::new();
    workspace.write("one.pts", "p = &x\n");
    workspace.ok("analyze one.pts -o out --relations callgraph");
    let summary: serde_json::Value = serde_json::from_str(&workspace.read("out/summary.json")).unwrap();
    assert_eq!(summary["format"], 1);
    assert_eq!(summary["var_points_to"], 1);
    assert_eq!(summary["options"]["analysis"], "context-insensitive");
    assert_eq!(summary["inputs"][0]["sha256"], "6e3f6b4152892a0bb036c8dfb69d46742d794be95076d4f9d7f712358a8f7526");
    assert!(["load", "solve", "write"].iter().all(|stage| summary["seconds"][stage].is_f64()));
    assert_eq!(summary["peak_memory_bytes"].is_u64(), cfg!(target_os = "linux"));
    assert_eq!(workspace.list("out"), [".pointsto-index", ".pointsto-manifest", "CallGraph.csv", "summary.json"]);
}

#[test]
fn bytes_do_not_depend_on_row_order_threads_or_engine() {
    let reverse_rows = |line: &str| {
        let (relation, rows) = line.split_once(": ")?;
        Some(format!("{relation}: {}\n", rows.rsplit("; ").collect::<Vec<_>>().join("; ")))
    };
    let workspace = Workspace::with_facts(IDENTITY);
    workspace.write_facts("reversed", &IDENTITY.lines().filter_map(reverse_rows).collect::<String>());
    for options in ["", "-a 2-object --contexts", "-a steensgaard"] {
        workspace.ok(&format!("analyze facts -o one --threads 1 {options}"));
        workspace.ok(&format!("analyze reversed -o two --threads 3 {options}"));
        workspace.ok(&format!("analyze reversed -o three --engine textbook {options}"));
        assert_eq!(workspace.contents("one"), workspace.contents("two"), "{options}");
        assert_eq!(workspace.contents("one"), workspace.contents("three"), "{options}");
    }
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_on_a_terminal() {
    let workspace = Workspace::analysed("Alloc: p,=1+1; q,\"f(a,b)\"; r,\u{1b}[2J", "");
    assert_eq!(workspace.rows("out/VarPointsTo.csv"), "p,'=1+1; q,\"f(a,b)\"; r,\u{1b}[2J");
    assert_eq!(workspace.ask("pointed-by =1+1"), "p,'=1+1");
    assert!(!workspace.ok("analyze facts").stdout.contains('\u{1b}'));
}

#[test]
fn a_call_graph_analysis_writes_no_sets() {
    let workspace = Workspace::analysed(IDENTITY, "-a cha");
    assert!(!workspace.path("out/VarPointsTo.csv").exists());
    assert_eq!(workspace.ask("callees call3"), "main,call3,A.run; main,call3,B.run");
    workspace.refuses("query out alias x y", &["no VarPointsTo.csv", "cha"]);
    workspace.refuses("analyze facts -a cha --relations VarPointsTo", &["only a call graph"]);
}

#[test]
fn extra_facts_join_by_name() {
    let workspace = Workspace::with_facts(IDENTITY);
    workspace.write_facts("mine", "Entry: dead");
    workspace.ok("analyze facts --facts mine -o out");
    assert_eq!(workspace.ask("points-to d"), "dead/d,never");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let workspace = Workspace::analysed(IDENTITY, "");
    for arguments in ["analyze facts", "query out points-to x", "compare facts -a cha,rta"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = workspace.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8(output.stderr).unwrap().as_str()), (Some(0), ""));
    }
}
