//! Files of taint rules. Those that load are applied to a small program.

use std::fs;

use pointsto::clients::{TaintOptions, TaintRules, taint};
use pointsto::input::Program;
use pointsto::output::Scope;
use pointsto::{Analysis, Solver};

use crate::driver::{Files, Rng, file, fuzz};

/// `box = new Box(); box.put(In.read()); Out.run(Text.clean(box.item), input)`, where `input` is annotated.
const PROGRAM: [(&str, &str); 11] = [
    ("Entry", "<a.Main: void main(a.Text)>"),
    ("FormalArg", "<a.Main: void main(a.Text)>\t0\tinput"),
    ("Annotation", "<a.Main: void main(a.Text)>\ta.Untrusted\t0"),
    ("Alloc", "box\tnew a.Box\t<a.Main: void main(a.Text)>"),
    ("HeapType", "new a.Box\ta.Box"),
    ("Lookup", "a.Box\tvoid put(a.Text)\t<a.Box: void put(a.Text)>"),
    ("VCall", "box\tvoid put(a.Text)\tput\t<a.Main: void main(a.Text)>"),
    (
        "SCall",
        "<a.In: a.Text read()>\tread\t<a.Main: void main(a.Text)>
         <a.Text: a.Text clean(a.Text)>\tclean\t<a.Main: void main(a.Text)>
         <a.Out: void run(a.Text,a.Text)>\trun\t<a.Main: void main(a.Text)>",
    ),
    ("ActualArg", "put\t0\ttext\nclean\t0\theld\nrun\t0\tcleaned\nrun\t1\tinput"),
    ("ActualReturn", "read\ttext\nclean\tcleaned"),
    ("Load", "held\tbox\t<a.Box: a.Text item>"),
];

const RULES: &str = r#"opaque = ["a.B*"]
[kinds]
log = "the log"
[[source]]
method = ["a.In.{read|take}", "<a.In: a.Text read()>"]
at = "result"
[[source]]
annotation = "a.Untrusted"
[[sink]]
method = "a.*.run(Text, Text)"
at = [0, 1]
kind = "log"
[[sanitizer]]
method = "Text.clean"
kind = ["log"]
[[transfer]]
method = "Box.put"
from = 0
to = "this.item"
"#;

/// Adds a table that is good TOML, whatever else it is.
fn add_rule(files: &mut Files, rng: &mut Rng) {
    const METHODS: &[&str] = &["a.In.read", "*.put", "a.*.*", "{clean|run}", "Out.run(*, Text)", "main", "Box.<init>"];
    const VALUES: &[&str] = &["0", "0", "result", "this", "args", "0.*", "this.item", "result.item.item", "0[]", "1"];
    type Key = (&'static str, &'static [&'static str]);
    let tables: [(&str, &[Key]); 6] = [
        ("source", &[("method", METHODS), ("at", VALUES)]),
        ("source", &[("annotation", &["a.Untrusted", "*"])]),
        ("sink", &[("method", METHODS), ("at", VALUES), ("kind", &["log", "sql"])]),
        ("sanitizer", &[("method", METHODS)]),
        ("sanitizer", &[("type", &["a.Text", "a.*"])]),
        ("transfer", &[("method", METHODS), ("from", VALUES), ("to", VALUES)]),
    ];
    let (table, keys) = rng.choice(tables).unwrap();
    let keys: String =
        keys.iter().map(|&(key, values)| format!("{key} = '{}'\n", rng.choice(values).unwrap())).collect();
    files.values_mut().for_each(|file| file.extend(format!("[[{table}]]\n{keys}").bytes()));
}

#[test]
fn taint_rules() {
    fuzz(|fuzzer| {
        let facts = tempfile::tempdir().unwrap();
        PROGRAM.iter().for_each(|(name, rows)| fs::write(facts.path().join(format!("{name}.tsv")), rows).unwrap());
        let mut program = Program::open(facts.path()).unwrap();
        let solution = program.solve(&Solver::new(Analysis::default())).unwrap();
        let words = ["*", "{", "}", "|", "..", "[]", ".*", "this", "args", "type", "mark", "other_than", "<init>"];
        fuzzer.cases(80).words(&words).mutation(add_rule).run(&[file("rules.toml", RULES)], |case| {
            let rules = TaintRules::load(&[case.path("rules.toml")], *case.pick(&[false, true]))?;
            let options = TaintOptions { with_contexts: true, scope: Scope::App };
            taint(program.facts(), &solution, &rules, options).map(drop)
        });
    });
}
