//! Class files, their descriptors and signatures, jars with their configuration, and the JDK's image.

#[path = "../java/assembler.rs"]
mod assembler;
mod class_mutations;
mod seeds;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pointsto::input::{Inputs, Program};
use pointsto::jvm::{Jdk, Options};

use self::assembler::{Entry, image, jar};
use self::class_mutations::{change_class, change_descriptor};
use crate::driver::{Case, Files, Rng, file, folder, fuzz};

fn files(entries: Vec<Entry>) -> Files {
    entries.into_iter().map(|(path, bytes)| (path.into(), bytes)).collect()
}

fn analyse(case: &Case, input: PathBuf, jdk: Jdk) -> pointsto::Result<()> {
    let jvm = Options { inputs: vec![input], jdk, library: *case.pick(&[false, false, true]), ..Options::default() };
    case.solve(&mut Program::load(&Inputs { jvm, ..Inputs::default() })?).map(drop)
}

fn analyse_folder(case: &Case) -> pointsto::Result<()> {
    analyse(case, case.folder.clone(), Jdk::None)
}

#[test]
fn assembled_classes() {
    fuzz(|fuzzer| {
        let seeds: Vec<_> = (0..200).map(|number| files(seeds::program(number))).collect();
        fuzzer.cases(400).mutation(change_class).run(&seeds, analyse_folder);
    });
}

#[test]
fn descriptors_and_signatures() {
    fuzz(|fuzzer| {
        let seeds: Vec<_> = (0..20).map(|number| files(seeds::program(number))).collect();
        fuzzer.cases(200).mutation(change_descriptor).run(&seeds, analyse_folder);
    });
}

#[test]
fn compiled_classes() {
    fuzz(|fuzzer| {
        let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java/programs");
        let is_plain = |file: &PathBuf| fs::read_to_string(file).is_ok_and(|text| !text.contains("//! release"));
        let sources = fs::read_dir(programs).unwrap().map(|entry| entry.unwrap().path()).filter(is_plain);
        let classes = tempfile::tempdir().unwrap();
        let mut javac = Command::new("javac");
        javac.args(["-J-XX:TieredStopAtLevel=1", "-g", "-parameters", "-encoding", "UTF-8", "-d"]).arg(classes.path());
        let Ok(output) = javac.args(sources).output() else { return crate::common::skip("javac") };
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let mut seeds: Vec<_> =
            fs::read_dir(&classes).unwrap().map(|package| folder(package.unwrap().path())).collect();
        seeds.sort();
        drop(classes);
        fuzzer.cases(300).mutation(change_class).run(&seeds, analyse_folder);
    });
}

/// The files are mutated, and then packed or not.
#[test]
fn configuration() {
    fuzz(|fuzzer| {
        let words =
            ["parent", "factory-bean", "factory-method", "abstract", "autowire", "&amp;", "&#0;", "<![CDATA[", "%"];
        fuzzer.cases(200).words(&words).run(&[files(seeds::configured())], |case| {
            if *case.pick(&[true, false]) {
                return analyse_folder(case);
            }
            let entries = folder(&case.folder).into_iter().map(|(path, bytes)| (path.display().to_string(), bytes));
            let packed = tempfile::tempdir().unwrap();
            fs::write(packed.path().join("app.jar"), jar(&entries.collect::<Vec<_>>())).unwrap();
            analyse(case, packed.path().join("app.jar"), Jdk::None)
        });
    });
}

/// Changes a field of one of the archive's headers, or the path in it.
fn change_header(files: &mut Files, rng: &mut Rng) {
    let Some(bytes) = files.values_mut().next() else { return };
    let headers: Vec<_> = memchr::memmem::find_iter(bytes, "PK").collect();
    if let Some(byte) = rng.choice(headers).and_then(|header| bytes.get_mut(header + rng.usize(4..56))) {
        *byte = rng.choice([0, 0xff, b'/', b'.', byte.wrapping_add(1), byte.wrapping_sub(1), *byte ^ 8]).unwrap();
    }
}

#[test]
fn archives() {
    fuzz(|fuzzer| {
        let (plain, configured) = (jar(&seeds::program(0)), jar(&seeds::configured()));
        let nested = jar(&[("site.war".to_owned(), configured.clone()), ("lib/a.jar".to_owned(), plain.clone())]);
        let seeds = [plain, configured, nested].map(|bytes| file("app.jar", bytes));
        fuzzer.cases(200).mutation(change_header).run(&seeds, |case| analyse(case, case.path("app.jar"), Jdk::None));
    });
}

/// Changes a byte in the image's tables or strings, and moves nothing.
fn change_index(files: &mut Files, rng: &mut Rng) {
    if let Some(byte) = files.values_mut().next().and_then(|bytes| bytes.get_mut(rng.usize(..200))) {
        *byte = byte.wrapping_add_signed(rng.i8(-8..=8));
    }
}

#[test]
fn jdk_image() {
    fuzz(|fuzzer| {
        let mut classes = seeds::program(0);
        let user = tempfile::tempdir().unwrap();
        fs::write(user.path().join("Main.class"), classes.pop().unwrap().1).unwrap();
        let seeds = [false, true].map(|is_compressed| file("lib/modules", image(&classes, is_compressed)));
        let check = |case: &Case| analyse(case, user.path().to_owned(), Jdk::Home(case.folder.clone()));
        fuzzer.cases(200).mutation(change_index).run(&seeds, check);
    });
}
