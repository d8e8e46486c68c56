//! Exception tables as channels: one chain of `Catch` rows for each list of handlers that covers a statement.

use rustc_hash::FxHashMap;

use super::Import;
use crate::error::{Error, Result};
use crate::facts::{Channel, IdVec, Method, Type, Var, ids};

/// Each call is held against all handlers of its method, and a channel's name lists those that cover it.
const MOST_HANDLERS: usize = 10_000;

ids! {
    /// A row of ExceptionHandler.
    HandlerId;
}

struct Handler {
    name: String,
    caught: Type,
    var: Option<Var>,
    previous: Option<HandlerId>,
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
    all: IdVec<HandlerId, Handler>,
    /// In the order of each method's table.
    tables: FxHashMap<Method, Vec<HandlerId>>,
    exits: IdVec<Method, Option<Channel>>,
    /// The channel that tries a handler and passes the rest on to another channel.
    links: FxHashMap<(HandlerId, Cover, Channel), Channel>,
}

impl Import<'_> {
    pub(super) fn read_handlers(&mut self) -> Result<()> {
        let mut by_name = FxHashMap::default();
        let (mut all, mut tables) =
            (IdVec::<HandlerId, Handler>::default(), FxHashMap::<Method, Vec<HandlerId>>::default());
        self.folder.numbered_rows("ExceptionHandler", |[name, method, start, caught, begin, end]| {
            let (start, begin, end) = (start.parse()?, begin.parse()?, end.parse()?);
            if !by_name.contains_key(name) {
                let caught = self.type_(caught);
                let id =
                    all.push(Handler { name: name.to_owned(), caught, var: None, previous: None, start, begin, end });
                by_name.insert(name.to_owned(), id);
                tables.entry(self.method(method)).or_default().push(id);
            }
            Ok(())
        })?;
        self.folder.rows("ExceptionHandler-FormalParam", |[name, var]| {
            if let Some(&id) = by_name.get(name) {
                all[id].var = self.var(var);
            }
        })?;
        self.folder.rows("ExceptionHandler-Previous", |[name, previous]| {
            if let Some(&id) = by_name.get(name) {
                all[id].previous = by_name.get(previous).copied();
            }
        })?;
        for (&method, table) in &mut tables {
            let length = table.len();
            if length > MOST_HANDLERS {
                return Err(Error::new(format!("this method has more than {MOST_HANDLERS} exception handlers"))
                    .at(self.folder.0.join("ExceptionHandler.facts").display())
                    .excerpt(&self.facts.names[method])
                    .help("split the method, or analyze its class file instead"));
            }
            let depth = |id| std::iter::successors(Some(id), |&at: &HandlerId| all[at].previous).take(length);
            table.sort_by_cached_key(|&id| (depth(id).count(), &all[id].name));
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
        for (place, &id) in tables.get(&method).into_iter().flat_map(|table| table.iter().enumerate()).rev() {
            let handler = &all[id];
            let Some(cover) = handler.cover(index) else { continue };
            tried.push((place, if cover == Cover::Perhaps { "?" } else { "" }));
            let rest = channel;
            channel = *links.entry((id, cover, rest)).or_insert_with(|| {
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
