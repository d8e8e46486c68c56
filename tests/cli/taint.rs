//! `check taint` on fact folders, and its files of rules.

use crate::workspace::{Workspace, assert_mentions};

/// `run(same(read())); run(same(clean(read()))); show(clean(read())); run(box.item)` with `box.item = wrap(read())`.
const PROGRAM: &str = "
    Entry: main
    SCall: read,read1,main; read,read2,main; read,read3,main; same,same1,main; same,same2,main; clean,clean1,main
    SCall: run,run1,main; run,run2,main; run,run3,main; show,show1,main; wrap,wrap1,main
    ActualReturn: read1,a; same1,b; read2,c; clean1,d; same2,e; read3,f; wrap1,g
    ActualArg: same1,0,a; run1,0,b; clean1,0,c; same2,0,d; run2,0,e; show1,0,d; wrap1,0,f; run3,0,h
    FormalArg: same,0,same/p; wrap,0,wrap/p
    FormalReturn: same,same/p
    Alloc: box,box1,main
    Store: box,item,g
    Load: h,box,item
    SiteLocation: read1,main.x,1; run1,main.x,2";

const RULES: &str = r#"
[[source]]
method = "read"
at = "result"

[[sink]]
method = "run"
kind = "command"

[[sink]]
method = "show"
at = 0
kind = "page"

[[sanitizer]]
method = "clean"
kind = "command"
"#;

fn flows(rules: &str, options: &str) -> (String, String) {
    let workspace = Workspace::with_facts(PROGRAM);
    workspace.write("rules.toml", rules);
    let outcome = workspace.run(&format!("check taint facts --rules rules.toml --no-builtin --format csv {options}"));
    let mut rows: Vec<_> =
        outcome.stdout.lines().skip(1).map(|row| row.split(',').take(3).collect::<Vec<_>>().join(" ")).collect();
    rows.sort();
    assert_eq!(outcome.status, Some(i32::from(!rows.is_empty())), "{}", outcome.stderr);
    (rows.join("; "), outcome.stderr)
}

#[test]
fn a_sanitizer_counts_for_its_kind_alone() {
    assert_eq!(flows(RULES, ""), ("command read1 run1; page read2 show1".into(), String::new()));
    assert_eq!(flows(&RULES.replace("\"clean\"\nkind = \"command\"", "\"clean\""), "").0, "command read1 run1");
}

#[test]
fn without_contexts_a_helper_mixes_its_callers() {
    assert_eq!(flows(RULES, "-a context-insensitive").0, "command read1 run1; command read1 run2; page read2 show1");
}

#[test]
fn a_transfer_adds_to_what_the_code_shows() {
    let rules = format!("{RULES}[[transfer]]\nmethod = 'wrap'\nfrom = 0\nto = 'result'");
    assert_eq!(flows(&rules, "").0, "command read1 run1; command read3 run3; page read2 show1");
}

#[test]
fn a_rule_that_matches_nothing_is_reported() {
    let (found, warnings) = flows(&RULES.replace("\"read\"", "[\n\"raed\"]"), "");
    assert_eq!(found, "");
    assert_mentions(
        &warnings,
        &["the source `raed` matches nothing", "rules.toml:4", "did you mean `read`?", "has no source"],
    );
}

#[test]
fn a_finding_has_its_path() {
    let workspace = Workspace::with_facts(PROGRAM);
    workspace.write("rules.toml", RULES);
    let text = workspace.run("check taint facts --rules rules.toml").stdout;
    assert_mentions(
        &text,
        &["main.x:2: error: input from `read` reaches a command in `run`", "main.x:1: input comes from", "`same`"],
    );
}

/// Without contexts, one helper joins every source to every sink.
#[test]
fn each_of_thousands_of_findings_has_its_path() {
    let mut program = "Entry: main\nFormalArg: same,0,same/p\nFormalReturn: same,same/p".to_owned();
    program.extend((0..50).map(|at| {
        format!(
            "\nSCall: read,read{at},main; same,same{at},main; run,run{at},main
            ActualReturn: read{at},in{at}; same{at},out{at}
            ActualArg: same{at},0,in{at}; run{at},0,out{at}"
        )
    }));
    let workspace = Workspace::with_facts(&program);
    workspace.write("rules.toml", "[[source]]\nmethod = 'read'\n[[sink]]\nmethod = 'run'");
    let text = workspace.run("check taint facts --rules rules.toml -a context-insensitive").stdout;
    assert_mentions(&text, &["2,500 flows"]);
    assert_eq!(text.matches("passes it to `p` of `same`").count(), 2_500);
    assert_eq!(text.matches("does not tell this call from").count(), 2_450);
}

#[test]
fn what_a_call_throws_has_its_input_unless_it_is_quiet() {
    let workspace = Workspace::with_facts(
        "Entry: main
        SCall: read,read1,main; parse,parse1,main; run,run1,main
        ActualReturn: read1,text
        ActualArg: parse1,0,text; run1,0,failure
        CallThrow: parse1,try
        Catch: try,Failure,failure,
        ApplicationType: Main",
    );
    for (quiet, summary) in [("", "1 flow,"), ("quiet = 'parse'", "0 flows,")] {
        workspace.write("rules.toml", format!("{quiet}\n[[source]]\nmethod = 'read'\n[[sink]]\nmethod = 'run'"));
        assert_mentions(&workspace.run("check taint facts --rules rules.toml").stdout, &[summary]);
    }
}

#[test]
fn bad_rules_are_refused_with_their_line() {
    let workspace = Workspace::with_facts("Entry: main\nSCall: <a.B: void run(java.lang.String)>,run1,main");
    for (rules, line, phrase) in [
        ("[[source]\n", 1, "TOML"),
        ("[[source]]\nmehtod = 'a'", 2, "unknown field `mehtod`"),
        ("\n[[source]]\nat = 0", 2, "must say"),
        ("[[sink]]\nmethod = 'run'\nat = 'result'", 3, "not the `result`"),
        ("[[sink]]\nmethod = 'run'\nat = 'first'", 3, "`first` names no value"),
        ("[[sink]]\nmethod = 'run'\nat = -1", 3, "an argument's number"),
        ("[[sink]]\nmethod = 'a.{B.run'", 2, "not closed"),
        ("[[sink]]\nmethod = 'B.run'\nat = 1", 1, "`B.run` has no argument 1"),
        ("[[source]]\nmethod = 'a.B.run(String)'", 1, "`B.run` returns `void`"),
        ("[[sanitizer]]\nmethod = 'run'\nkind = 'sqll'", 3, "no sink is of kind `sqll`"),
        ("[[transfer]]\nmethod = 'run'\nfrom = 0", 1, "only one of"),
        (&format!("[[sink]]\nmethod = '{}'", "{a|b}".repeat(40)), 2, "more than 2,048"),
    ] {
        workspace.write("rules.toml", rules);
        workspace.refuses("check taint facts --rules rules.toml", &[&format!("rules.toml:{line}\n"), phrase]);
    }
    workspace.refuses("check taint facts --rules absent.toml", &["cannot read `absent.toml`"]);
    workspace.refuses("check taint facts -a cha", &["needs sets"]);
}
