//! Exception tables as channels: one chain of `Catch` rows for each list of handlers that covers a statement.

use rustc_hash::FxHashMap;

use super::Import;
use crate::error::Result;
use crate::facts::{Channel, IdVec, Method, Type, Var};

struct Handler {
    name: String,
    caught: Type,
    var: Option<Var>,
    previous: Option<usize>,
    /// The index of its own first statement.
    start: u32,
    begin: u32,
    end: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cover {
    Surely,
    Perhaps,
}

impl Handler {
    /// A range comes before its handler, but Doop numbers some statements after all others. Where a bound is one of
    /// those, the facts no longer tell where the range really begins or ends.
    fn cover(&self, index: u32) -> Option<Cover> {
        let begin_is_lost = self.begin > self.end.min(self.start);
        let is_inside = index < self.end && (begin_is_lost || self.begin <= index);
        is_inside.then_some(if begin_is_lost || index >= self.start { Cover::Perhaps } else { Cover::Surely })
    }
}

#[derive(Default)]
pub(super) struct Handlers {
    all: Vec<Handler>,
    /// Positions in `all`, in the order of each method's table.
    tables: FxHashMap<Method, Vec<usize>>,
    exits: IdVec<Method, Option<Channel>>,
    /// The channel that tries a handler and passes the rest on to another channel.
    links: FxHashMap<(usize, Cover, Channel), Channel>,
}

impl Import<'_> {
    pub(super) fn read_handlers(&mut self) -> Result<()> {
        let mut positions = FxHashMap::default();
        let (mut all, mut tables) = (Vec::new(), FxHashMap::<Method, Vec<usize>>::default());
        self.folder.numbered_rows("ExceptionHandler", |[name, method, start, caught, begin, end]| {
            let (start, begin, end) = (start.parse()?, begin.parse()?, end.parse()?);
            if !positions.contains_key(name) {
                positions.insert(name.to_owned(), all.len());
                tables.entry(self.method(method)).or_default().push(all.len());
                let (name, caught) = (name.to_owned(), self.type_(caught));
                all.push(Handler { name, caught, var: None, previous: None, start, begin, end });
            }
            Ok(())
        })?;
        self.folder.rows("ExceptionHandler-FormalParam", |[name, var]| {
            if let Some(&position) = positions.get(name) {
                all[position].var = self.var(var);
            }
        })?;
        self.folder.rows("ExceptionHandler-Previous", |[name, previous]| {
            if let Some(&position) = positions.get(name) {
                all[position].previous = positions.get(previous).copied();
            }
        })?;
        for table in tables.values_mut() {
            let length = table.len();
            let depth = |position| std::iter::successors(Some(position), |&at: &usize| all[at].previous).take(length);
            table.sort_by_cached_key(|&position| (depth(position).count(), &all[position].name));
        }
        (self.handlers.all, self.handlers.tables) = (all, tables);
        Ok(())
    }

    /// Where what a method does not catch goes.
    pub(super) fn exit_channel(&mut self, method: Method) -> Channel {
        *self.handlers.exits.grow_to(method).get_or_insert_with(|| {
            let name = format!("{}/@throws", &self.facts.names[method]);
            let channel = self.facts.names.channels.intern(&name);
            self.facts.method_throw.push((method, channel));
            channel
        })
    }

    /// Where an object goes that is thrown by the statement at `index`.
    pub(super) fn channel_at(&mut self, method: Method, index: u32) -> Channel {
        let mut channel = self.exit_channel(method);
        let Import { handlers: Handlers { all, tables, links, .. }, facts, .. } = self;
        // A name says which handlers are tried, by their places in the table, so it is the same for any order of rows.
        let mut tried = Vec::new();
        for (place, &position) in tables.get(&method).into_iter().flat_map(|table| table.iter().enumerate()).rev() {
            let handler = &all[position];
            let Some(cover) = handler.cover(index) else { continue };
            tried.push((place, if cover == Cover::Perhaps { "?" } else { "" }));
            let rest = channel;
            channel = *links.entry((position, cover, rest)).or_insert_with(|| {
                let places: String = tried.iter().rev().map(|(place, mark)| format!(" {place}{mark}")).collect();
                let name = format!("{}/@handlers{places}", &facts.names[method]);
                let link = facts.names.channels.intern(&name);
                let var = handler.var.unwrap_or_else(|| facts.names.vars.intern(&handler.name));
                facts.catch.push((link, handler.caught, var, Some(rest)));
                // It may not cover the statement after all, so what it catches also goes on.
                facts.throw.extend((cover == Cover::Perhaps).then_some((rest, var)));
                link
            });
        }
        channel
    }
}
