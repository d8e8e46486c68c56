//! The constant tables of reflection, and what a solution makes of relays and open objects.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::facts::{Facts, Heap, Method, Owners, Site, Text, Type, Var};
use crate::solution::{Solution, Unresolved};

/// `to = holder.aspect(name)`, without its holder.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Selection {
    pub to: Var,
    pub aspect: Text,
    pub name: Var,
}

/// For each aspect or action, the values of each key.
type Table<K, V> = FxHashMap<Text, FxHashMap<K, SmallVec<V, 1>>>;

pub struct Reflection {
    /// Results, each with the name that selects it.
    of_heaps: Table<Heap, (Heap, Option<Heap>)>,
    of_types: Table<Type, Heap>,
    actions: Table<Heap, Method>,
}

impl Reflection {
    pub(super) fn new(facts: &Facts) -> Reflection {
        Reflection {
            of_heaps: table(
                facts.heap_aspect.iter().map(|&(heap, aspect, result, name)| (heap, aspect, (result, name))),
            ),
            of_types: table(facts.type_aspect.iter().copied()),
            actions: table(facts.heap_action.iter().copied()),
        }
    }

    /// That aspect of any object of one of `types`.
    pub fn of_types(&self, aspect: Text, types: impl IntoIterator<Item = Type>) -> impl Iterator<Item = Heap> {
        values(&self.of_types, aspect, types)
    }

    /// That aspect of `heaps` themselves. A row with a name counts only if the name is given.
    pub fn of_heaps(
        &self,
        aspect: Text,
        heaps: impl IntoIterator<Item = Heap>,
        is_given: impl Fn(Heap) -> bool,
    ) -> impl Iterator<Item = Heap> {
        values(&self.of_heaps, aspect, heaps).filter(move |(_, name)| name.is_none_or(&is_given)).map(|row| row.0)
    }

    /// The methods that carry out `action` on `heaps`.
    pub fn relays(&self, action: Text, heaps: impl IntoIterator<Item = Heap>) -> Vec<Method> {
        values(&self.actions, action, heaps).collect()
    }
}

/// The keys are not looked at unless the table has rows for `text`.
fn values<K: Eq + Hash, V: Copy>(
    table: &Table<K, V>,
    text: Text,
    keys: impl IntoIterator<Item = K>,
) -> impl Iterator<Item = V> {
    let rows = table.get(&text).map(|rows| keys.into_iter().filter_map(|key| rows.get(&key)));
    rows.into_iter().flatten().flatten().copied()
}

fn table<K: Eq + Hash, V>(rows: impl Iterator<Item = (K, Text, V)>) -> Table<K, V> {
    let mut table = Table::default();
    rows.for_each(|(key, text, value)| table.entry(text).or_default().entry(key).or_default().push(value));
    table
}

/// Takes the relays out of sorted `edges` and of `reachable`: a site that calls one calls what the relay does.
/// An untranslated relay stays, since what it calls is not known yet.
pub fn hide_relays(facts: &Facts, owners: &Owners, edges: &mut Vec<(Site, Method)>, reachable: &mut Vec<Method>) {
    if facts.relay.is_empty() {
        return;
    }
    let mut callees: FxHashMap<Method, Vec<Method>> = facts.relay.iter().map(|&(relay,)| (relay, Vec::new())).collect();
    facts.untranslated.iter().for_each(|(method,)| _ = callees.remove(method));
    reachable.retain(|method| !callees.contains_key(method));
    edges.retain(|&(site, callee)| {
        let of_relay = owners.of_site(site).method().and_then(|caller| callees.get_mut(&caller));
        of_relay.map(|of_relay| of_relay.push(callee)).is_none()
    });
    let mut relayed: Vec<_> = edges.extract_if(.., |(_, callee)| callees.contains_key(callee)).collect();
    let mut seen = FxHashSet::default();
    while let Some((site, callee)) = relayed.pop() {
        match callees.get(&callee) {
            None => edges.push((site, callee)),
            Some(further) if seen.insert((site, callee)) => relayed.extend(further.iter().map(|&next| (site, next))),
            Some(_) => {}
        }
    }
    edges.sort();
    edges.dedup();
}

/// The reflective calls that an open object reaches.
pub fn open_calls(facts: &Facts, solution: &Solution) -> Vec<Unresolved> {
    let mut rows = Vec::new();
    for &(base, action, site, method) in &facts.reflective_call {
        let held = solution.points_to(base);
        let open = facts.open_heap.iter().filter(|(heap,)| held.binary_search(heap).is_ok());
        if let Some(open) = open.map(|&(heap,)| &facts.names[heap]).min()
            && solution.reachable().binary_search(&method).is_ok()
        {
            let detail = format!("{} on {open}", &facts.names[action]);
            rows.push(Unresolved { site: Some(site), method, kind: "reflection".into(), detail });
        }
    }
    rows
}
