//! Programs in Doop's format. A line is a file's name and a row, with ` | ` for a tab and `M` for the id of `main`.

use std::collections::BTreeMap;

pub const MAIN: &str = "<Main: void main(java.lang.String[])>";

/// Besides Doop's own rows there are three shorthands: `class`, `method` and `new`.
pub fn doop_files(program: &str) -> BTreeMap<String, String> {
    let mut files: BTreeMap<String, String> = BTreeMap::new();
    let prelude = "MainClass Main\nApplicationClass Main\nclass Main | java.lang.Object\nmethod static | M";
    for line in prelude.lines().chain(program.lines()).map(str::trim).filter(|line| !line.is_empty()) {
        let (relation, row) = line.split_once(' ').unwrap();
        let cells = row.split('|').map(str::trim).map(|cell| match cell.strip_prefix('M') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{MAIN}{rest}"),
            _ => cell.to_owned(),
        });
        let cells: Vec<_> = cells.collect();
        let mut add = |relation: &str, row: &[&str]| {
            *files.entry(format!("{relation}.facts")).or_default() += &(row.join("\t") + "\n");
        };
        match (relation, &cells.iter().map(String::as_str).collect::<Vec<_>>()[..]) {
            ("class", [class, superclass, interfaces @ ..]) => {
                add("DirectSuperclass", &[class, superclass]);
                interfaces.iter().for_each(|interface| add("DirectSuperinterface", &[class, interface]));
            }
            ("method", [modifiers, id]) => {
                let parts: Vec<_> = id[1..].split([':', ' ', '(', ')']).collect();
                add("Method", &[id, parts[3], parts[4], parts[0], parts[2], "()V", "0"]);
                modifiers.split(' ').for_each(|modifier| add("Method-Modifier", &[modifier, id]));
            }
            ("new", [var, type_name]) => {
                let (method, heap) = (var.split_once('/').unwrap().0, format!("new {type_name}"));
                add("NormalHeap", &[&heap, type_name]);
                add("AssignHeapAllocation", &["i", "0", &heap, var, method, "7"]);
            }
            (relation, row) => add(relation, row),
        }
    }
    files
}
