//! The commands and their options. The doc comments are the help text.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::input::Inputs;
use crate::output::{Relation, Scope};
use crate::{Analysis, Engine, Solver, jvm, llvm};

/// Pointer analysis: JVM bytecode, C or fact CSVs in, points-to relations out
#[derive(Parser)]
#[command(name = "pointsto", version, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub limits: super::limits::LimitArgs,
}

const EXAMPLES: &str = "Examples:
  pointsto analyze app.jar -o out
  pointsto query out points-to Main.main/list
  pointsto compare app.jar -a rta,context-insensitive,2-object";

#[derive(Subcommand)]
pub(super) enum Command {
    /// Solve a program and print a summary; with -o, write the relations
    Analyze(AnalyzeArgs),
    /// Write the facts of a program without results
    Extract(ExtractArgs),
    /// Show the precision, time and memory of several analyses side by side
    Compare(CompareArgs),
    /// Solve a program and list what a check finds; the exit status is 1 if it finds anything
    #[command(subcommand)]
    Check(super::check::Check),
    /// Ask about a result folder
    Query(QueryArgs),
    /// Explain a result statement by statement, or say why it is absent
    Why(super::why::WhyArgs),
    /// Write a result folder as one HTML page to explore offline
    Report(super::report::ReportArgs),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

#[derive(Args, Default)]
pub(super) struct InputArgs {
    /// A fact folder (ours or Doop's), a class folder, a .class, .jar, .war, .jmod, .java, .c, .ll, .bc or .pts
    /// file, or compile_commands.json
    #[arg(required = true, value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
    /// A library: a jar, a class folder, a folder of jars, or a list as in CLASSPATH (repeatable)
    #[arg(long = "lib", value_name = "PATH", help_heading = "Input")]
    pub libraries: Vec<PathBuf>,
    /// The JDK to analyse with, or `none` [default: JAVA_HOME, then `java` on PATH]
    #[arg(long, value_name = "DIR", help_heading = "Input")]
    pub jdk: Option<PathBuf>,
    /// A folder of C headers (repeatable)
    #[arg(short = 'I', long = "include", value_name = "DIR", help_heading = "Input")]
    pub includes: Vec<PathBuf>,
    /// A C macro (repeatable)
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", help_heading = "Input")]
    pub defines: Vec<String>,
    /// Any other argument for clang, such as -std=c11 or -O2 (repeatable)
    #[arg(long = "clang-arg", value_name = "ARG", allow_hyphen_values = true, help_heading = "Input")]
    pub clang_arguments: Vec<String>,
    /// Start at the `main` of this class or C file (repeatable)
    #[arg(long = "main", value_name = "CLASS", help_heading = "Input")]
    pub mains: Vec<String>,
    /// Start at this method or function (repeatable)
    #[arg(long = "entry", value_name = "METHOD", help_heading = "Input")]
    pub entries: Vec<String>,
    /// Start at every method of the public API, or every C function that is not static
    #[arg(long, help_heading = "Input")]
    pub library: bool,
    /// A folder of facts to add, such as your own entries and models (repeatable)
    #[arg(long = "facts", value_name = "DIR", help_heading = "Input")]
    pub extra_facts: Vec<PathBuf>,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

impl InputArgs {
    pub fn inputs(&self) -> Inputs {
        let jvm = jvm::Options {
            libraries: self.libraries.clone(),
            jdk: match &self.jdk {
                None => jvm::Jdk::Default,
                Some(path) if path.as_os_str() == "none" => jvm::Jdk::None,
                Some(home) => jvm::Jdk::Home(home.clone()),
            },
            mains: self.mains.clone(),
            entries: self.entries.clone(),
            library: self.library,
            ..jvm::Options::default()
        };
        let c = llvm::Options {
            includes: self.includes.clone(),
            defines: self.defines.clone(),
            clang_arguments: self.clang_arguments.clone(),
            mains: self.mains.clone(),
            entries: self.entries.clone(),
            library: self.library,
            ..llvm::Options::default()
        };
        Inputs { paths: self.paths.clone(), extra_facts: self.extra_facts.clone(), jvm, c }
    }

    /// The paths that are known to be inputs before any is opened.
    pub fn paths_named(&self) -> Vec<PathBuf> {
        [self.paths.as_slice(), &self.libraries, &self.extra_facts].concat()
    }
}

#[derive(Args)]
pub(super) struct SolverArgs {
    /// Give all fields of an object one cell
    #[arg(long)]
    pub field_insensitive: bool,
    /// Which statement of the rules runs
    #[arg(long, value_enum, default_value_t)]
    pub engine: EngineName,
}

#[derive(Clone, Copy, Default, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum EngineName {
    /// A set of objects at a time
    #[default]
    Sets,
    /// A tuple at a time, for cross-checking small programs
    Textbook,
}

impl SolverArgs {
    pub fn solver(&self, analysis: &Analysis) -> Solver {
        let engine = match self.engine {
            EngineName::Sets => Engine::Sets,
            EngineName::Textbook => Engine::Textbook,
        };
        Solver::new(analysis.clone()).engine(engine).field_insensitive(self.field_insensitive)
    }
}

#[derive(Args)]
pub(super) struct AnalyzeArgs {
    /// context-insensitive, K-call-site, K-object, K-type (K from 1 to 3; also with selective- before or +heap after),
    /// flow-sensitive, steensgaard, cha or rta
    #[arg(short, long, default_value_t)]
    pub analysis: Analysis,
    #[command(flatten)]
    pub solver: SolverArgs,
    #[command(flatten)]
    pub input: InputArgs,
    /// Write the relations to this folder, which must be new, empty or an earlier result folder
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Which rows are written; the whole program is analysed either way
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    pub scope: Scope,
    /// Write only these relations
    #[arg(long, value_name = "A,B", value_delimiter = ',', ignore_case = true, hide_possible_values = true)]
    #[arg(help_heading = "Output")]
    pub relations: Vec<Relation>,
    /// Add context columns
    #[arg(long, help_heading = "Output")]
    pub contexts: bool,
}

#[derive(Args)]
pub(super) struct ExtractArgs {
    /// The folder to write, which must be new, empty or an earlier extraction
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Args)]
pub(super) struct CompareArgs {
    /// The analyses, spelled as for `analyze`
    #[arg(short, long = "analysis", value_name = "A,B,C", value_delimiter = ',', required = true)]
    pub analyses: Vec<Analysis>,
    /// Instead of the table, list the variables and calls on which two analyses differ
    #[arg(long, visible_alias = "diff")]
    pub differences: bool,
    /// Whose variables and calls --differences lists
    #[arg(long, value_enum, default_value_t)]
    pub scope: Scope,
    /// How to print
    #[arg(long, value_enum, default_value_t = TableFormat::Table)]
    pub format: TableFormat,
    #[command(flatten)]
    pub solver: SolverArgs,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum TableFormat {
    #[value(alias = "text")]
    Table,
    Csv,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[value(alias = "text")]
    Table,
    Csv,
    /// A graph for Graphviz, with an edge from the first column to the last
    Dot,
}

#[derive(Args)]
#[command(after_help = "A name may be short wherever that is unambiguous: C.m, C.m/list, File.java:12.")]
pub(super) struct QueryArgs {
    /// A folder that `analyze -o` wrote
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    #[command(subcommand)]
    pub question: Question,
    /// How to print [default: a table on a terminal, CSV otherwise and for `sql`]
    #[arg(long, value_enum, global = true)]
    pub format: Option<Format>,
}

impl QueryArgs {
    pub fn format(&self) -> Format {
        self.format.unwrap_or(if std::io::stdout().is_terminal() { Format::Table } else { Format::Csv })
    }
}

#[derive(Args)]
pub(super) struct LineArg {
    /// Just after this line, in the results of `-a flow-sensitive`
    #[arg(long, visible_alias = "at", value_name = "[FILE:]LINE")]
    pub line: Option<String>,
}

#[derive(Subcommand)]
pub(super) enum Question {
    /// The objects that a variable or static field may point to
    PointsTo {
        var: String,
        #[command(flatten)]
        at: LineArg,
    },
    /// The variables and static fields that may point to an object
    PointedBy { heap: String },
    /// Whether two variables may hold the same object: `no` or `must` where that is proved, otherwise `may`
    Alias {
        #[arg(value_name = "VAR")]
        left: String,
        #[arg(value_name = "VAR")]
        right: String,
        #[command(flatten)]
        at: LineArg,
    },
    /// The targets of a call, of the calls on a line, or of all calls in a method
    Callees { method_or_site: String },
    /// The calls that may reach a method
    Callers { method: String },
    /// Run a SELECT, in SQLite's dialect, with a table for each CSV file
    #[cfg(feature = "sql")]
    Sql { select: String },
}
