//! Questions asked of a result folder. Wherever a name is taken, any unambiguous short form of it works.

mod alias;
mod folder;
pub(crate) mod index;
pub(crate) mod names;
mod report;
mod resolve;
#[cfg(feature = "sql")]
mod sql;
pub(crate) mod subjects;

use std::path::Path;

pub use alias::Alias;
pub(crate) use report::REPORT_START;
#[cfg(feature = "sql")]
pub use sql::sql;

use crate::error::{Error, Result};
use crate::output::Relation;
use crate::output::manifest::SUMMARY_FILE;
use crate::wording::counted;
use folder::Folder;
use index::{Entry, Index};
use resolve::Search;

const WHOLE_SCOPE: &str = "analyze again with `--scope all`";
const MORE_ENTRIES: &str =
    "if it does run, look at Unresolved.csv, or analyze again with more entries (`--entry`, `--library`)";

/// A result folder, opened for questions. They are answered from that folder even if a run replaces it.
pub struct Results {
    folder: Folder,
    index: Index,
}

/// The rows of a relation that answer a question.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Answer {
    /// The names of the columns.
    pub columns: &'static [&'static str],
    /// The rows, sorted.
    pub rows: Vec<Row>,
    /// Why the rows may not be all that there is.
    pub notes: Vec<String>,
}

/// A row of an answer.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Row {
    /// One full name for each column.
    pub cells: Vec<String>,
    /// Where in the source the thing that was found is, as `file:line`; empty if that is unknown.
    pub place: String,
}

fn not_written(relation: Relation) -> Error {
    let also = if relation.is_points_to() { ", and with an analysis other than `cha` and `rta`" } else { "" };
    Error::new(format!("these results have no {}", relation.file_name()))
        .help(format!("analyze again without `--relations`{also}"))
}

fn unreachable(name: &str) -> Error {
    Error::new(format!("`{name}` is unreachable: no call from an entry leads to it")).help(MORE_ENTRIES)
}

impl Results {
    /// Opens a folder that `analyze -o` wrote.
    pub fn open(folder: &Path) -> Result<Results> {
        let folder = Folder::open(folder)?;
        Ok(Results { index: folder.index()?, folder })
    }

    /// The folder's `summary.json`.
    pub(crate) fn summary<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        let bytes = self.folder.bytes(SUMMARY_FILE)?;
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| {
            Error::new(format!("this is not the summary that the analysis wrote: {cause}"))
                .at(self.folder.path.join(SUMMARY_FILE).display())
                .help("analyze again")
        })
    }

    /// An empty answer from `relation`, whose file must still say what the index does.
    fn answer_from(&self, relation: Relation) -> Result<Answer> {
        if !self.index.relations.contains(&relation) {
            return Err(not_written(relation));
        }
        self.folder.check_intact(&relation.file_name())?;
        Ok(Answer { columns: relation.columns().0, rows: Vec::new(), notes: Vec::new() })
    }

    fn row(&self, cells: &[&Entry], found: &Entry) -> Row {
        Row { cells: cells.iter().map(|entry| self.index.name(entry)).collect(), place: self.index.place(found) }
    }

    /// Resolves the name of a variable or an object. If nothing has it, its method may tell why.
    fn find(&self, search: &Search<'_>, typed: &str) -> Result<Vec<usize>> {
        let found = search.matches(typed);
        if found.is_empty() && typed.contains('/') {
            let methods = Search::methods(&self.index).matches(names::split(typed).0);
            let methods: Vec<_> = methods.into_iter().map(|at| &self.index.methods[at]).collect();
            if let Some(first) = methods.first().map(|method| self.index.name(&method.entry)) {
                if methods.iter().all(|method| !method.reachable) {
                    return Err(unreachable(&first));
                }
                if methods.iter().all(|method| !method.in_scope) {
                    let problem =
                        format!("`{typed}` is out of scope: `--scope app` left out the library method `{first}`");
                    return Err(Error::new(problem).help(WHOLE_SCOPE));
                }
            }
        }
        search.unambiguous(typed, found)
    }

    /// The variables and static fields that may point to an object.
    pub fn pointed_by(&self, heap: &str) -> Result<Answer> {
        let mut answer = self.answer_from(Relation::VarPointsTo)?;
        let at = self.find(&Search::objects(&self.index), heap)?[0];
        let object = &self.index.objects[at];
        if !object.reachable {
            return Err(unreachable(&self.index.name(&object.entry)));
        }
        let holds: Vec<bool> =
            self.index.sets.iter().map(|set| set.members().find(|&it| it >= at) == Some(at)).collect();
        let pointers = self.index.pointers.iter().filter(|pointer| holds[pointer.set as usize]);
        answer.rows.extend(pointers.map(|pointer| self.row(&[&pointer.entry, &object.entry], &pointer.entry)));
        answer.rows.sort_by(|a, b| a.cells.cmp(&b.cells));
        if self.index.leaves_out_libraries {
            answer.notes.push(format!("partial: the libraries' variables are out of scope; for them, {WHOLE_SCOPE}"));
        }
        if !self.index.relations.contains(&Relation::StaticFieldPointsTo) {
            answer.notes.push("partial: `--relations` left out the static fields".to_owned());
        }
        Ok(answer)
    }

    fn calls(&self, keep: impl Fn([usize; 3]) -> bool) -> Vec<Row> {
        let Index { methods, sites, calls, .. } = &self.index;
        let row = |[caller, site, callee]: [usize; 3]| {
            self.row(&[&methods[caller].entry, &sites[site].entry, &methods[callee].entry], &sites[site].entry)
        };
        calls.iter().map(|call| call.map(|at| at as usize)).filter(|&call| keep(call)).map(row).collect()
    }

    fn reachable_method(&self, typed: &str) -> Result<usize> {
        let search = Search::methods(&self.index);
        let at = search.unambiguous(typed, search.matches(typed))?[0];
        let method = &self.index.methods[at];
        if method.reachable { Ok(at) } else { Err(unreachable(&self.index.name(&method.entry))) }
    }

    /// The calls that may reach a method.
    pub fn callers(&self, method: &str) -> Result<Answer> {
        let mut answer = self.answer_from(Relation::CallGraph)?;
        let at = self.reachable_method(method)?;
        answer.rows = self.calls(|[_, _, callee]| callee == at);
        if !self.index.methods[at].in_scope {
            answer.notes.push(format!("partial: calls from the libraries are out of scope; for them, {WHOLE_SCOPE}"));
        }
        Ok(answer)
    }

    /// The targets of a call, of the calls on a source line, or of all calls in a method.
    pub fn callees(&self, method_or_site: &str) -> Result<Answer> {
        let typed = method_or_site;
        let mut answer = self.answer_from(Relation::CallGraph)?;
        let (methods, sites) = (Search::methods(&self.index), Search::sites(&self.index));
        let is_method = if !sites.on_line(typed).is_empty() || !sites.exact(typed).is_empty() {
            !methods.exact(typed).is_empty()
        } else {
            // For a name that matches nothing, this chooses the kind of candidates that are listed.
            let is_like_a_site = typed.contains('/') || names::source_position(typed).is_some();
            !methods.matches(typed).is_empty() || (!is_like_a_site && sites.matches(typed).is_empty())
        };
        let in_scope = if is_method {
            self.add_calls_in(typed, &mut answer)?
        } else {
            self.add_calls_at(typed, &sites, &mut answer)?
        };
        if !in_scope {
            answer.notes.push(format!("partial: calls within the libraries are out of scope; for them, {WHOLE_SCOPE}"));
        }
        Ok(answer)
    }

    /// Adds the calls in a method, and says whether that is in scope.
    fn add_calls_in(&self, method: &str, answer: &mut Answer) -> Result<bool> {
        let at = self.reachable_method(method)?;
        answer.rows = self.calls(|[caller, ..]| caller == at);
        let method = &self.index.methods[at];
        if method.unresolved > 0 {
            let places = counted(method.unresolved.into(), "place");
            answer.notes.push(format!("there may be other targets: Unresolved.csv lists {places} in this method"));
        }
        Ok(method.in_scope)
    }

    /// Adds the calls at a site or on a line, and says whether those are in scope.
    fn add_calls_at(&self, typed: &str, sites: &Search<'_>, answer: &mut Answer) -> Result<bool> {
        let site = |&at: &usize| &self.index.sites[at];
        let on_line = sites.on_line(typed);
        let in_one_file = on_line
            .first()
            .is_some_and(|first| on_line.iter().all(|at| site(at).entry.location == site(first).entry.location));
        let found = if in_one_file { on_line } else { self.find(sites, typed)? };
        if found.iter().all(|at| !site(at).reachable) {
            return Err(unreachable(typed));
        }
        answer.rows = self.calls(|[_, site, _]| found.binary_search(&site).is_ok());
        answer.notes.extend(found.iter().map(site).filter(|site| !site.unresolved.is_empty()).map(|site| {
            format!("`{}` may have other targets ({})", self.index.name(&site.entry), site.unresolved.join(", "))
        }));
        Ok(found.iter().all(|at| site(at).in_scope))
    }
}
