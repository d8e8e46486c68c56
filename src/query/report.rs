//! A result folder as one HTML page that needs nothing else.
//!
//! The page holds the index, so each distinct set is in it once. Names reach it only as compressed data, which the
//! scripts in `report/` put into text nodes. `report/data.js` declares the layout of that data.

use std::io::{BufWriter, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::index::{Entry, Index, PackedSet};
use super::{Results, names};
use crate::error::Result;
use crate::facts::{Id, Names, Text, cell};
use crate::output::Relation;

/// How every report starts.
pub(crate) const REPORT_START: &str = "<!doctype html>\n<!-- pointsto report -->\n";

const BODY: &str = include_str!("report/body.html");
const STYLE: &str = include_str!("report/style.css");
const SCRIPT: &str = concat!(
    include_str!("report/data.js"),
    include_str!("report/elements.js"),
    include_str!("report/search.js"),
    include_str!("report/graph.js"),
    include_str!("report/overview.js"),
    include_str!("report/views.js"),
    include_str!("report/main.js"),
);

/// The keys of the summary that the page shows. The others hold paths, which a report should not pass on.
const SHOWN: [&str; 7] =
    ["program", "version", "reachable_methods", "call_edges", "polymorphic_calls", "var_points_to", "may_fail_casts"];

const REACHABLE: u8 = 1;
const OUT_OF_SCOPE: u8 = 2;
const MAY_HOLD_UNKNOWN: u8 = 4;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    summary: Value,
    relations: &'a [Relation],
    leaves_out_libraries: bool,
    heads: &'a [String],
    short_heads: Vec<String>,
    tails: Vec<String>,
    files: &'a [String],
    variable: Table,
    object: Table,
    method: Table,
    site: Table,
    set_of: Vec<u32>,
    /// Text, so that the page parses only the sets that it shows.
    sets: Vec<String>,
    calls: [Vec<u32>; 3],
    unresolved: Vec<Unresolved>,
}

/// The names of one kind, a column at a time, which compresses best. A file of 0 is none.
#[derive(Default, Serialize)]
struct Table {
    head: Vec<u32>,
    tail: Vec<usize>,
    file: Vec<u32>,
    line: Vec<u32>,
    flags: Vec<u8>,
}

#[derive(Serialize)]
struct Unresolved {
    table: &'static str,
    at: usize,
    kind: String,
    detail: String,
}

impl Table {
    fn new<'a>(entries: impl Iterator<Item = (&'a Entry, u8)>, tails: &mut Names<Text>) -> Table {
        let mut table = Table::default();
        for (entry, flags) in entries {
            let (file, line) = entry.location.map_or((0, 0), |(file, line)| (file + 1, line));
            table.head.push(entry.head);
            table.tail.push(tails.intern(&entry.tail).index());
            table.file.push(file);
            table.line.push(line);
            table.flags.push(flags);
        }
        table
    }
}

fn flags(reachable: bool, in_scope: bool, may_hold_unknown: bool) -> u8 {
    let bits = [(reachable, REACHABLE), (!in_scope, OUT_OF_SCOPE), (may_hold_unknown, MAY_HOLD_UNKNOWN)];
    bits.iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum()
}

/// The steps between the members, five bits to a character, lowest first. Each step ends with a character below `_`.
fn spelled(set: &PackedSet) -> String {
    let (mut text, mut last) = (String::new(), 0);
    for member in set.members() {
        let mut step = member - std::mem::replace(&mut last, member);
        while step >= 32 {
            text.push(char::from(b'_' + (step % 32) as u8));
            step /= 32;
        }
        text.push(char::from(b'0' + step as u8));
    }
    text
}

impl Results {
    /// The whole of the results as a page of HTML that works offline.
    pub fn report(&self) -> Result<String> {
        let mut packed = BufWriter::new(GzEncoder::new(Vec::new(), Compression::default()));
        serde_json::to_writer(&mut packed, &self.report_data()?).expect("plain data, written to memory");
        let packed = packed.flush().and_then(|()| packed.into_parts().0.finish()).expect("written to memory");
        let allowed = |code: &str| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(code)));
        // A browser hashes the code after changing its line ends.
        let [style, script] = [STYLE, SCRIPT].map(|code| code.replace("\r\n", "\n"));
        let policy = format!("default-src 'none'; style-src {}; script-src {}", allowed(&style), allowed(&script));
        Ok(format!(
            r#"{REPORT_START}<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>pointsto report</title>
<style>{style}</style>
{BODY}<script id="data" type="application/gzip">{}</script>
<script>{script}</script>
</html>
"#,
            BASE64_STANDARD.encode(packed)
        ))
    }

    fn report_data(&self) -> Result<Data<'_>> {
        let Index { pointers, objects, methods, sites, heads, .. } = &self.index;
        let mut tails = Names::default();
        let variable = pointers.iter().map(|it| (&it.entry, flags(it.reachable, true, it.may_hold_unknown)));
        let object = objects.iter().map(|it| (&it.entry, flags(it.reachable, true, false)));
        let method = methods.iter().map(|it| (&it.entry, flags(it.reachable, it.in_scope, false)));
        let site = sites.iter().map(|it| (&it.entry, flags(it.reachable, it.in_scope, false)));
        Ok(Data {
            summary: self.shown_summary()?,
            relations: &self.index.relations,
            leaves_out_libraries: self.index.leaves_out_libraries,
            heads,
            short_heads: heads.iter().map(|head| names::short_head(head)).collect(),
            files: &self.index.files,
            variable: Table::new(variable, &mut tails),
            object: Table::new(object, &mut tails),
            method: Table::new(method, &mut tails),
            site: Table::new(site, &mut tails),
            tails: tails.ids().map(|tail| tails[tail].to_owned()).collect(),
            set_of: pointers.iter().map(|pointer| pointer.set).collect(),
            sets: self.index.sets.iter().map(spelled).collect(),
            calls: [0, 1, 2].map(|column| self.index.calls.iter().map(|call| call[column]).collect()),
            unresolved: self.unresolved_places()?,
        })
    }

    fn shown_summary(&self) -> Result<Value> {
        let summary: Value = self.summary()?;
        let analysis = ("analysis", summary["options"]["analysis"].clone());
        Ok(SHOWN.iter().map(|&key| (key, summary[key].clone())).chain([analysis]).collect())
    }

    fn unresolved_places(&self) -> Result<Vec<Unresolved>> {
        let (index, name) = (&self.index, Relation::Unresolved.file_name());
        if !index.relations.contains(&Relation::Unresolved) {
            return Ok(Vec::new());
        }
        self.folder.check_intact(&name)?;
        let methods = index.methods.iter().enumerate().filter(|(_, method)| method.unresolved > 0);
        let sites = index.sites.iter().enumerate().filter(|(_, site)| !site.unresolved.is_empty());
        let places: FxHashMap<_, _> = (methods.map(|(at, method)| (index.name(&method.entry), ("method", at))))
            .chain(sites.map(|(at, site)| (index.name(&site.entry), ("site", at))))
            .collect();
        let file = self.folder.file(&name)?;
        let rows: csv::Result<Vec<[String; 3]>> = csv::Reader::from_reader(&*file).deserialize().collect();
        let rows = rows.map_err(|cause| self.folder.unreadable(&name, &cause.into()))?;
        let place = |row: &[String; 3]| {
            let [name, kind, detail] = row.each_ref().map(|cell| cell::unescape(cell));
            places.get(name).map(|&(table, at)| Unresolved { table, at, kind: kind.into(), detail: detail.into() })
        };
        Ok(rows.iter().filter_map(place).collect())
    }
}
