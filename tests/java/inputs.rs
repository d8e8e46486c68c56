//! Packaging, entries, bad input, and what must hold of any facts.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pointsto::Solver;
use pointsto::facts::{Facts, Id, Names, Owner, Owners};
use pointsto::input::{Inputs, Program};
use pointsto::jvm::{Jdk, Options};
use tempfile::TempDir;

use crate::assembler::{Entry, jar, text};
use crate::support::{
    assert_refused, assert_warns, classes_of, extract, files_under, programs, rows, solve, tests, without_jdk,
    write_jar,
};

tests!(
    every_packaging_gives_the_same_facts,
    a_bundle_has_its_classes_as_the_application_and_its_jars_as_libraries,
    a_boot_jar_keeps_the_order_of_its_libraries,
    a_multi_release_jar_follows_the_jdk,
    components_are_found_in_scanned_libraries,
    configuration_that_cannot_be_used_is_named_in_a_warning,
    a_named_handler_gets_its_bean,
    every_class_is_a_receiver_under_cha_alone,
    reaching_no_application_method_is_an_error,
    a_class_of_a_later_version_is_read,
    names_are_spelled_as_in_doop,
    a_manifest_gives_the_entry_and_the_libraries,
    a_manifest_may_name_a_cluttered_folder,
    the_first_duplicate_wins,
    entries_may_be_abbreviated,
    missing_classes_are_named_in_a_warning,
    bad_inputs_are_refused,
    more_is_translated_on_request,
    facts_with_the_jdk_are_well_formed_on_any_number_of_threads,
);

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const IDENTITY_MAIN: &str = "<identity.Main: void main(java.lang.String[])>";

/// The classes of a program that `keep` accepts, as entries of an archive under `root`.
fn entries(program: &str, root: &str, keep: impl Fn(&str) -> bool) -> Vec<Entry> {
    let entry = |file: PathBuf| {
        let name = file.file_name()?.to_str().filter(|name| keep(name))?;
        Some((format!("{root}{program}/{name}"), fs::read(&file).unwrap()))
    };
    files_under(&classes_of(program)).into_iter().filter_map(entry).collect()
}

fn write_jmod(path: &Path, entries: &[Entry]) -> PathBuf {
    fs::write(path, [b"JM\x01\x00", &jar(entries)[..]].concat()).unwrap();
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

/// A jar as an entry of another.
fn nested(path: &str, entries: &[Entry]) -> Entry {
    (path.to_owned(), jar(entries))
}

/// The entries as an archive of that name, and as the folder that it unpacks to.
fn packed_and_unpacked(folder: &TempDir, name: &str, entries: &[Entry]) -> [PathBuf; 2] {
    let unpacked = folder.path().join(name.replace('.', "-"));
    for (path, bytes) in entries {
        fs::create_dir_all(unpacked.join(path).parent().unwrap()).unwrap();
        fs::write(unpacked.join(path), bytes).unwrap();
    }
    [write_jar(&folder.path().join(name), entries), unpacked]
}

/// The reachable methods, by their full names.
fn reachable(options: Options, analysis: &str) -> pointsto::Result<BTreeSet<String>> {
    let mut program = Program::load(&Inputs { jvm: options, ..Inputs::default() })?;
    let solution = program.solve(&Solver::new(analysis.parse()?))?;
    Ok(solution.reachable().iter().map(|&method| program.facts().names[method].to_owned()).collect())
}

fn a_bundle_has_its_classes_as_the_application_and_its_jars_as_libraries() {
    let folder = TempDir::new().unwrap();
    let bundle = |root: &str| {
        let mut bundle = entries("identity", &format!("{root}/classes/"), |name| name != "B.class");
        bundle.push(nested(&format!("{root}/lib/b.jar"), &entries("identity", "", |name| name == "B.class")));
        bundle
    };
    let mut boot = bundle("BOOT-INF");
    // Any class with a `main` can play the launcher.
    boot.extend(entries("boxes", "org/springframework/boot/loader/", |_| true));
    boot.push(text(MANIFEST, "Main-Class: org.springframework.boot.loader.JarLauncher\nStart-Class: identity.Main\n"));
    let ear = [nested("site.war", &bundle("WEB-INF")), nested("lib/boxes.jar", &entries("boxes", "", |_| true))];
    let bundles = [("boot.jar", &boot[..]), ("site.war", &bundle("WEB-INF")), ("all.ear", &ear)];
    for input in bundles.into_iter().flat_map(|(name, entries)| packed_and_unpacked(&folder, name, entries)) {
        let extraction = extract(&without_jdk(&input));
        assert_eq!(extraction.description(), "3 classes with no JDK, from identity.Main.main", "{input:?}");
        assert_eq!(extraction.warnings(), [], "{input:?}");
        assert!(rows(extraction.facts()).contains("Lookup(identity.B, void run(), <identity.B: void run()>)"));
    }
}

fn a_boot_jar_keeps_the_order_of_its_libraries() {
    let folder = TempDir::new().unwrap();
    let mut boot = entries("identity", "BOOT-INF/classes/", |name| name != "B.class");
    boot.push(nested("BOOT-INF/lib/a.jar", &[text("identity/B.class", "broken")]));
    boot.push(nested("BOOT-INF/lib/data.jar", &entries("identity", "", |name| name == "B.class")));
    assert_refused(&without_jdk(write_jar(&folder.path().join("plain.jar"), &boot)), &["a.jar!/identity/B.class"]);
    boot.push(text("BOOT-INF/classpath.idx", "- \"BOOT-INF/lib/data.jar\"\n- \"BOOT-INF/lib/a.jar\"\n"));
    for input in packed_and_unpacked(&folder, "indexed.jar", &boot) {
        assert!(rows_of(&without_jdk(input)).contains("Subtype(identity.B, identity.Task)"));
    }
}

fn a_multi_release_jar_follows_the_jdk() {
    let folder = TempDir::new().unwrap();
    let mut versioned = entries("identity", "", |name| name == "A.class" || name == "Task.class");
    versioned.extend(entries("identity", "META-INF/versions/11/", |name| name == "B.class"));
    versioned.extend(
        ["META-INF/versions/9/", "META-INF/versions/99/", ""].map(|root| text(&format!("{root}identity/B.class"), "")),
    );
    let main = classes_of("identity").join("Main.class");
    let as_library =
        |jar: &Path| Options { inputs: vec![main.clone()], libraries: vec![jar.to_owned()], ..Options::default() };
    assert_refused(&as_library(&write_jar(&folder.path().join("plain.jar"), &versioned)), &["jar!/identity/B.class"]);
    versioned.push(text(MANIFEST, "Multi-Release: true\n"));
    for jar in packed_and_unpacked(&folder, "versioned.jar", &versioned) {
        let as_input = Options { inputs: vec![main.clone(), jar.clone()], ..Options::default() };
        for options in [as_library(&jar), as_input] {
            assert!(rows_of(&options).contains("Subtype(identity.B, identity.Task)"));
            assert_refused(&Options { jdk: Jdk::None, ..options }, &["versions/99/identity/B.class"]);
        }
    }
}

fn components_are_found_in_scanned_libraries() {
    let folder = TempDir::new().unwrap();
    let mut boot = entries("spring_boot", "BOOT-INF/classes/", |name| name != "Home.class");
    boot.push(nested("BOOT-INF/lib/web.jar", &entries("spring_boot", "", |name| name == "Home.class")));
    boot.push(nested("BOOT-INF/lib/other.jar", &entries("aspects", "", |_| true)));
    let methods = reachable(without_jdk(write_jar(&folder.path().join("boot.jar"), &boot)), "andersen").unwrap();
    assert!(methods.contains("<spring_boot.Home: void index()>"));
    assert!(!methods.contains("<aspects.Shop: void show()>"));
}

fn configuration_that_cannot_be_used_is_named_in_a_warning() {
    let folder = TempDir::new().unwrap();
    let cases = [
        ("WEB-INF/web.xml", "<web-app><servlet></web-app>", "no valid XML"),
        ("WEB-INF/web.xml", "<web-app><servlet-class>a.Gone</servlet-class></web-app>", "`a.Gone`"),
        ("WEB-INF/classes/beans.xml", "<beans><bean>", "ends inside"),
        ("index.jsp", "<% run(); %>", "not compiled"),
    ];
    for (path, contents, problem) in cases {
        let mut war = entries("identity", "WEB-INF/classes/", |_| true);
        war.extend([text(path, contents), text("data.xml", "<data><broken></data>")]);
        assert_warns(&without_jdk(write_jar(&folder.path().join("site.war"), &war)), &[path, problem]);
    }
}

fn a_named_handler_gets_its_bean() {
    let named = |program: &str, entry: &str| {
        reachable(Options { entries: vec![entry.to_owned()], ..without_jdk(classes_of(program)) }, "andersen").unwrap()
    };
    assert!(named("aspects", "Shop.show").contains("<aspects.Stock: aspects.Item count()>"));
    let methods = named("unit_tests", "Four.works");
    assert!(methods.contains("<unit_tests.Base: void prepare()>"));
    assert!(!methods.contains("<unit_tests.Three: void testIt()>"));
}

fn every_class_is_a_receiver_under_cha_alone() {
    let folder = TempDir::new().unwrap();
    let library = write_jar(&folder.path().join("fax.jar"), &entries("spring_beans", "", |name| name == "Fax.class"));
    let application =
        write_jar(&folder.path().join("app.jar"), &entries("spring_beans", "", |name| name != "Fax.class"));
    let options = Options { libraries: vec![library], ..without_jdk(application) };
    for never_made in ["<spring_beans.Fax: void send()>", "<spring_beans.FixedClock: void tick()>"] {
        assert!(reachable(options.clone(), "cha").unwrap().contains(never_made));
        assert!(!reachable(options.clone(), "rta").unwrap().contains(never_made));
    }
}

fn reaching_no_application_method_is_an_error() {
    let options = Options {
        libraries: vec![classes_of("identity")],
        mains: vec!["identity.Main".to_owned()],
        ..without_jdk(classes_of("boxes"))
    };
    let message = reachable(options, "andersen").unwrap_err().to_string();
    assert!(["no method of the application", "--entry"].iter().all(|part| message.contains(part)), "{message}");
}

fn a_class_of_a_later_version_is_read() {
    let folder = TempDir::new().unwrap();
    let mut classes = entries("identity", "", |_| true);
    classes.iter_mut().for_each(|(_, bytes)| bytes[7] = 99);
    let later = write_jar(&folder.path().join("later.jar"), &classes);
    assert_eq!(rows_of(&without_jdk(later)), rows_of(&without_jdk(classes_of("identity"))));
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
    for entry in [id, "<Main: Task id(Task)>", "identity.Main.id", "Main.id(Task)", "Main.id(Task<List<String>>)", "id"]
    {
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
    let jar = jar(&entries("identity", "", |_| true));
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
    assert_refused(&without_jdk(folder.path().join("absent.jar")), &["absent.jar"]);
    assert_refused(
        &Options { jdk: Jdk::Home(folder.path().to_owned()), ..without_jdk(classes_of("identity")) },
        &["no JDK"],
    );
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
