//! `why` and the checks on chains, hierarchies and heaps that are far longer than a stack is deep.

use crate::workspace::{Workspace, assert_mentions};

const LENGTH: usize = 20_000;
const DEPTH: usize = 20_000;

/// `read()` is also a source, and `run(..)` a sink.
const ENDS: &str = "
    Entry: main
    Alloc: v0,apple,main; main/other,pear,main
    HeapType: apple,A; pear,B
    Subtype: A,Object; B,Object
    SCall: read,read1,main
    ActualReturn: read1,v0";

/// A program in which `link(at, next)` takes what `v{at}` holds to `v{next}`, and the last one is cast and run.
fn chain(last_method: &str, link: impl Fn(usize, usize) -> String) -> Workspace {
    let mut program =
        format!("{ENDS}\nCast: end,v{LENGTH},B\nSCall: run,run1,{last_method}\nActualArg: run1,0,v{LENGTH}");
    program.extend((0..LENGTH).map(|at| format!("\n{}", link(at, at + 1))));
    let workspace = Workspace::analysed(&program, "--relations Reachable");
    workspace.write("rules.toml", "[[source]]\nmethod = 'read'\n[[sink]]\nmethod = 'run'");
    workspace
}

/// Expects an answer with these phrases that is short enough to read.
#[track_caller]
fn answers(workspace: &Workspace, command: &str, phrases: &[&str]) {
    let outcome = workspace.run(command);
    assert!(matches!(outcome.status, Some(0 | 1)), "{command}: {}", outcome.stderr);
    assert!(outcome.stdout.lines().count() < 500, "{command} prints {} lines", outcome.stdout.lines().count());
    assert_mentions(&outcome.stdout, phrases);
}

#[track_caller]
fn shows_both_ends(workspace: &Workspace) {
    let (first, last) = ("`v0 = new A`", &format!("v{LENGTH}"));
    answers(workspace, &format!("why out points-to {last} apple"), &[first, "steps are left out"]);
    answers(workspace, "why out points-to end apple", &[first, "fails the cast to `B`"]);
    answers(workspace, "check casts facts", &[first, "left out", last, "it is cast to B"]);
    answers(workspace, "check taint facts --rules rules.toml", &["input comes from `read`", "1 flow,"]);
}

#[test]
fn a_long_chain_of_copies() {
    let workspace = chain("main", |at, next| format!("Move: v{next},v{at}"));
    shows_both_ends(&workspace);
    answers(&workspace, "check casts facts -a steensgaard", &["`v0 = new A`", "left out"]);
    let rows = workspace.ok(&format!("why out points-to v{LENGTH} apple --format csv")).stdout;
    assert_eq!(rows.lines().count(), LENGTH + 2);
}

#[test]
fn a_long_chain_of_calls() {
    let workspace = chain(&format!("m{LENGTH}"), |at, next| {
        let caller = if at == 0 { "main".to_owned() } else { format!("m{at}") };
        format!(
            "SCall: m{next},call{at},{caller}; dead{next},never{at},dead{at}
            ActualArg: call{at},0,v{at}
            FormalArg: m{next},0,v{next}"
        )
    });
    shows_both_ends(&workspace);
    answers(&workspace, &format!("why out reachable m{LENGTH}"), &["`main` is an entry", "left out"]);
    answers(&workspace, &format!("why out reachable dead{LENGTH}"), &["left out", "`dead0` has no reachable caller"]);
}

#[test]
fn a_long_way_through_one_field_of_many_objects() {
    shows_both_ends(&chain("main", |at, next| {
        format!("Alloc: b{at},box{at},main\nStore: b{at},item,v{at}\nLoad: v{next},b{at},item")
    }));
}

#[test]
fn a_long_list_whose_nodes_each_have_their_own_method() {
    for (links, verdicts) in [
        (&["next"][..], "1 local, 20,000 caller"),
        (&["back"], "20,001 local, 0 caller"),
        (&["next", "back"], "1 local, 20,000 caller"),
    ] {
        let mut program = "Entry: m0\nAlloc: n0,node0,m0".to_owned();
        for (at, next) in (0..LENGTH).zip(1..) {
            program += &format!(
                "\nSCall: m{next},call{at},m{at}\nActualArg: call{at},0,n{at}\nFormalArg: m{next},0,p{next}
                Alloc: n{next},node{next},m{next}"
            );
            program.extend(links.iter().map(|&field| match field {
                "next" => format!("\nStore: p{next},next,n{next}"),
                _ => format!("\nStore: n{next},back,p{next}"),
            }));
        }
        let text = Workspace::with_facts(&program).run("check escape facts").stdout;
        assert_mentions(text.lines().last().unwrap_or_default(), &[verdicts]);
    }
}

#[test]
fn deep_and_cyclic_hierarchies() {
    for top in ["Object", &format!("T{DEPTH}")] {
        let mut program = format!(
            "{ENDS}
            Alloc: deep,bottom,main
            HeapType: bottom,T{DEPTH}
            Subtype: T0,{top}
            Lookup: T0,go,T0.go; B,go,B.go
            MethodOwner: T0.go,T0; B.go,B
            VCall: deep,go,call,main
            ReceiverType: call,T1
            Cast: narrow,deep,B; wide,deep,T0
            SCall: run,run1,main
            ActualArg: run1,0,v0"
        );
        program.extend((0..DEPTH).map(|at| format!("\nSubtype: T{},T{at}", at + 1)));
        let workspace = Workspace::analysed(&program, "");
        workspace.write("rules.toml", "[[source]]\nmethod = 'read'\n[[sink]]\nmethod = 'run'");
        answers(&workspace, "check casts facts", &["1 of 2 casts may fail"]);
        answers(&workspace, "check calls facts", &["1 devirtualisable"]);
        answers(&workspace, "check escape facts", &["3 allocations"]);
        answers(&workspace, "check taint facts --rules rules.toml", &["1 flow,"]);
        answers(&workspace, "why out reachable T0.go", &["calls `T0.go` on `bottom`"]);
        answers(&workspace, "why out reachable B.go", &["`B.go` has no reachable caller"]);
        answers(&workspace, "why out points-to narrow bottom", &["fails the cast to `B`"]);
    }
}
