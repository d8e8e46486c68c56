//! A run that passes a limit stops with status 3 and a remedy, and leaves earlier results alone.

use crate::workspace::{Workspace, assert_mentions};

/// One method that calls itself from many sites, so that three call sites make billions of contexts.
fn explosive() -> Workspace {
    let calls: Vec<_> = (0..1500).map(|site| format!("main,site{site},main")).collect();
    Workspace::analysed(&format!("Entry: main\nAlloc: p,apple,main\nSCall: {}", calls.join("; ")), "")
}

#[test]
fn either_limit_stops_a_solve_that_cannot_finish() {
    let workspace = explosive();
    let before = workspace.contents("out");
    for (limits, option) in [("--timeout 0.3", "--timeout"), ("--max-memory 100MiB --timeout 60", "--max-memory")] {
        let outcome = workspace.run(&format!("analyze facts -a 3-call-site -o out {limits}"));
        assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(3), ""), "{}", outcome.stderr);
        assert_mentions(&outcome.stderr, &[option]);
        assert_eq!(workspace.contents("out"), before);
    }
}

#[test]
fn the_message_names_the_method_that_blew_up_and_a_cheaper_analysis() {
    let outcome = explosive().run("analyze facts -a 3-call-site --max-memory 100MiB --timeout 60");
    assert_mentions(&outcome.stderr, &["`3-call-site` needs more than 100.00 MiB", "try `-a selective-3-call-site`"]);
    assert_mentions(&outcome.stderr, &["the methods that grew most:\n    main: ", " contexts"]);
}

/// Each `Node.grow` makes a thousand nodes and calls itself on them, and `quiet` stays small.
#[test]
fn the_message_names_the_objects_that_blew_up() {
    let rows = |row: &str| Vec::from_iter((0..1000).map(|node| row.replace('#', &node.to_string()))).join("; ");
    let (nodes, types) = (rows("grow/child,node#,Node.grow"), rows("node#,Node"));
    let workspace = Workspace::with_facts(&format!(
        "Entry: main\nAlloc: main/root,node0,main; main/other,quiet,main; {nodes}\nHeapType: {types}
         Lookup: Node,grow,Node.grow\nVCall: main/root,grow,first,main; grow/child,grow,again,Node.grow"
    ));
    let outcome = workspace.run("analyze facts -a 3-object --max-memory 100MiB --timeout 60");
    assert_eq!(outcome.status, Some(3));
    assert_mentions(
        &outcome.stderr,
        &["methods that grew most:\n    Node.grow: ", "objects that grew most:\n    node", " heap contexts"],
    );
    assert!(!outcome.stderr.contains("quiet"), "{}", outcome.stderr);
}

#[test]
fn a_limit_that_is_passed_from_the_start_stops_even_the_shortest_run() {
    let outcome = explosive().run("analyze facts --max-memory 100kB -o fresh");
    assert_eq!(outcome.status, Some(3));
    assert_mentions(&outcome.stderr, &["the run needs more than 97.66 KiB of memory", "--max-memory"]);
}

#[test]
#[cfg(target_os = "linux")]
fn memory_that_the_system_refuses_is_a_limit_too() {
    let workspace = explosive();
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(workspace.path(".")).args([
        "-c",
        r#"ulimit -v 700000 && exec "$@""#,
        "sh",
        env!("CARGO_BIN_EXE_pointsto"),
    ]);
    let output = shell.args("analyze facts -a 3-call-site --threads 1 --timeout 60".split(' ')).output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["the memory that the system grants", "ulimit -v"]);
}

#[test]
fn a_run_within_its_limits_is_done() {
    explosive().ok("analyze facts --timeout 600 --max-memory 4G");
}

#[test]
fn a_limit_that_is_no_amount_is_refused() {
    let workspace = explosive();
    for (limit, cause) in [
        ("--timeout 0", "above 0"),
        ("--timeout soon", "seconds"),
        ("--max-memory lots", "8GiB"),
        ("--max-memory 0", "above 0"),
    ] {
        let outcome = workspace.run(&format!("analyze facts {limit}"));
        assert_eq!(outcome.status, Some(2));
        assert_mentions(&outcome.stderr, &[cause]);
    }
}
