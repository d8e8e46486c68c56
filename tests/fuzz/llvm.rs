//! Textual LLVM IR: written by hand, and as clang writes it.

use std::path::Path;
use std::process::Command;

use pointsto::input::Program;
use pointsto::{Result, Solver, clients};

use crate::driver::{Case, Files, Rng, file, fuzz};

const NAME: &str = "main.ll";
const NUMBERS: [&str; 9] = [
    "0",
    "1",
    "-1",
    "255",
    "1073741824",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
];

/// Solves with and without order, and asks all that depends on order.
pub fn follow(path: &Path) -> Result<()> {
    let mut program = Program::open(path)?;
    program.solve(&Solver::new("flow-sensitive".parse()?))?;
    let solution = program.solve(&Solver::new("andersen".parse()?))?;
    clients::must_point_to(program.facts(), &solution);
    clients::loads(program.facts(), &solution).map(drop)
}

/// Replaces a name or number by another of its kind, which keeps the syntax and breaks what the IR promises.
fn swap_token(files: &mut Files, rng: &mut Rng) {
    let Some(bytes) = files.get_mut(Path::new(NAME)) else { return };
    let text = String::from_utf8_lossy(bytes).into_owned();
    let kind = |token: &str| token.chars().next().map(|first| if first.is_ascii_digit() { '0' } else { first });
    let wanted = rng.choice(['%', '%', '%', '@', '!', '0', 'i']);
    let tokens = text.split(|c: char| c.is_whitespace() || ",()[]{}<>*".contains(c));
    let tokens: Vec<_> = tokens.filter(|token| kind(token) == wanted).collect();
    let Some(at) = rng.choice(0..tokens.len()) else { return };
    // A name from nearby is more likely in scope.
    let near = tokens[(at + rng.usize(..16)).saturating_sub(8).min(tokens.len() - 1)];
    let new = if wanted == Some('0') { NUMBERS[rng.usize(..NUMBERS.len())] } else { near };
    let start = tokens[at].as_ptr().addr() - text.as_ptr().addr();
    *bytes = [&text[..start], new, &text[start + tokens[at].len()..]].concat().into_bytes();
}

fn check(case: &Case) -> Result<()> {
    follow(&case.path(NAME))
}

#[test]
fn llvm_by_hand() {
    fuzz(|fuzzer| {
        let seeds = [include_str!("ir/opaque.ll"), include_str!("ir/typed.ll")].map(|text| file(NAME, text));
        let words = ["undef", "null", "void", "{}", "volatile", "invoke", "unreachable", "ifunc", "weak", "%\"\"", "é"];
        fuzzer.cases(400).words(&words).mutation(swap_token).run(&seeds, check);
    });
}

#[test]
fn llvm_from_clang() {
    if Command::new("clang").arg("--version").output().is_err() {
        return crate::common::skip("clang");
    }
    fuzz(|fuzzer| {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c");
        let sources = crate::driver::folder(root.join("programs")).into_keys();
        let compile = |source: &Path, level: &str| {
            let mut clang = Command::new("clang");
            clang.current_dir(root.join("programs")).args(["-S", "-emit-llvm", "-g", "-w", "-I..", "-o", "-", level]);
            let output = clang.arg(source).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            file(NAME, output.stdout)
        };
        let seeds: Vec<_> = sources.flat_map(|source| ["-O0", "-O2"].map(|level| compile(&source, level))).collect();
        fuzzer.cases(200).mutation(swap_token).run(&seeds, check);
    });
}
