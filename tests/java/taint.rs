//! Taint on the web application under `shop/`. Each handler `badKindWhat` has a flow of that kind, and its twin
//! `goodKindWhat` has none.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use pointsto::Solver;
use pointsto::clients::{self, Finding, TaintOptions, TaintRules};
use pointsto::input::{Inputs, Program};
use pointsto::output::Scope;

use crate::support::{files_under, tests};
use crate::toolchain::{toolchain, write_stubs};

tests!(
    taint_tells_handlers_from_their_twins,
    taint_needs_neither_frameworks_nor_invokedynamic,
    taint_reaches_a_handler_of_exceptions_in_their_message
);

fn shop() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java/shop")
}

fn sources() -> Vec<PathBuf> {
    files_under(&shop()).into_iter().filter(|file| file.extension().is_some_and(|it| it == "java")).collect()
}

/// Compiles files of the package `shop` into `application`, and the frameworks into `frameworks`.
fn compile(sources: Vec<PathBuf>, options: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let stubs = write_stubs(include_str!("shop/stubs.txt"), &folder.path().join("stubs"));
    let [application, frameworks] = ["application", "frameworks"].map(|name| folder.path().join(name));
    toolchain(17).unwrap().compile_with(options, &[sources, stubs].concat(), &frameworks).unwrap();
    std::fs::rename(frameworks.join("shop"), application).unwrap();
    folder
}

fn handlers_in(text: &str) -> impl Iterator<Item = String> {
    let is_handler = |word: &&str| {
        ["bad", "good"]
            .iter()
            .any(|start| word.strip_prefix(start).is_some_and(|it| it.starts_with(char::is_uppercase)))
    };
    text.split(|c: char| !c.is_alphanumeric()).filter(is_handler).map(str::to_owned)
}

/// Each row is a flow's kind, source and sink.
fn assert_exact(rows: &[[&str; 3]]) {
    let texts: Vec<_> = sources().iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let all: BTreeSet<_> = texts.iter().flat_map(|text| handlers_in(text)).collect();
    let vulnerable: BTreeSet<_> = all.iter().filter(|name| name.starts_with("bad")).cloned().collect();
    assert!(vulnerable.len() >= 60 && all.len() == 2 * vulnerable.len());

    let (mut found, mut wrong) = (BTreeSet::new(), Vec::new());
    for row @ [kind, source, sink] in rows {
        let handler = handlers_in(source).next().unwrap_or_default();
        let is_expected = handler.to_lowercase().starts_with(&format!("bad{kind}"));
        if is_expected && handlers_in(sink).all(|other| other == handler) {
            found.insert(handler);
        } else {
            wrong.push(row);
        }
    }
    let missed: Vec<_> = vulnerable.difference(&found).collect();
    assert!(missed.is_empty() && wrong.is_empty(), "missed: {missed:#?}\nfalse alarms: {wrong:#?}");
}

fn taint_tells_handlers_from_their_twins() {
    let folder = compile(sources(), &[]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_pointsto"));
    command.args(["check", "taint", "application", "--lib", "frameworks", "--format", "csv", "--jdk"]);
    command.arg(&toolchain(17).unwrap().home).arg("--rules").arg(shop().join("rules.toml"));
    let output = command.current_dir(folder.path()).output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(1), ""));
    let rows: Vec<_> = csv::Reader::from_reader(&*output.stdout).into_records().map(Result::unwrap).collect();
    assert_exact(&rows.iter().map(|row| [&row[0], &row[1], &row[2]]).collect::<Vec<_>>());
}

fn taint_needs_neither_frameworks_nor_invokedynamic() {
    let folder = compile(sources(), &["-XDstringConcat=inline"]);
    let mut inputs = Inputs { paths: vec![folder.path().join("application")], ..Inputs::default() };
    inputs.jvm.jdk = pointsto::jvm::Jdk::Home(toolchain(17).unwrap().home.clone());
    let mut program = Program::load(&inputs).unwrap();
    let solution = program.solve(&Solver::new("context-insensitive".parse().unwrap())).unwrap();
    let rules = TaintRules::load(&[shop().join("rules.toml")], true).unwrap();
    let options = TaintOptions { with_contexts: true, scope: Scope::App };
    let (findings, warnings) = clients::taint(program.facts(), &solution, &rules, options).unwrap();
    assert_eq!(warnings, []);
    assert_exact(&findings.list.iter().map(|it| [0, 1, 2].map(|at| &*it.cells[at])).collect::<Vec<_>>());

    for Finding { path, place, subject, .. } in &findings.list {
        assert!(place.is_some() && path[0].place.is_some() && path[path.len() - 1].place == *place, "{subject}");
        assert!(
            path.iter().all(|step| !step.statement.contains("<taint") && !step.statement.contains("<label")),
            "{path:#?}"
        );
    }
    let through_service = findings.list.iter().find(|it| it.subject.contains("badSqlService")).unwrap();
    let places = through_service.path.iter().filter_map(|step| step.place.as_ref());
    let mut files: Vec<_> = places.map(|place| &*place.file).collect();
    files.dedup();
    assert_eq!(files, ["shop/Parameters.java", "shop/Support.java", "shop/Parameters.java"]);
}

/// Such a handler gets the failures of all others, so it cannot be among the twins.
fn taint_reaches_a_handler_of_exceptions_in_their_message() {
    let source = tempfile::tempdir().unwrap();
    let file = source.path().join("Orders.java");
    let text = "package shop;
        import org.springframework.web.bind.annotation.*;
        @RestController public class Orders {
            @GetMapping public int badResponseParsed(@RequestParam String count) { return Integer.parseInt(count); }
            @GetMapping public int goodResponseParsed(@RequestParam String count) { return count.trim().length(); }
            @ExceptionHandler public String explain(NumberFormatException failure) { return failure.getMessage(); }
        }";
    std::fs::write(&file, text).unwrap();
    let folder = compile(vec![file], &[]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_pointsto"));
    command.args(["check", "taint", "application", "--jdk", "none", "--format", "csv"]).current_dir(folder.path());
    let rows = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert_eq!(handlers_in(&rows).collect::<Vec<_>>(), ["badResponseParsed"], "{rows}");
}
