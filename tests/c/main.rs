//! Tests of the C front end: each annotated program under `programs/` with each compiler, and tests of its inputs.

mod annotated;
#[path = "../common/mod.rs"]
mod common;
mod extreme;
mod inputs;
mod order;
#[allow(dead_code)]
#[path = "../cli/workspace.rs"]
mod workspace;

use std::process::Command;

use libtest_mimic::{Arguments, Trial};

fn is_installed(tool: &str) -> bool {
    Command::new(tool).arg("--version").output().is_ok_and(|output| output.status.success())
}

fn main() {
    let has_clang = is_installed("clang") && is_installed("llvm-dis");
    if !has_clang {
        common::skip("`clang` and `llvm-dis`");
    }
    // The text of the IR differs between versions.
    let newest = (15..40).rev().map(|version| format!("clang-{version}")).find(|clang| is_installed(clang));
    if has_clang && newest.is_none() {
        common::skip("a `clang-15` or later beside the default one");
    }
    let compilers = ["clang".to_owned()].into_iter().chain(newest);
    let trial = |&(name, test): &(&str, fn())| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    let with_clang = compilers.flat_map(annotated::trials).chain(inputs::WITH_CLANG.iter().map(trial));
    let trials = with_clang
        .map(|trial| trial.with_ignored_flag(!has_clang))
        .chain(inputs::OF_IR.iter().chain(extreme::TESTS).map(trial));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
