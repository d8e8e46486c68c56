//! Running `pointsto` and its peer, each with its default settings.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::install::{self, Installed};
use crate::process::{self, Cost};
use crate::programs::Program;

pub const PEER: &str = "Tai-e 0.5.2";
const PEER_ARTIFACT: &str = "net.pascal-lab:tai-e:0.5.2";

/// What an analyser says of a whole program, libraries and JDK included.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub reachable: BTreeSet<String>,
    pub polymorphic_calls: u64,
    pub may_fail_casts: u64,
    pub cost: Cost,
}

pub fn pointsto(binary: &Path, program: &Program, installed: &Installed, folder: &Path) -> Result<Outcome> {
    let results = folder.join("pointsto");
    let mut command = Command::new(binary);
    command.arg("analyze");
    match &installed.boot_jar {
        Some(jar) => command.arg(jar),
        None => command.args(&installed.application).args(["--main", program.main_class]),
    };
    if installed.boot_jar.is_none() && !installed.libraries.is_empty() {
        command.arg("--lib").arg(env::join_paths(&installed.libraries)?);
    }
    // These choose only what is written.
    command.args(["--scope", "all", "--relations", "Reachable,Unresolved", "-o"]).arg(&results);
    let cost = process::run(&mut command, &folder.join("pointsto.log"))?;

    let rows = csv::Reader::from_path(results.join("Reachable.csv"))?.into_deserialize();
    let summary: serde_json::Value = serde_json::from_slice(&fs::read(results.join("summary.json"))?)?;
    let count = |name: &str| summary[name].as_u64().ok_or_else(|| format!("summary.json has no {name}"));
    Ok(Outcome {
        reachable: rows.map(|row| row.map(|(method,)| method)).collect::<csv::Result<_>>()?,
        polymorphic_calls: count("polymorphic_calls")?,
        may_fail_casts: count("may_fail_casts")?,
        cost,
    })
}

pub fn peer(program: &Program, installed: &Installed, folder: &Path, work: &Path) -> Result<Outcome> {
    let (results, log) = (folder.join("peer"), folder.join("peer.log"));
    let mut java = process::jdk_tool("java");
    java.current_dir(folder).args(["-Xmx7g", "-cp"]).arg(env::join_paths(install::fetch(PEER_ARTIFACT, work)?)?);
    // It analyses the JDK that it runs on, and puts up with the classes that optional features lack.
    java.args(["pascal.taie.Main", "--prepend-JVM", "--allow-phantom", "-m", program.main_class]);
    java.args(installed.application.iter().flat_map(|root| ["-acp".as_ref(), root.as_os_str()]));
    java.args(installed.libraries.iter().flat_map(|root| ["-cp".as_ref(), root.as_os_str()]));
    java.args(
        ["pta", "cg=dump-methods:true", "poly-call", "may-fail-cast"].iter().flat_map(|analysis| ["-a", analysis]),
    );
    let cost = process::run(java.arg("--output-dir").arg(&results), &log)?;

    let printed = fs::read_to_string(&log)?;
    let count = |client: &str| {
        let found = printed.split_once(&format!("#{client}: found ")).and_then(|(_, rest)| rest.split(' ').next());
        found.and_then(|count| count.parse().ok()).ok_or_else(|| format!("{} has no count of {client}", log.display()))
    };
    Ok(Outcome {
        reachable: fs::read_to_string(results.join("reachable-methods.txt"))?.lines().map(str::to_owned).collect(),
        polymorphic_calls: count("poly-call")?,
        may_fail_casts: count("may-fail-cast")?,
        cost,
    })
}
