//! The C programs, at pinned versions: their IR, and what runs under their workloads.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::calls::{Call, Trace, source_name};
use crate::common::{Result, crates, files, process};

pub struct Program {
    /// Also the folder under `workloads/` with its `main.c`.
    pub name: &'static str,
    /// The name and version of the crate that holds the sources.
    package: (&'static str, &'static str),
    /// The folder in the crate, and how the names of its source files start.
    sources: (&'static str, &'static str),
    options: &'static [&'static str],
    script: &'static str,
}

pub const PROGRAMS: [Program; 2] = [
    Program {
        name: "lua",
        package: ("lua-src", "551.1.1"),
        sources: ("lua-5.4.9", "l"),
        options: &["-DLUA_USE_LINUX"],
        script: "workload.lua",
    },
    Program {
        name: "sqlite",
        package: ("libsqlite3-sys", "0.41.0"),
        sources: ("sqlite3", "sqlite3"),
        options: &[],
        script: "workload.sql",
    },
];

impl Program {
    /// Makes the IR and runs the workload, unless that was done before.
    pub fn prepare(&self, folder: &Path) -> Result<(PathBuf, Trace)> {
        let ir = folder.join(self.name).with_extension("ll");
        let trace = files::cached(&folder.join("ran.json"), || {
            let place = folder.join("workload");
            files::copy_workload(self.name, &place)?;
            let sources = crates::fetch(self.package, &folder.join("fetch"))?.join(self.sources.0);
            self.make_ir(&sources, &place, &ir)?;
            self.trace(&sources, &place)
        })?;
        Ok((ir, trace))
    }

    fn clang(&self, sources: &Path, place: &Path) -> Result<Command> {
        let is_source = |file: &&PathBuf| {
            file.to_str().is_some_and(|name| name.starts_with(self.sources.1) && name.ends_with(".c"))
        };
        let mut clang = Command::new("clang");
        clang.current_dir(place).arg("-g").args(self.options).arg("-I").arg(sources);
        clang.args(files::files_under(sources)?.iter().filter(is_source).map(|file| sources.join(file))).arg("main.c");
        Ok(clang)
    }

    /// One module, unoptimised but with its locals in registers, which is the form that SVF is meant for.
    fn make_ir(&self, sources: &Path, place: &Path, ir: &Path) -> Result<()> {
        let options = ["-c", "-emit-llvm", "-Xclang", "-disable-O0-optnone", "-fno-discard-value-names"];
        process::output(self.clang(sources, place)?.args(options))?;
        let modules = files::files_under(place)?.into_iter().filter(|file| file.extension() == Some("bc".as_ref()));
        process::output(Command::new("llvm-link").current_dir(place).args(modules).args(["-o", "linked"]))?;
        process::output(
            Command::new("opt").current_dir(place).args(["-S", "-passes=mem2reg", "linked", "-o"]).arg(ir),
        )?;
        Ok(())
    }

    fn trace(&self, sources: &Path, place: &Path) -> Result<Trace> {
        // The IR too has no call of a function that is always inlined.
        let options = ["-finstrument-functions-after-inlining", "-no-pie", "-lm", "-ldl", "-lpthread", "-o", "traced"];
        process::output(self.clang(sources, place)?.arg(files::workload("trace.c")).args(options))?;
        process::run(Command::new(place.join("traced")).current_dir(place).arg(self.script), &place.join("run.log"))?;

        let mut symbolizer = Command::new("llvm-symbolizer");
        symbolizer.current_dir(place).args(["--obj=traced", "--no-inlines", "--output-style=JSON"]);
        let symbols = process::output(symbolizer.stdin(File::open(place.join("trace.txt"))?))?;
        let symbols = symbols.lines().map(serde_json::from_str).collect::<serde_json::Result<Vec<Value>>>()?;
        let mut trace = Trace::default();
        for pair in symbols.as_chunks::<2>().0 {
            let [site, callee] = pair.each_ref().map(|address| &address["Symbol"][0]);
            let [caller, callee] = [site, callee].map(|symbol| symbol["FunctionName"].as_str().unwrap_or_default());
            trace.functions.insert(source_name(callee));
            trace.calls.insert(Call::new(caller, serde_json::from_value(site["Line"].clone())?, callee));
        }
        Ok(trace)
    }
}
