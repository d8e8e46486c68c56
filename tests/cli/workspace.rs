//! A temporary folder to run commands in, and the programs that several tests share.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// `x = id(new A()); y = id(new B()); x.run()`, and a method that nothing calls.
pub const IDENTITY: &str = "
    Entry: main
    Alloc: main/a,apple,main; main/b,pear,main; dead/d,never,dead
    HeapType: apple,A; pear,B
    Lookup: A,run,A.run; B,run,B.run
    ThisVar: A.run,A.run/this; B.run,B.run/this
    SCall: id,call1,main; id,call2,main
    ActualArg: call1,0,main/a; call2,0,main/b
    ActualReturn: call1,main/x; call2,main/y
    FormalArg: id,0,id/p
    FormalReturn: id,id/p
    VCall: main/x,run,call3,main
    Store: main/a,next,main/b
    StaticStore: last,main/y
    VarLocation: main/x,src/Main.java,3; main/y,src/Main.java,4
    HeapLocation: apple,src/Main.java,3
    SiteLocation: call3,src/Main.java,5";

pub struct Workspace(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new() -> Workspace {
        Workspace(tempfile::tempdir().unwrap())
    }

    /// A workspace with the fact folder `facts`. Each line of `program` is `Relation: row; row`.
    pub fn with_facts(program: &str) -> Workspace {
        let workspace = Workspace::new();
        workspace.write_facts("facts", program);
        workspace
    }

    /// The same, analysed into `out`.
    pub fn analysed(program: &str, options: &str) -> Workspace {
        let workspace = Workspace::with_facts(program);
        workspace.ok(&format!("analyze facts -o out {options}"));
        workspace
    }

    pub fn write_facts(&self, folder: &str, program: &str) {
        let mut files = BTreeMap::<&str, String>::new();
        for (relation, rows) in program.lines().filter_map(|line| line.trim().split_once(": ")) {
            files.entry(relation).or_default().push_str(&(rows.replace("; ", "\n") + "\n"));
        }
        files.iter().for_each(|(relation, rows)| self.write(&format!("{folder}/{relation}.csv"), rows));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The rows of a CSV file after its header, joined by `; `.
    pub fn rows(&self, name: &str) -> String {
        without_header(&self.read(name))
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Every file of a folder but `summary.json`.
    pub fn contents(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let names = self.list(folder).into_iter().filter(|name| name != "summary.json");
        names.map(|name| (name.clone(), fs::read(self.path(folder).join(name)).unwrap())).collect()
    }

    /// Compiles files into `classes`, and says whether there is a JDK to do so.
    pub fn javac(&self, files: &[&str]) -> bool {
        let javac = Command::new("javac").args(["-g", "-d", "classes"]).args(files).current_dir(self.0.path()).status();
        let Ok(status) = javac else {
            crate::common::skip("`javac`");
            return false;
        };
        assert!(status.success());
        true
    }

    /// Words are split at spaces, except between double quotes.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pointsto"));
        for (position, part) in arguments.split('"').enumerate() {
            if position % 2 == 0 {
                command.args(part.split_whitespace())
            } else {
                command.arg(part)
            };
        }
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(0), "{arguments}: {}", outcome.stderr);
        outcome
    }

    /// The rows that a query of `out` prints, joined by `; `.
    #[track_caller]
    pub fn ask(&self, question: &str) -> String {
        without_header(&self.ok(&format!("query out {question}")).stdout)
    }

    /// Expects exit status 2, nothing on stdout, and a message with a remedy and each of `phrases`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, phrases: &[&str]) {
        let outcome = self.run(arguments);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(2), ""), "{arguments}: {}", outcome.stderr);
        assert_mentions(&outcome.stderr, &["help: "]);
        assert_mentions(&outcome.stderr, phrases);
    }
}

fn without_header(csv: &str) -> String {
    csv.lines().skip(1).collect::<Vec<_>>().join("; ")
}

#[track_caller]
pub fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
    }
}
