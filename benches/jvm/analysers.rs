//! Running `pointsto` and its peers, each with its default models, and reading what they find.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::{Options, Subject, install, jdk_tool};
use crate::common::journal::Row;
use crate::common::{Result, pointsto};

const TAI_E: &str = "net.pascal-lab:tai-e:0.5.2";
const SOOT: &str = "org.soot-oss:soot:4.7.1";

#[derive(Clone, Copy, PartialEq)]
pub struct Analysis {
    pub name: &'static str,
    /// The options of Tai-e's `pta` that stand for it.
    tai_e: &'static str,
}

pub const INSENSITIVE: Analysis = Analysis { name: "context-insensitive", tai_e: "cs:ci" };
pub const TWO_OBJECT: Analysis = Analysis { name: "2-object", tai_e: "cs:2-obj" };
pub const SELECTIVE: Analysis = Analysis { name: "selective-2-object", tai_e: "cs:2-obj;advanced:zipper-e" };
pub const ANALYSES: [Analysis; 6] = [
    INSENSITIVE,
    Analysis { name: "1-call-site", tai_e: "cs:1-call" },
    Analysis { name: "1-object", tai_e: "cs:1-obj" },
    Analysis { name: "2-type", tai_e: "cs:2-type" },
    TWO_OBJECT,
    SELECTIVE,
];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Tool {
    Pointsto,
    TaiE,
    Spark,
}

pub const TOOLS: [Tool; 3] = [Tool::Pointsto, Tool::TaiE, Tool::Spark];

/// What an analyser says of a whole program, libraries and JDK included.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Precision {
    pub reachable_methods: u64,
    pub call_edges: u64,
    pub polymorphic_calls: u64,
    pub may_fail_casts: u64,
}

impl Precision {
    pub const COLUMNS: [&str; 4] = ["Reachable methods", "Call edges", "Polymorphic calls", "May-fail casts"];

    pub fn counts(self) -> [u64; 4] {
        [self.reachable_methods, self.call_edges, self.polymorphic_calls, self.may_fail_casts]
    }
}

/// One analysis of one program by one tool.
pub struct Job {
    pub row: Row,
    pub version: String,
    pub command: Command,
    pub output: Output,
}

/// Where a job leaves its answer.
pub struct Output {
    tool: Tool,
    pub log: PathBuf,
    results: PathBuf,
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Tool::Pointsto => pointsto::NAME,
            Tool::TaiE => "Tai-e",
            Tool::Spark => "SPARK",
        }
    }

    pub fn offers(self, analysis: Analysis) -> bool {
        self != Tool::Spark || analysis == INSENSITIVE
    }

    /// Installs the tool, unless that was done before.
    pub fn job(self, subject: &Subject, analysis: Analysis, options: &Options) -> Result<Job> {
        let row = Row::new(subject.program.name, analysis.name, self.name());
        let (log, results) = (row.file(&subject.folder, "log"), row.file(&subject.folder, "results"));
        let (version, command) = match self {
            Tool::Pointsto => {
                let mut command = Command::new(&options.setup.pointsto);
                command.arg("analyze").args(inputs(subject)?).args(["-a", analysis.name]);
                // These choose only what is written.
                command.args(["--scope", "all", "--relations", "Reachable,Unresolved", "-o"]).arg(&results);
                (pointsto::version(&options.setup.pointsto)?, command)
            }
            Tool::TaiE => {
                let version =
                    options.tai_e.as_ref().map_or(TAI_E.into(), |class_path| class_path.display().to_string());
                (version, tai_e(subject, analysis, &results, options)?)
            }
            Tool::Spark => (SOOT.to_owned(), spark(subject, &results, options)?),
        };
        Ok(Job { row, version, command, output: Output { tool: self, log, results } })
    }
}

/// The arguments that give `pointsto` a program.
pub fn inputs(Subject { program, installed, .. }: &Subject) -> Result<Vec<OsString>> {
    if let Some(jar) = &installed.boot_jar {
        return Ok(vec![jar.into()]);
    }
    let mut arguments: Vec<OsString> = installed.application.iter().map(Into::into).collect();
    arguments.extend(["--main".into(), program.main_class.into()]);
    if !installed.libraries.is_empty() {
        arguments.extend(["--lib".into(), env::join_paths(&installed.libraries)?]);
    }
    Ok(arguments)
}

fn peer(class_path: OsString, main_class: &str, subject: &Subject, options: &Options) -> Command {
    let heap = options.peer_heap.as_ref().map_or("-XX:MaxRAMPercentage=80".into(), |size| format!("-Xmx{size}"));
    let mut java = jdk_tool("java");
    java.current_dir(&subject.folder)
        .args([&heap, "-XX:+ExitOnOutOfMemoryError", "-cp"])
        .arg(class_path)
        .arg(main_class);
    java
}

fn tai_e(subject: &Subject, analysis: Analysis, results: &Path, options: &Options) -> Result<Command> {
    let class_path = match &options.tai_e {
        Some(class_path) => class_path.clone(),
        None => env::join_paths(install::fetch(TAI_E, &options.setup.work)?)?,
    };
    let mut java = peer(class_path, "pascal.taie.Main", subject, options);
    let mut pta = format!("pta={}", analysis.tai_e);
    if options.tai_e.is_none() {
        // It analyses the JDK that it runs on, and puts up with absent classes. Later versions do both unasked.
        java.args(["--prepend-JVM", "--allow-phantom"]);
    } else if subject.installed.boot_jar.is_some() {
        pta += ";spring:true";
    }
    java.args(["-m", subject.program.main_class]).arg("--output-dir").arg(results);
    java.args(subject.installed.application.iter().flat_map(|root| ["-acp".as_ref(), root.as_os_str()]));
    java.args(subject.installed.libraries.iter().flat_map(|root| ["-cp".as_ref(), root.as_os_str()]));
    java.args(
        [&pta, "cg=dump-methods:true", "poly-call", "may-fail-cast"].iter().flat_map(|analysis| ["-a", analysis]),
    );
    Ok(java)
}

fn spark(subject: &Subject, results: &Path, options: &Options) -> Result<Command> {
    let folder = options.setup.work.join("spark");
    let mut class_path = install::fetch(SOOT, &folder)?;
    let driver = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/jvm/Spark.java");
    class_path.push(install::compile(&driver, &class_path, &folder)?);
    let mut java = peer(env::join_paths(class_path)?, "Spark", subject, options);
    java.arg(subject.installed.class_path()?).arg(subject.program.main_class).arg(results);
    Ok(java)
}

impl Output {
    /// With the reachable methods.
    pub fn read(&self) -> Result<(Precision, BTreeSet<String>)> {
        if self.tool == Tool::Pointsto {
            let reachable = pointsto::rows(&self.results, "Reachable")?;
            return Ok((pointsto::summary(&self.results)?, BTreeSet::from_iter(reachable)));
        }
        // Spark.java reports as Tai-e does.
        let printed = String::from_utf8_lossy(&fs::read(&self.log)?).into_owned();
        let count = |label: &str| {
            let found = printed.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
            found.ok_or_else(|| format!("no count follows `{label}`"))
        };
        let precision = Precision {
            reachable_methods: count("Call graph has ")?,
            call_edges: count(" reachable methods and ")?,
            polymorphic_calls: count("#poly-call: found ")?,
            may_fail_casts: count("#may-fail-cast: found ")?,
        };
        let reachable = fs::read_to_string(self.results.join("reachable-methods.txt"))?;
        Ok((precision, reachable.lines().map(str::to_owned).collect()))
    }
}
