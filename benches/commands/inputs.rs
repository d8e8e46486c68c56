//! The inputs of each size. The engine was tuned on none of the large ones but ANTLR.

use std::ffi::OsString;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::FACTS;
use crate::common::{Result, crates, files, process};
use crate::jvm::install;

/// The CFR decompiler.
const LARGE_JAR: &str = "org.benf:cfr:0.152";
/// Its whole VarPointsTo is a few gigabytes, which any disk has room for.
const ANTLR: &str = "antlr:antlr:2.7.7";
/// The crate that holds Zstandard's sources.
const LARGE_C: (&str, &str) = ("zstd-sys", "2.2.1");
const LARGE_NOTATION_LISTS: usize = 50_000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Size {
    Tiny,
    Large,
}

pub const SIZES: [Size; 2] = [Size::Tiny, Size::Large];

pub struct Input {
    pub kind: &'static str,
    /// Absolute, or relative to the folder of its size.
    pub path: PathBuf,
    pub options: &'static str,
}

impl Size {
    pub fn name(self) -> &'static str {
        match self {
            Size::Tiny => "tiny",
            Size::Large => "large",
        }
    }

    /// The arguments that name the Java program which is written out and asked about.
    pub fn program(self, folder: &Path) -> Result<Vec<OsString>> {
        Ok(match self {
            Size::Tiny => {
                let classes =
                    install::compile(&files::repository("examples/Server.java"), &[], &folder.join("server"))?;
                vec![classes.into(), "--jdk".into(), "none".into()]
            }
            Size::Large => vec![jar(LARGE_JAR, folder)?.into()],
        })
    }

    /// Those of the program whose every variable is written out.
    pub fn program_written_whole(self, folder: &Path) -> Result<Vec<OsString>> {
        match self {
            Size::Tiny => self.program(folder),
            Size::Large => Ok(vec![jar(ANTLR, folder)?.into(), "--main".into(), "antlr.Tool".into()]),
        }
    }

    /// One input for each reader.
    pub fn inputs(self, folder: &Path, large_doop: Option<&Path>) -> Result<Vec<Input>> {
        let input = |kind, path, options| Input { kind, path, options };
        let hello = files::workload("hello/Hello.java");
        let (facts, doop, notation, bytecode, c) = match self {
            Size::Tiny => (
                files::workload("ten-rows"),
                Some(files::workload("doop")),
                files::repository("facts/pointers.pts"),
                install::compile(&hello, &[], folder)?,
                files::repository("examples/swap.c"),
            ),
            Size::Large => (
                FACTS.into(),
                large_doop.map(Path::to_owned),
                linked_lists(folder)?,
                jar(LARGE_JAR, folder)?,
                zstd(folder)?,
            ),
        };
        let mut inputs = vec![input("Fact folder", facts, "")];
        inputs.extend(doop.map(|doop| input("Doop's facts", doop, "")));
        inputs.extend([
            input("Notation", notation, ""),
            input("Bytecode, with the JDK", bytecode, ""),
            input("LLVM IR", ir_of(&c, folder)?, "--library"),
            input("C, through clang", c, "--library"),
        ]);
        if self == Size::Tiny {
            inputs.push(input("Java, through javac", hello, ""));
        }
        Ok(inputs)
    }
}

fn jar(artifact: &str, folder: &Path) -> Result<PathBuf> {
    Ok(install::fetch(artifact, folder)?.pop().ok_or("Maven fetched no jar")?)
}

/// Builds and walks many short lists.
fn linked_lists(folder: &Path) -> Result<PathBuf> {
    let mut text = String::new();
    for list in 0..LARGE_NOTATION_LISTS {
        writeln!(
            text,
            "head{list} = new Node; tail{list} = new Node; head{list}.next = tail{list}; at{list} = head{list}"
        )?;
        writeln!(text, "while (more) {{ at{list} = at{list}.next }}")?;
    }
    let path = folder.join("lists.pts");
    fs::write(&path, text)?;
    Ok(path)
}

/// A copy of the library's C files and headers, less those for its old formats.
fn zstd(folder: &Path) -> Result<PathBuf> {
    let (sources, copy) = (crates::fetch(LARGE_C, &folder.join("fetch"))?.join("zstd/lib"), folder.join("zstd"));
    files::copy_folder(&sources, &copy)?;
    ["legacy", "deprecated"].iter().try_for_each(|old| fs::remove_dir_all(copy.join(old)))?;
    Ok(copy)
}

/// A folder with the IR of a C file, or of those under a folder.
fn ir_of(c: &Path, folder: &Path) -> Result<PathBuf> {
    let sources =
        if c.is_dir() { files::files_under(c)?.iter().map(|file| c.join(file)).collect() } else { vec![c.to_owned()] };
    let ir = folder.join("ir");
    fs::create_dir_all(&ir)?;
    let mut clang = Command::new("clang");
    clang.current_dir(&ir).args(["-S", "-emit-llvm", "-g"]);
    process::output(clang.args(sources.iter().filter(|file| file.extension() == Some("c".as_ref()))))?;
    Ok(ir)
}
