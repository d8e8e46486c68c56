//! Packaging, entries, bad input, and what must hold of any facts.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use pointsto::facts::{Facts, Id, Names, Owner, Owners};
use pointsto::jvm::{Jdk, Options};
use tempfile::TempDir;

use crate::support::{assert_refused, classes_of, extract, files_under, programs, rows, solve, tests, without_jdk};

tests!(
    every_packaging_gives_the_same_facts,
    names_are_spelled_as_in_doop,
    a_manifest_gives_the_entry_and_the_libraries,
    a_manifest_may_name_a_cluttered_folder,
    the_first_duplicate_wins,
    entries_may_be_abbreviated,
    missing_classes_are_named_in_a_warning,
    bad_inputs_are_refused,
    a_truncated_image_is_refused,
    more_is_translated_on_request,
    facts_with_the_jdk_are_well_formed_on_any_number_of_threads,
);

const IDENTITY_MAIN: &str = "<identity.Main: void main(java.lang.String[])>";

/// The classes of a program that `keep` accepts, as entries of an archive under `root`.
fn entries(program: &str, root: &str, keep: impl Fn(&str) -> bool) -> Vec<(String, Vec<u8>)> {
    let entry = |file: PathBuf| {
        let name = file.file_name()?.to_str().filter(|name| keep(name))?;
        Some((format!("{root}{program}/{name}"), fs::read(&file).unwrap()))
    };
    files_under(&classes_of(program)).into_iter().filter_map(entry).collect()
}

fn write_jar(path: &Path, entries: &[(String, Vec<u8>)]) -> PathBuf {
    let mut jar = zip::ZipWriter::new(fs::File::create(path).unwrap());
    for (name, bytes) in entries {
        jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap();
    path.to_owned()
}

fn write_jmod(path: &Path, entries: &[(String, Vec<u8>)]) -> PathBuf {
    fs::write(path, [b"JM\x01\x00", &fs::read(write_jar(path, entries)).unwrap()[..]].concat()).unwrap();
    path.to_owned()
}

fn rows_of(options: &Options) -> BTreeSet<String> {
    rows(extract(options).facts())
}

fn every_packaging_gives_the_same_facts() {
    let folder = TempDir::new().unwrap();
    let mut with_litter = entries("identity", "BOOT-INF/classes/", |_| true);
    with_litter.extend(["__MACOSX/._Main.class", "module-info.class"].map(|name| (name.to_owned(), vec![0])));
    let expected = rows_of(&without_jdk(classes_of("identity")));
    for inputs in [
        files_under(&classes_of("identity")),
        vec![programs().join("identity.java")],
        vec![write_jar(&folder.path().join("app.jar"), &with_litter)],
        vec![write_jmod(&folder.path().join("app.jmod"), &entries("identity", "classes/", |_| true))],
        vec![folder.path().to_owned()],
    ] {
        assert_eq!(rows_of(&Options { inputs: inputs.clone(), ..without_jdk("") }), expected, "{inputs:?}");
    }
}

fn names_are_spelled_as_in_doop() {
    let rows = rows_of(&without_jdk(classes_of("identity")));
    for row in [
        "VCall(M/x, void run(), M/identity.Task.run/0, M)",
        "ActualReturn(M/identity.Main.id/1, M/y)",
        "HeapType(M/new identity.B/0, identity.B)",
        "VarLocation(M/y, identity/identity.java, 11)",
        "ThisVar(<identity.A: void run()>, <identity.A: void run()>/this)",
        "Untranslated(<identity.Main: void <init>()>)",
    ] {
        let row = row.replace("M/", &format!("{IDENTITY_MAIN}/")).replace(" M)", &format!(" {IDENTITY_MAIN})"));
        assert!(rows.contains(&row), "{row} is not among {rows:#?}");
    }
}

fn a_manifest_gives_the_entry_and_the_libraries() {
    let folder = TempDir::new().unwrap();
    let library = write_jar(&folder.path().join("my lib.jar"), &entries("identity", "", |name| name != "A.class"));
    let manifest = "Manifest-Version: 1.0\r\nMain-Class: identity.M\r\n ain\r\nClass-Path: gone.jar my%20lib.jar\r\n";
    let mut application = entries("identity", "", |name| name == "A.class");
    application.push(("META-INF/MANIFEST.MF".to_owned(), manifest.into()));
    let application = write_jar(&folder.path().join("app.jar"), &application);
    let extraction = extract(&without_jdk(&application));
    assert_eq!(extraction.files(), [application, library]);
    assert_eq!(extraction.description(), "1 class with no JDK, from identity.Main.main");
    assert!(matches!(extraction.warnings(), [only] if only.to_string().contains("gone.jar")));
    assert!(rows(extraction.facts()).contains("Lookup(identity.B, void run(), <identity.B: void run()>)"));
}

fn a_manifest_may_name_a_cluttered_folder() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("identity")).unwrap();
    let clutter = ["unrelated.jar", "Unrelated.class"].map(|name| (name.to_owned(), vec![0]));
    for (name, bytes) in entries("identity", "", |_| true).into_iter().chain(clutter) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let mut application = entries("identity", "", |name| name == "Main.class");
    application.push(("META-INF/MANIFEST.MF".to_owned(), "Class-Path: .\n".into()));
    let application = write_jar(&folder.path().join("app.jar"), &application);
    assert!(rows_of(&without_jdk(application)).contains("Subtype(identity.A, identity.Task)"));
}

fn the_first_duplicate_wins() {
    let folder = TempDir::new().unwrap();
    let good = write_jmod(&folder.path().join("a.jmod"), &entries("identity", "classes/", |_| true));
    let broken = write_jar(&folder.path().join("b.jar"), &[("identity/A.class".to_owned(), vec![0])]);
    let with = |libraries| Options { libraries, ..without_jdk(classes_of("identity").join("Main.class")) };
    let list = |paths: [&Path; 2]| vec![std::env::join_paths(paths).unwrap().into()];
    for libraries in [list([&good, &broken]), vec![folder.path().to_owned()], vec![folder.path().join("*")]] {
        assert!(rows_of(&with(libraries)).contains("Subtype(identity.A, identity.Task)"));
    }
    assert_refused(&with(list([&broken, &good])), &["no valid class file", "b.jar!/identity/A.class"]);
}

fn entries_may_be_abbreviated() {
    let with = |entry: &str| Options { entries: vec![entry.to_owned()], ..without_jdk(classes_of("identity")) };
    let id = "<identity.Main: identity.Task id(identity.Task)>";
    for entry in [id, "<Main: Task id(Task)>", "identity.Main.id", "Main.id(Task)", "id"] {
        assert!(rows_of(&with(entry)).contains(&format!("Entry({id})")), "{entry}");
    }
    assert_refused(&with("run"), &["more than one", "<identity.A: void run()>", "<identity.B: void run()>"]);
    assert_refused(&with("Main.id(int)"), &["names no method", id]);
    let with_main = |main: &str| Options { mains: vec![main.to_owned()], ..without_jdk(classes_of("identity")) };
    assert!(rows_of(&with_main("Main")).contains(&format!("Entry({IDENTITY_MAIN})")));
    assert_refused(&with_main("identity.A"), &["names no class with a `main`", "identity.Main"]);
}

fn missing_classes_are_named_in_a_warning() {
    let extraction = extract(&without_jdk(classes_of("identity").join("Main.class")));
    assert!(
        matches!(extraction.warnings(), [only] if only.to_string().contains("identity.A, identity.B, identity.Task"))
    );
}

fn bad_inputs_are_refused() {
    let folder = TempDir::new().unwrap();
    assert_refused(&without_jdk(folder.path()), &["no class"]);
    let jar = fs::read(write_jar(&folder.path().join("whole.jar"), &entries("identity", "", |_| true))).unwrap();
    let cases: [(&str, &[u8], &str); 4] = [
        ("half.jar", &jar[..jar.len() / 2], "cut short"),
        ("empty.jar", b"", "as a jar"),
        ("Text.class", b"class Text {}", "no valid class file"),
        ("Broken.java", b"class Broken {", "Broken.java:1"),
    ];
    for (name, bytes, problem) in cases {
        fs::write(folder.path().join(name), bytes).unwrap();
        assert_refused(&without_jdk(folder.path().join(name)), &[name, problem]);
    }
    let huge = write_jar(&folder.path().join("huge.jar"), &[("Huge.class".to_owned(), vec![0; 65 << 20])]);
    assert_refused(&without_jdk(huge), &["huge.jar!/Huge.class", "64 MiB"]);
    assert_refused(&without_jdk(folder.path().join("absent.jar")), &["absent.jar"]);
    assert_refused(
        &Options { jdk: Jdk::Home(folder.path().to_owned()), ..without_jdk(classes_of("identity")) },
        &["no JDK"],
    );
}

fn a_truncated_image_is_refused() {
    // An image with one resource: a header, two tables of one word, a location, strings, and four bytes of data.
    let location = [2 << 3, 1, 3 << 3, 3, 4 << 3, 5, 7 << 3, 4, 0];
    let strings = b"\0a\0B\0class\0";
    let words = [0xCAFE_DADA, 1 << 16, 0, 1, 1, location.len() as u32, strings.len() as u32, 0, 0];
    let image = [words.map(u32::to_le_bytes).as_flattened(), &location, strings, b"data"].concat();
    let home = TempDir::new().unwrap();
    fs::create_dir(home.path().join("lib")).unwrap();
    let options = Options { jdk: Jdk::Home(home.path().to_owned()), ..without_jdk(classes_of("identity")) };
    for length in 0..image.len() {
        fs::write(home.path().join("lib/modules"), &image[..length]).unwrap();
        assert_refused(&options, &["cut short", "modules"]);
    }
    fs::write(home.path().join("lib/modules"), &image).unwrap();
    assert!(!extract(&options).facts().entry.is_empty());
}

fn more_is_translated_on_request() {
    let mut extraction = extract(&Options { entries: vec!["A.run".to_owned()], ..without_jdk(classes_of("identity")) });
    let facts = extraction.facts_mut();
    let main = facts.names.methods.find(IDENTITY_MAIN).unwrap();
    let x = facts.names.vars.intern(&format!("{IDENTITY_MAIN}/x"));
    facts.entry.push((main,));
    let is_untranslated =
        |facts: &Facts| solve(facts, "andersen").unresolved().iter().any(|row| row.kind == "untranslated");
    assert!(is_untranslated(facts));
    extraction.translate_more(&[main]).unwrap();
    assert!(!is_untranslated(extraction.facts()));
    assert_eq!(solve(extraction.facts(), "andersen").points_to(x).len(), 2);
}

fn assert_distinct<I: Id>(names: &Names<I>) {
    assert_eq!(names.ids().find(|&id| names.find(&names[id]) != Some(id)).map(|id| &names[id]), None);
}

fn facts_with_the_jdk_are_well_formed_on_any_number_of_threads() {
    let options = Options { inputs: vec![classes_of("standard_library")], ..Options::default() };
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| extract(&options).into_facts())
    };
    let facts = on_threads(4);
    assert!(rows(&facts) == rows(&on_threads(1)));

    let names = &facts.names;
    assert_distinct(&names.vars);
    assert_distinct(&names.heaps);
    assert_distinct(&names.sites);
    assert_distinct(&names.channels);
    let owners = Owners::new(&facts, &[]);
    assert!(names.vars.ids().all(|var| owners.of_var(var) != Owner::Several));
    let untranslated: BTreeSet<_> = facts.untranslated.iter().map(|row| row.0).collect();
    assert!(!solve(&facts, "andersen").reachable().iter().any(|method| untranslated.contains(method)));
}
