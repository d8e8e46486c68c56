//! The textbook notation.

use std::path::Path;

use crate::driver::{Files, Rng, file, fuzz};

const NAME: &str = "book.pts";
const SEEDS: [&str; 3] = [
    include_str!("../../facts/pointers.pts"),
    "*p = 1; *q = 2 # inputs\nuse(*p)\nr := p->f /* a\n comment */ ; r = ∗q\nuse(r.f)\n",
    "p = &x\nq = new T()\nwhile (c) {\n  q.f = p\n  if (d) { p = q.f } else if (e) { *p = q } else { p = null }\n  \
     x = *p\n}\nuse(*p)\n",
];

/// Puts in a well-formed line.
fn add_line(files: &mut Files, rng: &mut Rng) {
    let Some(text) = files.get_mut(Path::new(NAME)) else { return };
    let mut statement = || {
        let [a, b] = [(); 2].map(|()| ["p", "q", "r", "x"][rng.usize(..4)]);
        let forms = ["A = &B", "A = B", "A = *B", "*A = B", "A = new T", "A = B.f", "A.f = B", "*A = 1", "use(*A)"];
        forms[rng.usize(..forms.len())].replace('A', a).replace('B', b)
    };
    let (first, second) = (statement(), statement());
    let line = match rng.u8(..4) {
        0 => format!("while (c) {{ {first}; {second} }}\n"),
        1 => format!("if (c) {{ {first} }} else {{ {second} }}\n"),
        _ => format!("{first}; {second}\n"),
    };
    let starts: Vec<_> = (0..=text.len()).filter(|&at| at == 0 || text[at - 1] == b'\n').collect();
    let at = starts[rng.usize(..starts.len())];
    text.splice(at..at, line.into_bytes());
}

#[test]
fn notation() {
    fuzz(|fuzzer| {
        let (seeds, words) = (SEEDS.map(|text| file(NAME, text)), ["\r", "NULL", "main", "<unknown>", "'", "²"]);
        fuzzer.cases(400).words(&words).mutation(add_line).run(&seeds, |case| crate::llvm::follow(&case.path(NAME)));
    });
}
