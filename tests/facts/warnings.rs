//! A new front end's mistakes are pointed out, and a folder that only leaves things out is not.

use crate::support::{assert_mentions, folder, read, repository};

const SAMPLES: [&str; 6] = ["pointers", "unify", "identity", "boxes", "lists", "wrappers"];

fn sample(name: &str) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(repository("facts").join(name)).unwrap().map(Result::unwrap);
    entries
        .map(|file| (file.file_name().into_string().unwrap(), std::fs::read_to_string(file.path()).unwrap()))
        .collect()
}

/// The warnings about a sample in which one file's text is changed.
fn warnings_after(name: &str, file: &str, change: impl Fn(&str) -> String) -> Vec<pointsto::Warning> {
    let mut files = sample(name);
    let (_, text) = files.iter_mut().find(|(name, _)| name == file).unwrap();
    *text = change(text);
    read(folder(&files)).unwrap().1
}

#[test]
fn swapped_columns_are_named() {
    let cases = [
        ("pointers", "Alloc.csv", "var", "heap"),
        ("unify", "Move.csv", "to", "from"),
        ("boxes", "Alloc.csv", "var", "heap"),
        ("boxes", "HeapType.csv", "heap", "type"),
        ("boxes", "Store.csv", "field", "from"),
        ("boxes", "Load.csv", "base", "field"),
        ("boxes", "ThisVar.csv", "method", "var"),
        ("boxes", "VCall.csv", "signature", "site"),
        ("boxes", "Lookup.csv", "type", "signature"),
        ("boxes", "ActualReturn.csv", "site", "var"),
        ("lists", "Load.csv", "to", "base"),
    ];
    for (name, file, first, second) in cases {
        // Swapping two headings makes the reader swap the columns under them.
        let warnings = warnings_after(name, file, |text| {
            let (header, rows) = text.split_once('\n').unwrap();
            format!("{}\n{rows}", header.replace(first, "?").replace(second, first).replace('?', second))
        });
        let all: String = warnings.iter().map(ToString::to_string).collect();
        assert_mentions(
            all,
            &[&format!("{file}:"), &format!("`{first}` and `{second}` of `{}`", &file[..file.len() - 4])],
        );
    }
}

#[test]
fn a_name_that_joins_with_nothing_is_shown_with_its_line() {
    let cases = [
        ("ActualArg.csv", "right.set", "rihgt.set", ":3", "no call has the site `main/rihgt.set`"),
        ("HeapType.csv", "new Pear", "new pear", ":5", "nothing allocates the object `new pear`"),
        ("Entry.csv", "main", "Main.main", ":2", "the entry `Main.main`"),
        ("VCall.csv", "et,main/", "et(),main/", ":2", "no signature of this file is in `Lookup`"),
        ("ActualArg.csv", "pear", "\"pear \"", ":3", "`pear ` is not the same name as `pear`"),
    ];
    for (file, old, new, line, problem) in cases {
        let warnings = warnings_after("boxes", file, |text| text.replace(old, new));
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert_mentions(&warnings[0], &[&format!("{file}{line}"), problem]);
    }
}

#[test]
fn many_bad_rows_make_one_warning() {
    let strays: String = (0..500).map(|number| format!("stray{number},T\n")).collect();
    let warnings = warnings_after("boxes", "HeapType.csv", |text| format!("{text}{strays}"));
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0], &["`stray0`", "500 such rows"]);
}

#[test]
fn any_choice_among_the_five_core_relations_is_quiet() {
    for name in SAMPLES {
        let mut core = sample(name);
        core.retain(|(file, _)| ["Alloc.csv", "Move.csv", "Load.csv", "Store.csv", "VCall.csv"].contains(&&**file));
        for choice in 1..1 << core.len() {
            let chosen = core.iter().enumerate().filter(|(index, _)| choice >> index & 1 == 1);
            let files: Vec<_> = chosen.map(|(_, file)| file.clone()).collect();
            assert_eq!(read(folder(&files)).unwrap().1, [], "{files:?}");
        }
    }
}

#[test]
fn a_name_may_be_two_kinds_of_thing() {
    let files = [("Alloc.csv", "next,x"), ("Load.csv", "r,p,next"), ("VCall.csv", "p,main,1,main")];
    assert_eq!(read(folder(&files)).unwrap().1, []);
}
