//! Damaged result folders under every query and the report.

use std::path::Path;

use pointsto::Solver;
use pointsto::input::Program;
use pointsto::output::{Options, ResultFolder};
use pointsto::query::Results;
use serde_json::{Value, json};

use crate::driver::{Files, Rng, folder, fuzz};

/// A result folder whose manifest has no checksums, so that damage reaches the code behind them.
fn unguarded(input: &str, analysis: &str) -> Files {
    let (mut program, scratch) = (Program::open(input).unwrap(), tempfile::tempdir().unwrap());
    let solution = program.solve(&Solver::new(analysis.parse().unwrap())).unwrap();
    let summary = || json!({"program": input, "options": {"analysis": analysis}, "call_edges": 2});
    let results = ResultFolder::new(scratch.path(), &[]).unwrap();
    results.write(program.facts(), &solution, &Options::default(), summary).unwrap();
    let mut files = folder(&scratch);
    let bytes = files.get_mut(Path::new(".pointsto-manifest")).unwrap();
    let mut manifest: Value = serde_json::from_slice(bytes).unwrap();
    manifest["files"].as_object_mut().unwrap().values_mut().for_each(|checksum| *checksum = Value::Null);
    *bytes = manifest.to_string().into();
    files
}

/// Most numbers in the index are one small byte.
fn change_a_number(files: &mut Files, rng: &mut Rng) {
    let numbers = files.get_mut(Path::new(".pointsto-index")).into_iter().flatten().filter(|byte| **byte < 32);
    if let Some(number) = rng.choice(Vec::from_iter(numbers)) {
        *number = rng.choice([0, 1, 2, *number + 1, 127]).unwrap();
    }
}

#[test]
fn result_folders() {
    fuzz(|fuzzer| {
        let seeds = [unguarded("facts/boxes", "1-object"), unguarded("facts/pointers.pts", "flow-sensitive")];
        fuzzer.cases(200).mutation(change_a_number).run(&seeds, |case| {
            #[cfg(feature = "sql")]
            {
                let table = case.pick(&["VarPointsTo", "FieldPointsTo", "PointsToAt", "Locations"]);
                let go_on = |_: &[String]| std::ops::ControlFlow::Continue(());
                let _ = pointsto::query::sql(&case.folder, &format!("SELECT * FROM {table}"), go_on);
            }
            let results = Results::open(&case.folder)?;
            let line = *case.pick(&[None, Some("4"), Some("pointers.pts:5")]);
            for name in ["a", "p", "x", "main", "set", "this", "main/left", "apple", "pointers.pts:4/q", "é/", ""] {
                let _ = (results.points_to_at(name, line), results.alias_at(name, "q", line), results.pointed_by(name));
                let _ = (results.callers(name), results.callees(name));
            }
            results.report().map(drop)
        });
    });
}
