//! Watching a solve from another thread.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;

use super::Analysis;
use crate::engine::Tally;
use crate::facts::{Facts, Id, IdVec, Method, Names, Owners};

/// How many names each list of a [`Growth`] has at most.
const NAMED: usize = 5;

/// How far the latest solve has come. Another thread may read it meanwhile.
#[derive(Default, Debug)]
pub struct Progress(Mutex<Watched>);

#[derive(Default, Debug)]
struct Watched {
    tally: Arc<Tally>,
    /// Only the solve can borrow the names, so a thread of its own answers for as long as it lasts.
    questions: Weak<Sender<Sender<Growth>>>,
}

/// The largest parts of a solve that is under way, largest first.
#[derive(Debug)]
pub struct Growth {
    /// What is being solved, which may be the context-insensitive analysis that another one starts with.
    pub analysis: Analysis,
    /// Methods, with what their variables point to.
    pub methods: Vec<Part>,
    /// The variables that belong to no method.
    pub globals: Vec<Part>,
    /// Allocation sites, with what their fields point to.
    pub objects: Vec<Part>,
}

/// A method, variable or allocation site, and its size.
#[derive(Debug)]
pub struct Part {
    /// Its name in the facts.
    pub name: String,
    /// Its contexts; for an allocation site, its heap contexts other than the empty one.
    pub contexts: u64,
    /// The sizes of its sets, added over those.
    pub pointers: u64,
}

impl Progress {
    fn watched(&self) -> MutexGuard<'_, Watched> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The methods reached so far, each counted once for every context.
    pub fn reachable(&self) -> u64 {
        // One context is that of the solver's own root.
        self.watched().tally.contexts.get().saturating_sub(1)
    }

    /// The rounds of the rules so far.
    pub fn rounds(&self) -> u64 {
        self.watched().tally.rounds.get()
    }

    /// What has grown most, or `None` between solves. The answer does not wait for the end of a round.
    pub fn growth(&self) -> Option<Growth> {
        let (answer, answered) = mpsc::channel();
        self.watched().questions.upgrade()?.send(answer).ok()?;
        answered.recv().ok()
    }

    /// Runs `solve`, which counts in `tally`.
    pub(super) fn watch<T>(&self, tally: Arc<Tally>, subject: Subject, solve: impl FnOnce() -> T) -> T {
        thread::scope(|scope| {
            let (questions, asked) = mpsc::channel::<Sender<Growth>>();
            let questions = Arc::new(questions);
            *self.watched() = Watched { tally: tally.clone(), questions: Arc::downgrade(&questions) };
            let answer = move || asked.iter().for_each(|answer| _ = answer.send(subject.growth(&tally)));
            // Without the thread there are no answers, which is no reason not to solve.
            _ = thread::Builder::new().spawn_scoped(scope, answer);
            solve()
        })
    }
}

/// What a solve is about.
pub(super) struct Subject<'a> {
    pub analysis: &'a Analysis,
    pub facts: &'a Facts,
    pub owners: &'a Owners,
}

impl Subject<'_> {
    fn growth(&self, tally: &Tally) -> Growth {
        let names = &self.facts.names;
        let method_of = |var| self.owners.of_var(var).method();
        let mut in_locals: IdVec<Method, u64> = IdVec::filled(0, names.methods.len());
        for (var, method) in names.vars.ids().filter_map(|var| Some((var, method_of(var)?))) {
            in_locals[method] += tally.in_variable[var].get();
        }
        let in_global = |var| if method_of(var).is_none() { tally.in_variable[var].get() } else { 0 };
        Growth {
            analysis: self.analysis.clone(),
            methods: largest(&names.methods, |method| (tally.method_contexts[method].get(), in_locals[method])),
            globals: largest(&names.vars, |var| (0, in_global(var))),
            objects: largest(&names.heaps, |heap| (tally.heap_contexts[heap].get(), tally.in_fields[heap].get())),
        }
    }
}

/// `size` gives contexts and pointers. What has at most one in all has not grown.
fn largest<I: Id>(names: &Names<I>, size: impl Fn(I) -> (u64, u64)) -> Vec<Part> {
    let (mut parts, mut least) = (Vec::<Part>::new(), 1);
    for id in names.ids() {
        let (contexts, pointers) = size(id);
        if contexts + pointers > least {
            let rank = parts.partition_point(|part| part.contexts + part.pointers >= contexts + pointers);
            parts.insert(rank, Part { name: names[id].to_owned(), contexts, pointers });
            parts.truncate(NAMED);
            least = parts.get(NAMED - 1).map_or(least, |last| last.contexts + last.pointers);
        }
    }
    parts
}
