//! `why`, on fact folders and, where there is a JDK, on Java.

use std::fs;

use crate::workspace::{IDENTITY, Workspace, assert_mentions};

impl Workspace {
    fn why(&self, question: &str) -> String {
        self.ok(&format!("why out {question}")).stdout
    }

    /// The numbered lines and the reasons of an answer, without their labels.
    fn steps(&self, question: &str) -> Vec<String> {
        let step = |line: &str| {
            let (label, rest) = line.trim().split_once(' ')?;
            (label == "-" || label.strip_suffix('.')?.parse::<u32>().is_ok()).then(|| rest.to_owned())
        };
        self.why(question).lines().filter_map(step).collect()
    }

    /// Checks that the answer has exactly one step for each phrase, in their order.
    fn explains(&self, question: &str, phrases: &[&str]) {
        let steps = self.steps(question);
        let fits =
            steps.len() == phrases.len() && steps.iter().zip(phrases).all(|(step, phrase)| step.contains(phrase));
        assert!(fits, "`{question}` gives {steps:#?}, not {phrases:#?}");
    }
}

#[test]
fn a_chain_holds_under_the_contexts_of_the_run() {
    let merged = Workspace::analysed(IDENTITY, "");
    let mixed_up = "`y = id(b)` gets it from `id`; the analysis does not tell this call from `id(a)`";
    merged.explains("points-to y apple", &["`a = new A`", "`id(a)` passes it to `p` of `id`", "`return p`", mixed_up]);
    merged.explains("points-to last pear", &["`b = new B`", "`id(b)`", "`return p`", "`y = id(b)`", "`last = y`"]);
    merged.explains("reachable B.run", &["`main` is an entry", "Main.java:5: `x.run()` calls `B.run` on `pear`"]);

    let apart = Workspace::analysed(IDENTITY, "-a 1-call-site");
    assert_mentions(&apart.why("points-to x apple"), &["`main/x` may point to `apple`", "in id, context [call1]"]);
    apart.explains("points-to y apple", &["`a = new A`", "`id(a)`", "`id` returns it only in other contexts"]);
    let other_target = "has no receiver that runs `B.run`: it calls `A.run`";
    apart.explains("reachable B.run", &["is an entry", other_target, "does not get there", "only in other contexts"]);
}

#[test]
fn a_longer_chain_is_preferred_if_it_leaves_a_method_where_it_came_in() {
    let workspace = Workspace::analysed(&format!("{IDENTITY}\nMove: main/b,main/a"), "");
    let steps = ["`a = new A`", "`b = a`", "`id(b)` passes it", "`return p`", "`y = id(b)`"];
    workspace.explains("points-to y apple", &steps);
}

#[test]
fn the_chain_of_a_member_starts_at_its_object() {
    let program = "
        Alloc: s,pair
        Layout: pair,24,pair+?
        Member: pair,0,pair,; pair,8,pair.second,; pair,16,pair.third,
        FieldAddress: second,s,8,0,1; third,second,8,0,1
        Move: p,third";
    let steps =
        ["`s = &pair`", "gives `pair.second` for `pair`", "gives `pair.third` for `pair.second`", "`p = third`"];
    Workspace::analysed(program, "").explains("points-to p pair.third", &steps);
}

#[test]
fn csv_has_the_rows_behind_each_step() {
    let answer = Workspace::analysed(IDENTITY, "-a 1-call-site").why("points-to id/p pear --format csv");
    let rows: Vec<_> = answer.lines().collect();
    assert_eq!(rows[0], "step,statement,effect,file,line,method,context,from,to,model,facts");
    assert!(
        rows[2].ends_with(r#"main/b,id/p @ [call2],,"ActualArg(call2, 0, main/b); FormalArg(id, 0, id/p)""#),
        "{answer}"
    );
}

#[test]
fn every_kind_of_analysis_says_what_it_can() {
    let program = "Alloc: a,apple; b,pear; box,cell\nMove: c,a; c,b\nStore: box,left,a\nLoad: got,box,right";
    let against = "`c = a` unification also passes it against this statement";
    Workspace::analysed(program, "-a steensgaard").explains("points-to a pear", &["`b = &pear`", "`c = b`", against]);
    let one_cell = ["`a = &apple`", "`box.left = a` stores it in the one cell", "`got = box.right`"];
    Workspace::analysed(program, "--field-insensitive").explains("points-to got apple", &one_cell);

    for analysis in ["cha", "rta"] {
        let workspace = Workspace::analysed(IDENTITY, &format!("-a {analysis}"));
        workspace.explains("reachable A.run", &["is an entry", "`x.run()` calls `A.run`"]);
        workspace.refuses("why out points-to x apple", &["only a call graph", "reachable METHOD"]);
    }

    let script = Workspace::new();
    script.write("order.pts", "p = &a\nq = p\np = &b\n");
    script.ok("analyze order.pts -a flow-sensitive -o out");
    script.explains("points-to q a", &["order.pts:1: `p = &a`", "order.pts:2: `q = p`"]);
    script.explains("points-to q b", &["order.pts:3: `p = &b`", "order.pts:2: `q = p`", "in another order"]);
}

#[test]
fn the_trail_ends_at_its_cause() {
    let program = "
        Entry: main
        Alloc: main/a,apple,main; main/one,first,main; main/two,second,main; dead/d,never,dead
        HeapType: apple,A; never,B
        Subtype: A,Object; B,Object
        Lookup: B,run,B.run
        Cast: main/b,main/a,B
        VCall: main/b,run,call,main
        Store: main/one,f,main/a
        Load: main/got,main/two,f
        SCall: deeper,inner,dead; lost,outside,main
        ActualArg: outside,0,main/a
        ActualReturn: outside,main/back
        Gap: outside,main,missing-class,p.Lost";
    let workspace = Workspace::analysed(program, "");
    workspace.explains("points-to b apple", &["`a = new A`", "`b = (B) a` stops it: its type `A` fails the cast"]);
    workspace
        .explains("points-to got apple", &["`a = new A`", "`one.f = a` stores it in no object that `got = two.f`"]);
    workspace.explains("points-to back apple", &["`a = new A`", "`lost(a)` needs the missing class `p.Lost`"]);
    workspace.explains("points-to a never", &["never allocated", "`dead` has no reachable caller"]);
    workspace.explains("points-to a first", &["no statements", "`a = new A` gives it other objects"]);
    workspace.explains("reachable deeper", &["`dead` calls `deeper`, but is itself", "`dead` has no reachable caller"]);
    let empty = ["is an entry", "its receiver `b` is empty", "`b = (B) a` stops every object", "`dead` is unreachable"];
    workspace.explains("reachable B.run", &empty);
}

#[test]
fn names_are_resolved_as_in_queries() {
    let workspace = Workspace::analysed(IDENTITY, "--relations CallGraph");
    assert_mentions(&workspace.why("points-to Main.java:3 Main.java:3"), &["`main/x` may point to `apple`"]);
    workspace.refuses("why out points-to this apple", &["may mean any of 2", "A.run/this"]);
    workspace.refuses("why out points-to x aple", &["no object", "apple"]);
    workspace.refuses("why out reachable run", &["may mean any of 2"]);
    workspace.refuses("why facts reachable main", &["not a result folder"]);
}

#[test]
fn the_inputs_must_be_those_of_the_run() {
    let workspace = Workspace::analysed(IDENTITY, "");
    let elsewhere = workspace.command("why ../out reachable id").current_dir(workspace.path("facts")).output().unwrap();
    assert!(elsewhere.status.success(), "{elsewhere:?}");

    workspace.write("facts/Move.csv", "main/x,main/b\n");
    workspace.refuses("why out reachable id", &["has changed since the analysis", "facts", "analyze again"]);
    fs::remove_dir_all(workspace.path("facts")).unwrap();
    workspace.refuses("why out reachable id", &["is missing", "facts"]);
    workspace.write("out/summary.json", "{");
    workspace.refuses("why out reachable id", &["not the summary", "summary.json"]);
}

const ZOO: &str = "public class Zoo {
    static class Box { Object item;
        void set(Object value) {
            item = value; } }
    static class Oops extends RuntimeException {}
    interface Source { Object get(); }
    static class Config { static Object DEFAULT = make(); static Object make() { return new int[2]; } }
    public static Object echo(Object sound) { return sound; }
    static void fail() {
        Oops oops = new Oops();
        throw oops; }
    static void unused() { alsoUnused(); }
    static void alsoUnused() {}
    public static void main(String[] args) throws Exception {
        Object apple = new long[1];
        Object copy = apple;
        Object either = null;
        if (args.length > 0) either = copy;
        Box box = new Box();
        box.set(copy);
        Object got = box.item;
        Source source = () -> apple;
        Object captured = source.get();
        try { fail(); }
        catch (Oops caught) { caught.hashCode(); }
        Object setting = Config.DEFAULT;
        Object echoed = Zoo.class.getMethod(\"echo\", Object.class).invoke(null, apple);
    }
}";

#[test]
fn java_steps_have_the_statements_and_lines_of_the_source() {
    let workspace = Workspace::new();
    workspace.write("Zoo.java", ZOO);
    if !workspace.javac(&["Zoo.java"]) {
        return;
    }
    workspace.ok("analyze classes --jdk none -a 1-object -o out");
    let (apple, copy) = ("Zoo.java:15: `apple = new long[]`", "Zoo.java:16: `copy = apple`");
    let stored = ["Zoo.java:20: `box.set(copy)`", "Zoo.java:4: `this.item = value`", "Zoo.java:21: `got = box.item`"];
    workspace.explains("points-to got Zoo.java:15", &[&[apple, copy][..], &stored].concat());
    workspace.explains("points-to either Zoo.java:15", &[apple, copy, "Zoo.java:18: `either = copy`"]);
    let thrown = [
        "Zoo.java:10:",
        "Zoo.java:11: `throw oops`",
        "Zoo.java:24: `Zoo.fail()`",
        "Zoo.java:25: `catch (Zoo$Oops caught)`",
    ];
    workspace.explains("points-to caught Zoo.java:10", &thrown);
    assert_mentions(
        &workspace.why("points-to captured Zoo.java:15"),
        &["in the model of lambdas", "23 | Object captured"],
    );
    let initialized =
        ["is an entry", "initialises the class `Zoo$Config`", "when it is initialised", "calls `Zoo$Config.make`"];
    workspace.explains("reachable make", &initialized);
    workspace
        .explains("reachable alsoUnused", &["Zoo.java:12: `Zoo.unused` calls", "`Zoo.unused` has no reachable caller"]);

    workspace.ok("analyze classes --relations Reachable -o out");
    assert_mentions(
        &workspace.why("points-to echoed Zoo.java:15"),
        &["in the model of reflection", "Zoo.java:8: `return sound`"],
    );
    let mut summary: serde_json::Value = serde_json::from_str(&workspace.read("out/summary.json")).unwrap();
    summary["jdk"]["version"] = "JDK 1.1".into();
    workspace.write("out/summary.json", summary.to_string());
    workspace.refuses("why out reachable Config.make", &["the JDK has changed since the analysis, from JDK 1.1"]);
}
