//! Getting textual IR out of each kind of input, with the user's `clang` and `llvm-dis`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::Options;
use crate::error::{Error, Result, Warning};
use crate::facts::text_file::read_text;

const DATABASE: &str = "compile_commands.json";

/// One file of the program.
pub struct Unit {
    pub path: PathBuf,
    /// Where it is compiled, and with which options, if a compilation database says.
    command: Option<(PathBuf, Vec<String>)>,
}

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_source(path: &Path) -> bool {
    matches!(extension(path).as_str(), "c" | "i" | "ll" | "bc")
}

/// The files that `path` stands for, if it is C or IR, a compilation database, or a folder of those.
pub fn files_of(path: &Path) -> Option<Vec<PathBuf>> {
    if !path.is_dir() {
        return (is_source(path) || extension(path) == "json").then(|| vec![path.to_owned()]);
    }
    if path.join(DATABASE).is_file() {
        return Some(vec![path.join(DATABASE)]);
    }
    let mut files = Vec::new();
    for file in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().flatten().map(|entry| entry.into_path()) {
        match extension(&file).as_str() {
            "class" | "jar" | "war" | "jmod" | "java" => return None,
            _ => files.extend(Some(file).filter(|file| is_source(file) && file.is_file())),
        }
    }
    // IR beside the sources was most likely made from them.
    let first_kind = ["c", "ll", "bc"].into_iter().find(|kind| files.iter().any(|file| extension(file) == *kind))?;
    files.retain(|file| extension(file) == first_kind);
    Some(files)
}

/// The units of the inputs, each once.
pub fn units(inputs: &[PathBuf], warnings: &mut Vec<Warning>) -> Result<Vec<Unit>> {
    let mut units = Vec::new();
    for path in inputs {
        match extension(path).as_str() {
            "json" => units.extend(database(path, warnings)?),
            _ => units.push(Unit { path: path.clone(), command: None }),
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    units.retain(|unit| {
        let options = unit.command.as_ref().map(|(_, options)| options.clone());
        seen.insert((unit.path.canonicalize().unwrap_or_else(|_| unit.path.clone()), options))
    });
    Ok(units)
}

fn database(path: &Path, warnings: &mut Vec<Warning>) -> Result<Vec<Unit>> {
    let help = "give a `compile_commands.json`, as CMake, Meson or Bear write it";
    let entries: Vec<Entry> = serde_json::from_str(&read_text(path)?).map_err(|cause| {
        Error::new(format!("this is not a compilation database: {cause}")).at_line(path, cause.line() as u64).help(help)
    })?;
    let (sources, others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| entry.file.extension() == Some("c".as_ref()));
    if sources.is_empty() {
        return Err(Error::new("this compilation database lists no C file").at(path.display()).help(help));
    }
    if let Some(first) = others.first() {
        let problem = format!(
            "{} not C, such as `{}`",
            match others.len() {
                1 => "one file is left out that is".to_owned(),
                count => format!("{count} files are left out that are"),
            },
            first.file.display()
        );
        warnings.push(Warning::new(problem).at(path.display()).help("their functions count as unknown code"));
    }
    let unit = |Entry { directory, file, arguments, command }| {
        let directory = path.parent().unwrap_or(Path::new("")).join(directory);
        let unreadable = || Error::new(format!("the command for `{}` is missing or has an open quote", file.display()));
        let words =
            arguments.or_else(|| shlex::split(&command?)).ok_or_else(|| unreadable().at(path.display()).help(help))?;
        let path = std::path::absolute(directory.join(&file)).map_err(|cause| Error::io("read", &file, &cause))?;
        Ok(Unit { path, command: Some((directory, meaningful_options(words))) })
    };
    sources.into_iter().map(unit).collect()
}

/// The options that change what the source means. The others may write files or load plug-ins.
fn meaningful_options(words: Vec<String>) -> Vec<String> {
    const WITH_VALUE: [&str; 11] = [
        "-I",
        "-D",
        "-U",
        "-isystem",
        "-iquote",
        "-idirafter",
        "-include",
        "-imacros",
        "-isysroot",
        "--sysroot",
        "-target",
    ];
    const PREFIXES: [&str; 11] = [
        "-std=",
        "--std=",
        "--target=",
        "-march=",
        "-msse",
        "-mssse",
        "-mavx",
        "-mbmi",
        "-fpack-struct",
        "-nostdinc",
        "-fno-builtin",
    ];
    const WHOLE: [&str; 15] = [
        "-ansi",
        "-m32",
        "-m64",
        "-maes",
        "-mpclmul",
        "-mfma",
        "-pthread",
        "-fcommon",
        "-ffreestanding",
        "-fgnu89-inline",
        "-fms-extensions",
        "-fshort-enums",
        "-fshort-wchar",
        "-fsigned-char",
        "-funsigned-char",
    ];
    let (mut words, mut kept) = (words.into_iter().skip(1), Vec::new());
    while let Some(word) = words.next() {
        if WITH_VALUE.contains(&word.as_str()) {
            kept.extend(words.next().map(|value| [word, value]).into_iter().flatten());
        } else if word.starts_with("-X") || word == "-include-pch" {
            words.next();
        } else if WHOLE.contains(&word.as_str()) || WITH_VALUE.iter().chain(&PREFIXES).any(|it| word.starts_with(it)) {
            kept.push(word);
        }
    }
    kept
}

/// Has the kernel end the tool however we end: at a limit, or by `kill -9`. Elsewhere it ends at its next write.
#[cfg(target_os = "linux")]
fn end_with_this_thread(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};

    let parent = getpid();
    let ask = move || -> std::io::Result<()> {
        // A sandbox may forbid it, which is no reason not to compile.
        _ = set_parent_process_death_signal(Some(Signal::KILL));
        if getppid() == Some(parent) { Ok(()) } else { Err(std::io::ErrorKind::Interrupted.into()) }
    };
    // SAFETY: between `fork` and `exec`, `ask` makes two system calls, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(ask) };
}

impl Unit {
    pub fn text(&self, options: &Options) -> Result<String> {
        // `./` keeps a file name from being taken for an option.
        let file = Path::new(".").join(&self.path);
        match extension(&self.path).as_str() {
            "ll" => read_text(&self.path),
            "bc" => self.run("llvm-dis", |command| _ = command.arg(&file).args(["-o", "-"])),
            _ => self.run("clang", |command| {
                command.args(["-S", "-emit-llvm", "-g", "-O0", "-Wno-everything", "-fno-crash-diagnostics", "-o", "-"]);
                if let Some((directory, own)) = &self.command {
                    command.current_dir(Path::new(".").join(directory)).args(own);
                }
                for folder in &options.includes {
                    command.arg("-I").arg(std::path::absolute(folder).unwrap_or_else(|_| folder.clone()));
                }
                command.args(options.defines.iter().map(|define| format!("-D{define}"))).args(&options.clang_arguments);
                command.args(["-x", "c"]).arg(if self.path.to_string_lossy().starts_with(['-', '@']) {
                    &file
                } else {
                    &self.path
                });
            }),
        }
    }

    fn run(&self, tool: &str, give_arguments: impl FnOnce(&mut Command)) -> Result<String> {
        std::fs::File::open(&self.path).map_err(|cause| Error::io("read", &self.path, &cause))?;
        let variable = tool.to_uppercase().replace('-', "_");
        let program = std::env::var_os(&variable).filter(|it| !it.is_empty()).unwrap_or_else(|| OsString::from(tool));
        let mut command = Command::new(&program);
        give_arguments(&mut command);
        #[cfg(target_os = "linux")]
        end_with_this_thread(&mut command);
        let output = command.stdin(Stdio::null()).output().map_err(|cause| {
            Error::new(format!("cannot run `{}`: {cause}", program.display()))
                .at(self.path.display())
                .help(format!("install {tool}, name it in the environment variable {variable}, or give a `.ll` file"))
        })?;
        if !output.status.success() {
            let messages = String::from_utf8_lossy(&output.stderr);
            let help = match tool {
                "clang" => {
                    "give the options that it needs with `-I`, `-D` or `--clang-arg`, or give compile_commands.json"
                }
                _ => "name an `llvm-dis` in LLVM_DIS that is as new as the compiler that wrote the file",
            };
            return Err(Error::new(format!("{tool} rejects this file:\n{}", messages.trim_end()))
                .at(self.path.display())
                .help(help));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
