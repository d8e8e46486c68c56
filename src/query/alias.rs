//! What variables point to, over the whole run or after a line, and whether two of them alias.

use std::fmt;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::index::{Entry, PointerEntry};
use super::resolve::Search;
use super::{Answer, Results, Row, names};
use crate::error::{Error, Result};
use crate::output::Relation;
use crate::solution::timeline::{LineEnd, State, ends_of};

/// Whether two variables may hold the same object.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Alias {
    /// They never do.
    No,
    /// Both may point to these objects.
    Shared(Vec<Row>),
    /// They share no known object, but the one with this name may hold a value that the analysis does not see.
    Unknown(String),
    /// Both hold the address of this one concrete cell, in every run.
    Must(Row),
}

impl fmt::Display for Alias {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Alias::No => "no",
            Alias::Shared(_) | Alias::Unknown(_) => "may",
            Alias::Must(_) => "must",
        })
    }
}

/// A line as it was typed: `12` or `file.c:12`.
#[derive(Clone, Copy)]
struct Line<'a> {
    file: Option<&'a str>,
    number: u32,
}

impl<'a> Line<'a> {
    fn parse(typed: &'a str) -> Result<Line<'a>> {
        let (file, number) = typed.rsplit_once(':').map_or((None, typed), |(file, number)| (Some(file), number));
        let number = number
            .parse()
            .map_err(|_| Error::new(format!("`{typed}` is not a line")).help("write `12` or `file.c:12`"))?;
        Ok(Line { file, number })
    }
}

/// All that a name stands for: the states of a variable's versions, or of the variable at the ends of a line.
struct Held<'a> {
    states: Vec<(&'a PointerEntry, State)>,
    notes: Vec<String>,
}

impl Results {
    /// The objects that a variable or static field may point to. A source variable stands for all its versions.
    pub fn points_to(&self, var: &str) -> Result<Answer> {
        self.points_to_at(var, None)
    }

    /// The same just after a line, `12` or `file.c:12`, where the results are flow-sensitive.
    pub fn points_to_at(&self, var: &str, line: Option<&str>) -> Result<Answer> {
        let mut answer = self.answer_from(Relation::VarPointsTo)?;
        let Held { states, notes } = self.held(var, line)?;
        answer.notes = notes;
        for of_pointer in states.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let (pointer, objects) = (of_pointer[0].0, self.objects_in(of_pointer));
            let objects = objects.ones().map(|at| &self.index.objects[at].entry);
            answer.rows.extend(objects.map(|object| self.row(&[&pointer.entry, object], object)));
            if pointer.may_hold_unknown {
                let name = self.index.name(&pointer.entry);
                answer.notes.push(format!("`{name}` may also hold a value from unknown code"));
            }
        }
        Ok(answer)
    }

    /// Whether two variables may or must hold the same object.
    pub fn alias(&self, left: &str, right: &str) -> Result<Alias> {
        Ok(self.alias_at(left, right, None)?.0)
    }

    /// The same just after a line, with notes on what the answer covers.
    pub fn alias_at(&self, left: &str, right: &str, line: Option<&str>) -> Result<(Alias, Vec<String>)> {
        self.answer_from(Relation::VarPointsTo)?;
        let [left, right] = [self.held(left, line)?, self.held(right, line)?];
        let objects = [&left, &right].map(|side| self.objects_in(&side.states));
        let shared = objects[0].intersection(&objects[1]).map(|at| &self.index.objects[at].entry);
        let mut shared: Vec<Row> = shared.map(|object| self.row(&[object], object)).collect();
        let states = || left.states.iter().chain(&right.states);
        let unknown = states().find(|(pointer, _)| pointer.may_hold_unknown);
        let is_certain = unknown.is_none() && states().all(|(_, state)| state.is_certain);
        let alias = match shared.len() {
            0 => unknown.map_or(Alias::No, |(pointer, _)| Alias::Unknown(self.index.name(&pointer.entry))),
            1 if is_certain && objects.iter().all(|side| side.count_ones(..) == 1) => Alias::Must(shared.remove(0)),
            _ => Alias::Shared(shared),
        };
        let mut notes = [left.notes, right.notes].concat();
        notes.dedup();
        Ok((alias, notes))
    }

    fn objects_in(&self, states: &[(&PointerEntry, State)]) -> FixedBitSet {
        states.iter().flat_map(|(_, state)| self.index.sets[state.set as usize].members()).collect()
    }

    fn held(&self, typed: &str, line: Option<&str>) -> Result<Held<'_>> {
        let flow = &self.index.flow;
        // With control flow, `file.c:12/p` is `p` after that line, whether or not the line assigns it.
        let position = names::source_position(typed).filter(|_| !flow.ends.is_empty());
        let name = position.and_then(|(.., tail)| tail.strip_prefix('/')).unwrap_or(typed);
        let line = match position {
            Some((file, number, _)) => Some(Line { file: Some(file), number }),
            None => line.map(Line::parse).transpose()?,
        };
        let files = line.map(|line| self.files_of(line)).unwrap_or_default();
        let versions =
            self.pointer(name, |found| line.into_iter().for_each(|line| self.keep_in_scope(found, line, &files)))?;
        let mut held = Held { states: Vec::new(), notes: Vec::new() };
        if let Some(line) = line.filter(|_| !flow.ends.is_empty()) {
            let ends = self.ends(line, &files, &self.index.pointers[versions[0]].entry)?;
            for (at, history) in versions.iter().filter_map(|&at| Some((at, flow.history(at)?))) {
                held.states.extend(history.on(ends).into_iter().map(|state| (&self.index.pointers[at], state)));
                if ends.iter().all(|end| history.after(end.point).is_none()) {
                    held.notes.push(format!("`{name}` is not followed to that line, so this covers the whole run"));
                }
            }
        } else if line.is_some() {
            let remedy = "lines count for C and the textbook notation, with `-a flow-sensitive`";
            held.notes.push(format!("this covers the whole run: {remedy}"));
        }
        if held.states.is_empty() {
            let state = |at: usize| State { set: self.index.pointers[at].set, is_certain: flow.is_certain(at) };
            held.states = versions.into_iter().map(|at| (&self.index.pointers[at], state(at))).collect();
        }
        Ok(held)
    }

    /// Of several variables with one short name, keeps those that exist at the line.
    fn keep_in_scope(&self, found: &mut Vec<usize>, line: Line<'_>, files: &[u32]) {
        let entry = |at: usize| &self.index.pointers[at].entry;
        let is_followed = |&&at: &&usize| {
            let (history, ends) = (self.index.flow.history(at), self.ends(line, files, entry(at)).unwrap_or_default());
            history.is_some_and(|history| ends.iter().any(|end| history.after(end.point).is_some()))
        };
        let heads: FxHashSet<u32> = found.iter().filter(is_followed).map(|&at| entry(at).head).collect();
        found.retain(|&at| heads.is_empty() || heads.contains(&entry(at).head));
    }

    /// The files with statements that the line may be in, sorted.
    fn files_of(&self, line: Line<'_>) -> Vec<u32> {
        let files = self.index.flow.ends.chunk_by(|a, b| a.file == b.file).map(|of_file| of_file[0].file);
        let is_named =
            |&file: &u32| line.file.is_none_or(|typed| names::same_file(typed, &self.index.files[file as usize]));
        files.filter(is_named).collect()
    }

    /// Where no file was typed, the line is in that of the variable, or else in the only one of `files`.
    fn ends(&self, line: Line<'_>, files: &[u32], var: &Entry) -> Result<&[LineEnd]> {
        let (ends, names) = (&self.index.flow.ends, &self.index.files);
        let own = var.location.filter(|_| line.file.is_none()).and_then(|(own, _)| files.binary_search(&own).ok());
        let &[file] = own.map_or(files, |at| &files[at..=at]) else {
            let problem = match (line.file, files.len()) {
                (Some(typed), 0) => format!("no statement of these results is in `{typed}`"),
                _ => format!("line {} may be in any of {} files", line.number, files.len()),
            };
            return Err(Error::new(problem).help("name the file as Locations.csv does: `src/file.c:12`"));
        };
        Some(ends_of(ends, file, line.number)).filter(|ends| !ends.is_empty()).ok_or_else(|| {
            let place = format!("{}:{}", names[file as usize], line.number);
            Error::new(format!("no statement that may run is at or before {place}")).help("choose a later line")
        })
    }

    /// The versions of a variable, or a static field. `narrow` may choose among what a short name matches.
    fn pointer(&self, typed: &str, narrow: impl FnOnce(&mut Vec<usize>)) -> Result<Vec<usize>> {
        let search = Search::pointers(&self.index);
        let mut found = search.matches(typed);
        narrow(&mut found);
        let versions = if found.is_empty() { self.find(&search, typed) } else { search.unambiguous(typed, found) }?;
        if versions.iter().all(|&at| !self.index.pointers[at].reachable) {
            return Err(super::unreachable(&self.index.name(&self.index.pointers[versions[0]].entry)));
        }
        Ok(versions)
    }
}
