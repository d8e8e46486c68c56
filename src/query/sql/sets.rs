//! A points-to relation as a view of three small tables: its keys, each distinct set once, and the objects' names.
//!
//! The rows themselves would be gigabytes to insert, most of them the same few sets and long names again and again.

use csv::StringRecord;
use rusqlite::{Connection, Result, Statement, params, params_from_iter};
use rustc_hash::FxHashMap;

use crate::facts::cell::unescape;
use crate::facts::{Heap, IdVec, Names};
use crate::output::Relation;
use crate::query::index::{Index, PointerEntry};

/// Fills the three tables.
pub(super) struct SetLoader<'a> {
    database: &'a Connection,
    relation: Relation,
    insert_key: Statement<'a>,
    objects: Names<Heap>,
    set_numbers: FxHashMap<Vec<Heap>, usize>,
    /// The rows so far that have one key and rising objects: that key, and those objects.
    key: Vec<String>,
    members: Vec<Heap>,
}

impl<'a> SetLoader<'a> {
    /// `keys` are the columns before `heap`, and `declared` the same with their types.
    pub fn schema(relation: Relation, keys: &[&str], declared: &[String]) -> String {
        let (first, keys, declared) = (keys[0], keys.join(", "), declared.join(", "));
        format!(
            "CREATE TABLE {relation:?}_keys ({declared}, set_id INTEGER);
             CREATE INDEX {relation:?}_by_key ON {relation:?}_keys ({first});
             CREATE INDEX {relation:?}_by_set ON {relation:?}_keys (set_id);
             CREATE TABLE {relation:?}_sets (set_id INTEGER, object INTEGER, PRIMARY KEY (set_id, object)) WITHOUT ROWID;
             CREATE TABLE {relation:?}_objects (object INTEGER PRIMARY KEY, heap TEXT);
             CREATE INDEX {relation:?}_by_heap ON {relation:?}_objects (heap);
             CREATE VIEW {relation:?} AS SELECT {keys}, heap
                 FROM {relation:?}_keys JOIN {relation:?}_sets USING (set_id) JOIN {relation:?}_objects USING (object)
                 ORDER BY {relation:?}_keys.rowid, {relation:?}_sets.object"
        )
    }

    pub fn new(database: &'a Connection, relation: Relation, keys: usize) -> Result<Self> {
        let insert_key =
            database.prepare(&format!("INSERT INTO {relation:?}_keys VALUES ({}?)", "?, ".repeat(keys)))?;
        let (objects, set_numbers, members) = Default::default();
        Ok(SetLoader { database, relation, insert_key, objects, set_numbers, key: vec![String::new(); keys], members })
    }

    /// Takes VarPointsTo from the index.
    pub fn load_indexed(mut self, index: &Index, variables: &[PointerEntry]) -> Result<()> {
        for variable in variables.iter().filter(|variable| index.sets[variable.set as usize].members().next().is_some())
        {
            self.insert_key.execute(params![index.name(&variable.entry), variable.set])?;
        }
        self.insert_sets(index.sets.iter().map(|set| set.members()))?;
        self.insert_objects(index.objects.iter().map(|object| index.name(&object.entry)))
    }

    /// In an edited file rows may be out of order or repeat. They then make more and smaller sets.
    pub fn add_row(&mut self, row: &StringRecord) -> Result<()> {
        let heap = unescape(&row[self.key.len()]);
        let goes_on = self.members.last().is_some_and(|&last| &self.objects[last] < heap)
            && self.key.iter().zip(row).all(|(known, cell)| known == cell);
        if !goes_on {
            self.end_set()?;
            self.key.iter_mut().zip(row).for_each(|(known, cell)| cell.clone_into(known));
        }
        self.members.push(self.objects.intern(heap));
        Ok(())
    }

    fn end_set(&mut self) -> Result<()> {
        if self.members.is_empty() {
            return Ok(());
        }
        let next = self.set_numbers.len();
        let number = self.set_numbers.entry(std::mem::take(&mut self.members)).or_insert(next).to_string();
        let cells = self.key.iter().map(|cell| unescape(cell)).chain([number.as_str()]);
        self.insert_key.execute(params_from_iter(cells)).map(drop)
    }

    /// Follows the last row. Objects are numbered by name, so that the view lists its rows as the file does.
    pub fn finish(mut self) -> Result<()> {
        self.end_set()?;
        let mut by_name: Vec<Heap> = self.objects.ids().collect();
        by_name.sort_unstable_by_key(|&heap| &self.objects[heap]);
        let mut ranks = IdVec::filled(0, by_name.len());
        by_name.iter().enumerate().for_each(|(rank, &heap)| ranks[heap] = rank);
        let mut sets: Vec<_> = self.set_numbers.iter().collect();
        sets.sort_unstable_by_key(|&(_, number)| number);
        self.insert_sets(sets.iter().map(|(members, _)| members.iter().map(|&heap| ranks[heap])))?;
        self.insert_objects(by_name.iter().map(|&heap| self.objects[heap].to_owned()))
    }

    fn insert_sets(&self, sets: impl Iterator<Item = impl Iterator<Item = usize>>) -> Result<()> {
        let insert = format!("INSERT INTO {:?}_sets SELECT ?, value FROM json_each(?)", self.relation);
        let mut insert = self.database.prepare(&insert)?;
        for (number, members) in (0u32..).zip(sets) {
            let members = serde_json::to_string(&members.collect::<Vec<_>>()).expect("a list of numbers");
            insert.execute(params![number, members])?;
        }
        // For joins on `heap`. It is quicker to build now than a row at a time.
        self.database.execute_batch(&format!("CREATE INDEX {0:?}_by_object ON {0:?}_sets (object)", self.relation))
    }

    fn insert_objects(&self, names: impl Iterator<Item = String>) -> Result<()> {
        let mut insert = self.database.prepare(&format!("INSERT INTO {:?}_objects VALUES (?, ?)", self.relation))?;
        (0u32..).zip(names).try_for_each(|(number, name)| insert.execute(params![number, name]).map(drop))
    }
}
