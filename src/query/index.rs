//! The index of a result folder: its names once each, and each distinct set once.
//!
//! It is hundreds of times smaller than the CSV files, so a query reads it whole and never scans them.
//! Numbers in it are positions in its own lists, which are sorted by name.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::output::Relation;
use crate::solution::timeline::{History, LineEnd};

pub(crate) const INDEX_FILE: &str = ".pointsto-index";

/// Starts the file. Change it whenever the structures below change.
const MAGIC: &[u8] = b"pointsto index 1\n";

#[derive(Serialize, Deserialize)]
pub(crate) struct Index {
    pub relations: Vec<Relation>,
    pub leaves_out_libraries: bool,
    /// The first parts of names, mostly methods, which many names share.
    pub heads: Vec<String>,
    pub files: Vec<String>,
    /// The variables in scope, then the static fields.
    pub pointers: Vec<PointerEntry>,
    pub objects: Vec<ObjectEntry>,
    /// Every method of the facts, so that a query can say why one has no rows.
    pub methods: Vec<MethodEntry>,
    pub sites: Vec<SiteEntry>,
    pub sets: Vec<PackedSet>,
    /// `[caller, site, callee]`
    pub calls: Vec<[u32; 3]>,
    /// Follows the rest in the file, which may end before it.
    #[serde(skip)]
    pub flow: FlowIndex,
    /// How many of `pointers` are variables. It follows `flow` likewise.
    #[serde(skip)]
    pub variable_count: Option<u32>,
}

/// What is known from control flow. Variables are positions in `pointers`, and each list is sorted.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct FlowIndex {
    /// The variables that hold the address of one concrete cell in every run.
    pub certain: Vec<u32>,
    pub histories: Vec<(u32, History)>,
    pub ends: Vec<LineEnd>,
}

impl FlowIndex {
    pub fn is_certain(&self, pointer: usize) -> bool {
        self.certain.binary_search(&(pointer as u32)).is_ok()
    }

    pub fn history(&self, pointer: usize) -> Option<&History> {
        self.histories.binary_search_by_key(&pointer, |row| row.0 as usize).ok().map(|at| &self.histories[at].1)
    }
}

/// A name, and its place in the source as a file and a line.
#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub head: u32,
    pub tail: Box<str>,
    pub location: Option<(u32, u32)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PointerEntry {
    pub entry: Entry,
    pub set: u32,
    pub reachable: bool,
    pub may_hold_unknown: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ObjectEntry {
    pub entry: Entry,
    pub reachable: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MethodEntry {
    pub entry: Entry,
    pub reachable: bool,
    pub in_scope: bool,
    /// How many unresolved places it holds.
    pub unresolved: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SiteEntry {
    pub entry: Entry,
    pub reachable: bool,
    pub in_scope: bool,
    /// Its kinds in `Unresolved.csv`.
    pub unresolved: Vec<String>,
}

/// Rising numbers as the steps between them, most of which are stored in one byte.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedSet(Vec<u32>);

impl PackedSet {
    pub fn new(members: impl Iterator<Item = u32>) -> PackedSet {
        PackedSet(members.scan(0, |last, member| Some(member - std::mem::replace(last, member))).collect())
    }

    pub fn members(&self) -> impl Iterator<Item = usize> {
        self.0.iter().scan(0, |member, &step| {
            *member += step as usize;
            Some(*member)
        })
    }
}

impl Index {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        postcard::to_extend(&(self, &self.flow, self.variable_count), &mut bytes)
            .expect("a vector takes any number of bytes");
        bytes
    }

    /// `None` if the bytes are no index of this version.
    pub fn from_bytes(bytes: &[u8]) -> Option<Index> {
        fn later_part<T: DeserializeOwned + Default>(rest: &[u8]) -> Option<(T, &[u8])> {
            if rest.is_empty() { Some((T::default(), rest)) } else { postcard::take_from_bytes(rest).ok() }
        }
        let (index, rest) = postcard::take_from_bytes(bytes.strip_prefix(MAGIC)?).ok()?;
        let (flow, rest) = later_part(rest)?;
        Some(Index { flow, variable_count: later_part(rest)?.0, ..index }).filter(Index::has_no_stray_position)
    }

    /// The checksum of a large file is taken on trust, so this is what lets the other code index the lists.
    fn has_no_stray_position(&self) -> bool {
        fn is_in<T>(list: &[T], at: u32) -> bool {
            (at as usize) < list.len()
        }
        let Index { heads, files, pointers, objects, methods, sites, sets, calls, flow, .. } = self;
        let mut entries = (pointers.iter().map(|it| &it.entry))
            .chain(objects.iter().map(|it| &it.entry))
            .chain(methods.iter().map(|it| &it.entry))
            .chain(sites.iter().map(|it| &it.entry));
        let mut held = pointers.iter().map(|it| it.set).chain(flow.histories.iter().flat_map(|row| row.1.sets()));
        entries.all(|entry| is_in(heads, entry.head) && entry.location.is_none_or(|(file, _)| is_in(files, file)))
            && held.all(|set| is_in(sets, set))
            && sets.iter().all(|set| set.members().last().is_none_or(|last| last < objects.len()))
            && calls.iter().all(|&[from, site, to]| is_in(methods, from) && is_in(sites, site) && is_in(methods, to))
            && flow.ends.iter().all(|end| is_in(files, end.file))
    }

    /// The pointers that are no static fields, if the file tells.
    #[cfg(feature = "sql")]
    pub fn variables(&self) -> Option<&[PointerEntry]> {
        self.pointers.get(..self.variable_count? as usize)
    }

    pub fn name(&self, entry: &Entry) -> String {
        [self.heads[entry.head as usize].as_str(), &entry.tail].concat()
    }

    /// `file:line`, or nothing where the facts have no location.
    pub fn place(&self, entry: &Entry) -> String {
        match entry.location {
            Some((file, 0)) => self.files[file as usize].clone(),
            Some((file, line)) => format!("{}:{line}", self.files[file as usize]),
            None => String::new(),
        }
    }
}
