//! Which file of a folder holds which relation.

use std::path::{Path, PathBuf};

use super::records::Records;
use crate::error::{Error, Result, Warning};
use crate::facts::{RELATIONS, Relation};
use crate::output;

pub(crate) const TABLE_EXTENSIONS: [&str; 3] = ["csv", "tsv", "facts"];
/// What a relation is saved as by mistake.
const OTHER_EXTENSIONS: [&str; 9] = ["", "txt", "tab", "cvs", "fact", "xlsx", "xls", "ods", "gz"];

/// The file of one relation.
pub(super) struct FactFile {
    pub path: PathBuf,
    pub relation: &'static Relation,
}

impl FactFile {
    pub fn is_csv(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
    }

    /// An error in the current row.
    pub fn error(&self, row: &Records, problem: impl Into<String>) -> Error {
        Error::new(problem).at_line(&self.path, row.line).excerpt(row.first_line())
    }
}

enum Role {
    Holds(&'static Relation),
    Misspelt(&'static Relation),
    WrongFormat(&'static Relation),
    Result,
    UnknownTable,
    Other,
}

fn role(name: &str) -> Role {
    let name = name.to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let key = stem.replace(['_', '-', ' '], "");
    let named = |key: &str| RELATIONS.iter().find(|relation| relation.name.eq_ignore_ascii_case(key));
    if !TABLE_EXTENSIONS.contains(&extension) {
        let relation = key.split('.').next().and_then(named).filter(|_| OTHER_EXTENSIONS.contains(&extension));
        return relation.map_or(Role::Other, Role::WrongFormat);
    }
    if let Some(relation) = named(&key) {
        return Role::Holds(relation);
    }
    if output::Relation::all().iter().any(|result| format!("{result:?}").eq_ignore_ascii_case(&key)) {
        return Role::Result;
    }
    // A typing slip, or a word added to the name, as in `Move (1).csv` and `Sheet - Move.csv`.
    let slips = |relation: &Relation| strsim::osa_distance(&key, &relation.name.to_lowercase());
    let nearest = RELATIONS.iter().min_by_key(|relation| slips(relation));
    let close = nearest.filter(|relation| slips(relation) <= if relation.name.len() <= 5 { 1 } else { 2 });
    close
        .or_else(|| stem.split(|c: char| !c.is_alphabetic()).find_map(named))
        .map_or(Role::UnknownTable, Role::Misspelt)
}

/// The names in a folder, sorted, without the hidden files and lock files that editors leave.
pub(super) fn file_names(dir: &Path) -> Result<Vec<String>> {
    let entries = std::fs::read_dir(dir).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let entries = entries.map_err(|cause| Error::io("read the folder", dir, &cause))?;
    let mut names: Vec<_> = entries.iter().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !name.starts_with(['.', '~']));
    names.sort();
    Ok(names)
}

/// Whether the file shows that its folder was meant as facts, so that the reader should judge it.
pub(super) fn suggests_facts(name: &str) -> bool {
    matches!(role(name), Role::Holds(_) | Role::Misspelt(_) | Role::Result)
}

/// The relations' files in the order of the schema, with a warning about the tables that are left unread.
pub(super) fn fact_files(dir: &Path, names: &[String]) -> Result<(Vec<FactFile>, Option<Warning>)> {
    let roles: Vec<_> = names.iter().map(|name| (name.as_str(), role(name))).collect();
    let mut files = Vec::new();
    for relation in RELATIONS {
        let mut holders =
            roles.iter().filter(|(_, role)| matches!(role, Role::Holds(held) if held.name == relation.name));
        let Some((name, _)) = holders.next() else { continue };
        if let Some((second, _)) = holders.next() {
            return Err(Error::new(format!("both `{name}` and `{second}` hold the relation `{}`", relation.name))
                .at(dir.display())
                .help("merge the two files, or move one out of the folder"));
        }
        files.push(FactFile { path: dir.join(name), relation });
    }

    let mut unread = Vec::new();
    for (name, role) in &roles {
        let path = dir.join(name);
        match role {
            Role::Misspelt(relation) => {
                return Err(Error::new(format!(
                    "`{name}` is named after no relation, but is close to `{}`",
                    relation.name
                ))
                .at(path.display())
                .help(format!("put its rows in `{}.csv`, or move it out of the folder", relation.name)));
            }
            Role::WrongFormat(relation)
                if path.is_file() && files.iter().all(|file| file.relation.name != relation.name) =>
            {
                return Err(Error::new(format!("`{name}` is not a .csv, .tsv or .facts file"))
                    .at(path.display())
                    .help(format!("save it as `{}.csv`, or move it out of the folder", relation.name)));
            }
            Role::Result if files.is_empty() => {
                return Err(Error::new(format!("this folder holds results, such as `{name}`, and no facts"))
                    .at(dir.display())
                    .help("give the input that it was made from, or look into it with `pointsto query`"));
            }
            Role::Result | Role::UnknownTable => unread.push(*name),
            _ => {}
        }
    }
    if files.is_empty() {
        return Err(Error::new("this folder holds no fact files")
            .at(dir.display())
            .help("a fact folder has one file for each relation, such as `Alloc.csv` and `Move.csv`"));
    }
    let warning = unread.first().map(|name| {
        let others =
            if unread.len() > 1 { format!(", nor were {} more such files", unread.len() - 1) } else { String::new() };
        Warning::new(format!("`{name}` is named after no relation and was not read{others}"))
            .at(dir.join(name).display())
            .help("docs/facts.md lists the relations")
    });
    Ok((files, warning))
}
