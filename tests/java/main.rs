//! Tests of the JVM front end: a test for each annotated program under `programs/`, and tests of its inputs.

mod annotated;
mod assembler;
mod bootstraps;
mod class_bytes;
#[path = "../common/mod.rs"]
mod common;
mod inputs;
mod large_methods;
mod limits;
mod support;
mod taint;
mod toolchain;
#[path = "../../benches/jvm/touched.rs"]
mod touched;

use libtest_mimic::{Arguments, Trial};

fn main() {
    let has_jdk = toolchain::toolchain(0).is_some();
    if !has_jdk {
        common::skip("a JDK");
    }
    let trial = |&(name, test): &(&str, fn())| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    let with_jdk = inputs::TESTS.iter().chain(taint::TESTS).map(trial).map(|trial| trial.with_ignored_flag(!has_jdk));
    let by_hand = [class_bytes::TESTS, bootstraps::TESTS, large_methods::TESTS, limits::TESTS];
    let trials = annotated::trials().chain(with_jdk).chain(by_hand.into_iter().flatten().map(trial));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
