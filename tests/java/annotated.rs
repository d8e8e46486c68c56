//! Runs the programs under `programs/`: a file or folder each, in a package of the same name.
//!
//! Each is also executed, and whichever of its methods ran must be reachable. Execution starts at `Main`, or at
//! `Driver` if there is one: that class plays the container or client, and the analysis never sees it.
//! In a folder, other packages are libraries and other files are resources, with the folder as the class path's root.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `//! jdk` | Analyse with the JDK, which is otherwise left out |
//! | `//! entry NAME`, `//! delete CLASS..` | Start at this method; take these classes away |
//! | `//! main CLASS`, `//! library` | As `--main`, which is also where execution starts, and `--library` |
//! | `//! release N` | Needs this version of Java or a later one |
//! | `//! stubs` | A folder that uses the frameworks in `stubs.txt`; analysed with them and without |
//! | `//! throws` | The execution fails |
//! | `// @name` | Names the objects that the line allocates; others go by their full names |
//! | `//? x -> {a, b}` | The exact set of the nearest `x` above |
//! | `//? run calls {A.run}` | The exact targets of the nearest call of `run` above |
//! | `//? reachable A.m, B.m`, `//? unreachable ..` | Methods, by class and name |
//! | `//? unresolved KIND` | The line above, or a native method of the file, is reported |
//!
//! An expectation may start with the analyses that it is for, as in `//? 1-object, 2-type: x -> {a}`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use libtest_mimic::{Failed, Trial};
use pointsto::facts::{Heap, Method, Text};
use pointsto::input::{Inputs, Program};
use pointsto::jvm::{Jdk, Options};
use pointsto::{Facts, Solution, Solver};

use crate::support::{classes_of, files_under, without_jdk};
use crate::toolchain::{Source, sources};
use crate::touched::class_of;

/// What an expectation that names no analysis must hold under; with the JDK, only the first.
const EVERY_ANALYSIS: [&str; 4] = ["context-insensitive", "1-call-site", "2-object", "2-type"];

pub fn trials() -> impl Iterator<Item = Trial> {
    sources().iter().map(|source| {
        let lacks_jdk = source.toolchain().is_none();
        if let (true, Some(release)) = (lacks_jdk, source.release) {
            crate::common::skip(&format!("a JDK {release} or later beside the default one"));
        }
        Trial::test(format!("programs::{}", source.name), move || check(source)).with_ignored_flag(lacks_jdk)
    })
}

struct Line {
    file: String,
    number: u32,
    text: String,
}

fn check(source: &Source) -> Result<(), Failed> {
    let mut lines = Vec::new();
    for file in &source.files {
        let file_name = file.file_name().unwrap().to_str().unwrap();
        let text = fs::read_to_string(file)?;
        let line = |(text, number): (&str, u32)| Line { file: format!("/{file_name}"), number, text: text.to_owned() };
        lines.extend(text.lines().zip(1..).map(line));
    }
    let (name, compiled) = (source.name.as_str(), source.compiled());
    let mut options = without_jdk(compiled.application);
    options.libraries.extend(fs::read_dir(&compiled.library)?.next().map(|_| compiled.library));
    let (mut main_class, mut throws, mut deleted) = ("Main", false, Vec::new());
    let mut has_stubs = false;
    for directive in lines.iter().filter_map(|line| line.text.strip_prefix("//! ")) {
        match directive.split(' ').collect::<Vec<_>>()[..] {
            ["jdk"] => options.jdk = Jdk::Home(source.toolchain().unwrap().home.clone()),
            ["library"] => options.library = true,
            ["main", class] => {
                main_class = class;
                options.mains.push(format!("{name}.{class}"));
            }
            ["release", _] if source.release.is_some() => {}
            ["throws"] => throws = true,
            ["stubs"] => has_stubs = true,
            ["entry", method] => options.entries.push(method.to_owned()),
            ["delete", ref classes @ ..] => {
                options.inputs = files_under(&classes_of(name));
                options.inputs.retain(|file| !classes.iter().any(|class| file.file_stem().unwrap() == *class));
                deleted.extend(classes.iter().map(|class| format!("{name}.{class}")));
            }
            _ => return Err(format!("unknown directive `{directive}`").into()),
        }
    }
    let unnamed = &EVERY_ANALYSIS[..if options.jdk == Jdk::None { EVERY_ANALYSIS.len() } else { 1 }];
    let mut by_analysis: BTreeMap<&str, Vec<(&Line, &str)>> = BTreeMap::new();
    for line in &lines {
        let Some((_, expectation)) = line.text.split_once("//? ") else { continue };
        let (analyses, claim) = match expectation.split_once(": ") {
            Some((analyses, claim)) => (analyses.split(", ").collect(), claim),
            None => (unnamed.to_vec(), expectation),
        };
        analyses.into_iter().for_each(|analysis| by_analysis.entry(analysis).or_default().push((line, claim)));
    }
    assert!(!by_analysis.is_empty(), "the program expects nothing");

    let mut ran = source.execute(main_class, throws)?;
    ran.retain(|method| !deleted.iter().any(|class| class == class_of(method)));
    let without_stubs = has_stubs.then(|| Options { libraries: Vec::new(), ..options.clone() });
    let mut programs = Vec::new();
    for (jvm, note) in [(options, "")].into_iter().chain(without_stubs.map(|jvm| (jvm, " without the stubs"))) {
        programs.push((Program::load(&Inputs { jvm, ..Inputs::default() })?, note));
    }
    let mut failures = Vec::new();
    for ((analysis, claims), index) in
        by_analysis.iter().flat_map(|it| (0..1 + usize::from(has_stubs)).map(move |index| (it, index)))
    {
        let (program, note) = &mut programs[index];
        let solution = program.solve(&Solver::new(analysis.parse()?))?;
        let run = Run { facts: program.facts(), solution, lines: &lines };
        let missed = ran.iter().filter(|method| !run.reaches(method));
        failures.extend(missed.map(|method| format!("{analysis}{note}: {method} ran, but is unreachable")));
        for (line, claim) in claims {
            let failure = run.check(line, claim).err();
            failures.extend(
                failure.map(|found| format!("{}:{}: {analysis}{note}: {claim}, but {found}", line.file, line.number)),
            );
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

struct Run<'a> {
    facts: &'a Facts,
    solution: Solution,
    lines: &'a [Line],
}

impl Run<'_> {
    fn reaches(&self, method: &str) -> bool {
        self.facts.names.methods.find(method).is_some_and(|method| self.solution.reachable().contains(&method))
    }

    fn check(&self, line: &Line, claim: &str) -> Result<(), String> {
        let (facts, names) = (self.facts, &self.facts.names);
        match claim.splitn(3, ' ').collect::<Vec<_>>()[..] {
            [name, "->", expected] => {
                let var = self.nearest(line, &facts.var_location, |var| names[var].ends_with(&format!(">/{name}")))?;
                same_set(expected, self.solution.points_to(var).iter().map(|&heap| self.label(heap)))
            }
            [name, "calls", expected] => {
                let is_call =
                    |site: &str| site.rsplit('/').nth(1).is_some_and(|call| call.ends_with(&format!(".{name}")));
                let site = self.nearest(line, &facts.site_location, |site| is_call(&names[site]))?;
                let edges = self.solution.call_graph().iter().filter(|edge| edge.1 == site);
                same_set(expected, edges.map(|edge| self.short_name(edge.2)))
            }
            [verdict @ ("reachable" | "unreachable"), ..] => {
                claim[verdict.len() + 1..].split(", ").try_for_each(|name| {
                    let is_named = |method: Method| self.short_name(method) == name;
                    match self.solution.reachable().iter().copied().any(is_named) {
                        _ if !names.methods.ids().any(is_named) => Err(format!("the facts do not name {name}")),
                        is_reachable if is_reachable == (verdict == "reachable") => Ok(()),
                        _ => Err(format!("{name} is not")),
                    }
                })
            }
            ["unresolved", kind] => {
                let here = facts.site_location.iter().filter(|&&(_, file, number)| {
                    names[file].ends_with(&line.file) && (number == line.number - 1 || number == 0)
                });
                let here: Vec<_> = here.map(|row| Some(row.0)).collect();
                let is_listed =
                    self.solution.unresolved().iter().any(|row| row.kind == kind && here.contains(&row.site));
                is_listed.then_some(()).ok_or("it is not listed".to_owned())
            }
            _ => Err("that is no expectation".to_owned()),
        }
    }

    fn nearest<T: Copy>(
        &self,
        line: &Line,
        located: &[(T, Text, u32)],
        is_named: impl Fn(T) -> bool,
    ) -> Result<T, String> {
        let above = located.iter().filter(|row| row.2 <= line.number && self.facts.names[row.1].ends_with(&line.file));
        above
            .filter(|row| is_named(row.0))
            .max_by_key(|row| row.2)
            .map(|row| row.0)
            .ok_or("there is no such name".to_owned())
    }

    fn label(&self, heap: Heap) -> String {
        let label = self.facts.heap_location.iter().find(|row| row.0 == heap).and_then(|&(_, file, number)| {
            let line =
                self.lines.iter().find(|line| line.number == number && self.facts.names[file].ends_with(&line.file))?;
            Some(line.text.split_once("// @")?.1)
        });
        label.unwrap_or(&self.facts.names[heap]).to_owned()
    }

    /// `B.m` for `<a.B: void m(int)>`.
    fn short_name(&self, method: Method) -> String {
        let (class, signature) = self.facts.names[method][1..].split_once(": ").unwrap();
        format!("{}.{}", class.rsplit('.').next().unwrap(), signature.split([' ', '(']).nth(1).unwrap())
    }
}

fn same_set(expected: &str, found: impl Iterator<Item = String>) -> Result<(), String> {
    let members = expected.trim_matches(['{', '}']).split(", ").filter(|member| !member.is_empty());
    let found: BTreeSet<String> = found.collect();
    if members.map(str::to_owned).collect::<BTreeSet<_>>() == found { Ok(()) } else { Err(format!("found {found:?}")) }
}
