use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pointsto::facts::{Cell, RELATIONS, read_folder};
use pointsto::{Facts, Result, Solution, Solver, Warning};
use tempfile::TempDir;

/// A relation's name with one row; `None` is an absent cell.
pub type Row = (&'static str, Vec<Option<String>>);

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn folder(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(dir.path().join(name), bytes).unwrap();
    }
    dir
}

pub fn read(dir: impl AsRef<Path>) -> Result<(Facts, Vec<Warning>)> {
    let mut facts = Facts::default();
    read_folder(dir.as_ref(), &mut facts).map(|warnings| (facts, warnings))
}

pub fn rows(facts: &Facts) -> BTreeSet<Row> {
    let mut rows = BTreeSet::new();
    for relation in RELATIONS {
        (relation.for_each_row)(facts, &mut |row| {
            let cells = row.iter().zip(relation.columns);
            let text = |kind, cell| (cell != Cell::ABSENT).then(|| facts.names.text(kind, cell).into_owned());
            rows.insert((relation.name, cells.map(|(&cell, column)| text(column.kind, cell)).collect()));
        });
    }
    rows
}

#[track_caller]
pub fn assert_mentions(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in:\n{message}");
    }
}

/// A solved program, asked by name. Answers are sorted.
pub struct Solved {
    pub facts: Facts,
    pub solution: Solution,
}

impl Solved {
    pub fn new(facts: Facts, analysis: &str) -> Self {
        let solution = Solver::new(analysis.parse().unwrap()).solve(&facts).unwrap();
        Solved { facts, solution }
    }

    #[track_caller]
    pub fn points_to(&self, var: &str) -> Vec<&str> {
        let var = self.facts.names.vars.find(var).expect("a variable of the program");
        sorted(self.solution.points_to(var).iter().map(|&heap| &self.facts.names[heap]))
    }

    pub fn callees(&self, site: &str) -> Vec<&str> {
        let edges = self.solution.call_graph().iter().filter(|edge| &self.facts.names[edge.1] == site);
        sorted(edges.map(|edge| &self.facts.names[edge.2]))
    }

    pub fn reaches(&self, method: &str) -> bool {
        self.solution.reachable().iter().any(|&reached| &self.facts.names[reached] == method)
    }
}

fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

/// Facts from lines such as `Move to from`. A `-` is an absent cell.
pub fn program(lines: &str) -> Facts {
    let mut facts = Facts::default();
    for line in lines.split([';', '\n']).filter(|line| !line.trim().is_empty()) {
        let mut words = line.split_whitespace();
        let name = words.next().unwrap();
        let relation = RELATIONS.iter().find(|relation| relation.name == name).expect(name);
        let cell = |(text, column): (&str, &pointsto::facts::Column)| match text {
            "-" => Cell::ABSENT,
            _ => facts.names.cell(column.kind, text).unwrap(),
        };
        let row: Vec<_> = words.zip(relation.columns).map(cell).collect();
        (relation.push)(&mut facts, &row);
    }
    facts
}
