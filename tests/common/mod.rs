//! What every test binary shares.

use std::io::{self, Write};
use std::{env, thread};

/// Says that the running test, or else those that need it, cannot run without `what`. CI skips nothing.
pub fn skip(what: &str) {
    let tests = thread::current().name().filter(|&name| name != "main").unwrap_or("the tests that need it").to_owned();
    assert!(env::var_os("CI").is_none(), "cannot run {tests} without {what}");
    // The harness would hide what `eprintln!` prints in a test that passes.
    io::stderr().write_all(format!("skipped for want of {what}: {tests}\n").as_bytes()).unwrap();
}
