//! How the schema's declaration becomes the typed `Facts` and an untyped view for readers and writers.

use std::borrow::Cow;
use std::ops::Index;

use super::ids::{Channel, Field, Heap, Id, Method, Signature, Site, Text, Type, Var};
use super::names::Names;
use super::schema::Facts;

/// One cell of a row, whatever its column: an id's index, or a number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Cell(u32);

impl Cell {
    /// The cell of an optional column that was left out.
    pub const ABSENT: Cell = Cell(u32::MAX);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A column of a relation.
#[derive(Debug)]
pub struct Column {
    /// Its name in the header row.
    pub name: &'static str,
    /// What its cells name.
    pub kind: Kind,
    /// Whether it may be empty or left out.
    pub optional: bool,
}

/// A relation of the schema, for code that treats all of them alike.
#[derive(Debug)]
pub struct Relation {
    /// The name of its file, without the extension.
    pub name: &'static str,
    /// What a row stands for, in Markdown.
    pub meaning: &'static str,
    /// Its columns, in order.
    pub columns: &'static [Column],
    /// Adds a row, given as one cell for each column.
    pub push: fn(&mut Facts, &[Cell]),
    /// Counts the rows, with repeats.
    pub len: fn(&Facts) -> usize,
    /// Visits the rows in the order in which they were added.
    pub for_each_row: fn(&Facts, RowVisitor<'_>),
}

impl Relation {
    /// The file that it is written to.
    pub(crate) fn file_name(&self) -> String {
        format!("{}.csv", self.name)
    }

    /// The header row of its file, such as `to,from`.
    pub fn header(&self) -> String {
        self.columns.iter().map(|column| column.name).collect::<Vec<_>>().join(",")
    }
}

type RowVisitor<'a> = &'a mut dyn FnMut(&[Cell]);

/// A Rust type that a column can have.
pub(super) trait ColumnType: Copy {
    const KIND: Kind;
    const OPTIONAL: bool = false;
    fn from_cell(cell: Cell) -> Self;
    fn to_cell(self) -> Cell;
}

impl ColumnType for u32 {
    const KIND: Kind = Kind::Number;
    fn from_cell(cell: Cell) -> Self {
        cell.0
    }
    fn to_cell(self) -> Cell {
        Cell(self)
    }
}

/// Counted from the least number, so that cells sort as their numbers do.
impl ColumnType for i32 {
    const KIND: Kind = Kind::Signed;
    fn from_cell(cell: Cell) -> Self {
        i32::MIN.wrapping_add_unsigned(cell.0)
    }
    fn to_cell(self) -> Cell {
        Cell(self.abs_diff(i32::MIN))
    }
}

impl<T: ColumnType> ColumnType for Option<T> {
    const KIND: Kind = T::KIND;
    const OPTIONAL: bool = true;
    fn from_cell(cell: Cell) -> Self {
        (cell != Cell::ABSENT).then(|| T::from_cell(cell))
    }
    fn to_cell(self) -> Cell {
        self.map_or(Cell::ABSENT, T::to_cell)
    }
}

macro_rules! kinds {
    ($($id:ident in $table:ident,)*) => {
        /// What the cells of a column name.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Kind {
            $(#[doc = concat!("A [`", stringify!($id), "`].")] $id,)*
            /// A whole number from 0.
            Number,
            /// A whole number that may be negative.
            Signed,
        }

        /// The names of everything that the facts mention. Any id indexes it: `&symbols[var]`.
        #[derive(Clone, Default, Debug)]
        pub struct Symbols {
            $(#[doc = concat!("The name of each [`", stringify!($id), "`].")] pub $table: Names<$id>,)*
        }

        impl Symbols {
            /// The cell for `text`, or `None` where a number is needed and `text` is none.
            pub fn cell(&mut self, kind: Kind, text: &str) -> Option<Cell> {
                match kind {
                    $(Kind::$id => Some(self.$table.intern(text).to_cell()),)*
                    Kind::Number => text.parse().ok().map(Cell).filter(|&cell| cell != Cell::ABSENT),
                    Kind::Signed => text.parse().ok().map(i32::to_cell).filter(|&cell| cell != Cell::ABSENT),
                }
            }

            /// The cell of a name that is already known.
            pub(super) fn find(&self, kind: Kind, name: &str) -> Option<Cell> {
                match kind {
                    $(Kind::$id => self.$table.find(name).map(ColumnType::to_cell),)*
                    Kind::Number | Kind::Signed => None,
                }
            }

            /// How many names of a kind there are.
            pub(super) fn count(&self, kind: Kind) -> usize {
                match kind {
                    $(Kind::$id => self.$table.len(),)*
                    Kind::Number | Kind::Signed => 0,
                }
            }

            /// The text of a cell; empty for an absent one.
            pub fn text(&self, kind: Kind, cell: Cell) -> Cow<'_, str> {
                match kind {
                    _ if cell == Cell::ABSENT => Cow::Borrowed(""),
                    $(Kind::$id => Cow::Borrowed(&self.$table[$id::from_cell(cell)]),)*
                    Kind::Number => Cow::Owned(cell.0.to_string()),
                    Kind::Signed => Cow::Owned(i32::from_cell(cell).to_string()),
                }
            }
        }

        $(
            impl Index<$id> for Symbols {
                type Output = str;
                fn index(&self, id: $id) -> &str {
                    &self.$table[id]
                }
            }

            impl ColumnType for $id {
                const KIND: Kind = Kind::$id;
                fn from_cell(cell: Cell) -> Self {
                    $id::new(cell.0 as usize)
                }
                fn to_cell(self) -> Cell {
                    Cell(self.index() as u32)
                }
            }
        )*
    };
}

kinds! {
    Var in vars,
    Heap in heaps,
    Field in fields,
    Method in methods,
    Site in sites,
    Type in types,
    Signature in signatures,
    Channel in channels,
    Text in texts,
}

/// Declares `Facts` and `RELATIONS` from lines of the form `FileName field_name(column: Type, ..);`.
macro_rules! relations {
    ($($(#[doc = $doc:literal])+ $name:ident $field:ident($($column:ident: $type:ty),+);)*) => {
        /// A program as relations. Rows may repeat, and their order means nothing.
        #[derive(Clone, Default, Debug)]
        pub struct Facts {
            /// The names behind the ids in the rows.
            pub names: $crate::facts::Symbols,
            $(
                #[doc = concat!("`", stringify!($name($($column),+)), "`:")]
                $(#[doc = $doc])+
                pub $field: Vec<($($type,)+)>,
            )*
        }

        /// Every relation of the schema.
        pub const RELATIONS: &[$crate::facts::Relation] = {
            use $crate::facts::table::{Column, ColumnType, Relation};
            &[$(Relation {
                name: stringify!($name),
                meaning: concat!($($doc),+).trim_ascii(),
                columns: &[$(Column {
                    name: $crate::facts::table::column_name(stringify!($column)),
                    kind: <$type>::KIND,
                    optional: <$type>::OPTIONAL,
                }),+],
                push: |facts, cells| {
                    let &[$($column),+] = cells else { panic!("one cell for each column") };
                    facts.$field.push(($(<$type>::from_cell($column),)+));
                },
                len: |facts| facts.$field.len(),
                for_each_row: |facts, visit| {
                    for &($($column,)+) in &facts.$field {
                        visit(&[$($column.to_cell()),+]);
                    }
                },
            }),*]
        };
    };
}
pub(super) use relations;

/// Drops the underscore that keeps a column such as `type_` from being a Rust keyword.
pub(super) const fn column_name(identifier: &'static str) -> &'static str {
    match identifier.as_bytes() {
        [.., b'_'] => identifier.split_at(identifier.len() - 1).0,
        _ => identifier,
    }
}
