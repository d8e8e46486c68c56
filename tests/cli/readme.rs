//! The commands of the README run as written, and print what it shows under them.

use std::path::Path;
use std::process::Command;

use crate::common;
use crate::workspace::{Workspace, assert_mentions};

/// A command in an indented block, with the lines that follow it there.
struct Example {
    arguments: &'static str,
    shown: Vec<&'static str>,
}

fn examples() -> Vec<Example> {
    let mut examples = Vec::<Example>::new();
    for line in include_str!("../../README.md").lines().filter_map(|line| line.strip_prefix("    ")) {
        match line.strip_prefix("pointsto ").or(line.strip_prefix("cargo run --release -- ")) {
            Some(arguments) => examples.push(Example { arguments, shown: Vec::new() }),
            None if ["cargo test", "cargo install --locked --path ."].contains(&line) => {}
            None => examples.last_mut().unwrap().shown.push(line.strip_prefix("# ").expect("a command or its output")),
        }
    }
    examples
}

/// Runs the examples that do or do not need `tool`. Those that use the results of one follow it.
fn run_examples(tool: Option<&str>) {
    if let Some(tool) = tool.filter(|tool| Command::new(tool).arg("--version").output().is_err()) {
        return common::skip(&format!("`{tool}`"));
    }
    let (workspace, repository) = (Workspace::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    for entry in ["facts", "examples"].iter().flat_map(|folder| walkdir::WalkDir::new(repository.join(folder))) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            workspace.write(path.strip_prefix(repository).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        }
    }
    let (mut needed, mut count) = (None, 0);
    for Example { arguments, shown } in examples() {
        if arguments.starts_with("analyze") || arguments.starts_with("check") {
            let tools = [(".java", "javac"), (".c", "clang")];
            needed = tools
                .into_iter()
                .find(|(ending, _)| arguments.split(' ').any(|word| word.ends_with(ending)))
                .map(|it| it.1);
        }
        if needed == tool {
            let outcome = workspace.run(arguments);
            assert_eq!(outcome.status, Some(arguments.starts_with("check").into()), "{arguments}: {}", outcome.stderr);
            assert_mentions(&outcome.stdout, &shown);
            count += shown.len();
        }
    }
    assert!(count > 0, "the README shows no output of these commands");
}

#[test]
fn the_commands_on_facts() {
    run_examples(None);
}

#[test]
fn the_commands_on_java() {
    run_examples(Some("javac"));
}

#[test]
fn the_commands_on_c() {
    run_examples(Some("clang"));
}

#[test]
fn its_table_lists_every_page_of_the_manual() {
    for page in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap() {
        let name = page.unwrap().file_name().into_string().unwrap();
        assert!(
            !name.ends_with(".md") || include_str!("../../README.md").contains(&format!("[{name}](docs/{name})")),
            "{name}"
        );
    }
}
