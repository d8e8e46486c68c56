//! Bad input gives exit status 2, the place and a remedy, and writes nothing.

use std::io::{Cursor, Write};

use crate::workspace::{IDENTITY, Workspace};

#[track_caller]
fn check(workspace: &Workspace, input: &str, phrases: &[&str]) {
    let before = workspace.list(".");
    for command in ["analyze", "extract"] {
        workspace.refuses(&format!("{command} {input} --jdk none -o out"), phrases);
        assert_eq!(workspace.list("."), before);
    }
}

#[test]
fn a_row_with_too_few_columns() {
    check(&Workspace::with_facts("Load: to,base,field; a,b,f; head,list"), "facts", &["Load.csv:3"]);
}

#[test]
fn a_truncated_jar() {
    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    jar.start_file("A.class", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(&[0xca, 0xfe, 0xba, 0xbe]).unwrap();
    let bytes = jar.finish().unwrap().into_inner();
    let workspace = Workspace::new();
    workspace.write("app.jar", &bytes[..bytes.len() / 2]);
    check(&workspace, "app.jar", &["app.jar"]);
}

#[test]
fn a_file_that_is_no_class() {
    let workspace = Workspace::new();
    workspace.write("Note.class", "not a class");
    check(&workspace, "Note.class", &["Note.class"]);
}

#[test]
fn inputs_of_the_wrong_kind() {
    let workspace = Workspace::with_facts(IDENTITY);
    workspace.ok("analyze facts -o results");
    std::fs::create_dir(workspace.path("empty")).unwrap();
    check(&workspace, "absent", &["absent"]);
    check(&workspace, "empty", &["empty"]);
    check(&workspace, "results", &["holds results"]);
    check(&workspace, "facts/Alloc.csv", &["give the folder"]);
    check(&workspace, "facts --main Main", &["Entry.csv"]);
    check(&workspace, "facts --facts empty", &["needs a fact folder"]);
}

#[test]
fn an_unknown_analysis() {
    Workspace::with_facts(IDENTITY).refuses("analyze facts -a 9-object", &["9-object"]);
}
