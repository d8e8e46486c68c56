//! Types, reduced to their sizes and the offsets of their members.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::Class;
use super::lex::{Cursor, DEEPEST, Parsed, Token, bare};

#[derive(Clone, Debug)]
pub struct Ty {
    /// With padding, as an element of an array.
    pub size: u64,
    alignment: u32,
    /// An aggregate's is `Pointer` if some member may hold an address.
    pub class: Class,
    pub compound: Option<Arc<Compound>>,
}

#[derive(Clone, Debug)]
pub struct Compound {
    pub shape: Shape,
    tag: Option<Box<str>>,
    depth: u32,
    /// How many members [`Ty::members`] would list without its limit.
    members: u64,
}

#[derive(Clone, Debug)]
pub enum Shape {
    /// The fields, with their offsets.
    Struct(Vec<(u64, Ty)>),
    Array(Ty, u64),
    Vector(Ty, u64),
}

/// A part of an object that gets a cell.
#[derive(Clone, Copy)]
pub struct Member {
    pub offset: u64,
    pub size: u64,
    pub is_array: bool,
}

/// An array of structs inside a struct keeps its elements apart up to this many members.
const MOST_UNROLLED: u64 = 32;
const MOST_MEMBERS: usize = 1024;

impl Ty {
    pub const VOID: Ty = Ty { size: 0, alignment: 1, class: Class::Void, compound: None };
    pub const BYTE: Ty = Ty { size: 1, alignment: 1, class: Class::Byte, compound: None };

    /// Bytes of no known type.
    pub fn blank(size: u64) -> Ty {
        Ty { size, class: Class::Narrow, ..Ty::BYTE }
    }

    fn of(shape: Shape, size: u64, alignment: u32) -> Ty {
        let parts = || match &shape {
            Shape::Struct(fields) => fields.iter().map(|(_, ty)| ty).collect(),
            Shape::Array(element, _) | Shape::Vector(element, _) => vec![element],
        };
        let class = if parts().iter().any(|part| part.class.holds_address()) { Class::Pointer } else { Class::Narrow };
        let depth = parts().iter().map(|part| part.depth()).max().unwrap_or(0) + 1;
        let members = match &shape {
            Shape::Struct(_) => parts().iter().map(|part| part.member_count()).fold(0, u64::saturating_add),
            Shape::Array(element, length) if element.unrolls(*length) => element.member_count() * length,
            _ => 1,
        };
        Ty { size, alignment, class, compound: Some(Arc::new(Compound { shape, tag: None, depth, members })) }
    }

    pub fn structure(fields: Vec<Ty>, is_packed: bool) -> Ty {
        let (mut end, mut alignment) = (0u64, 1);
        let place = |field: Ty| {
            let own = if is_packed { 1 } else { field.alignment };
            let offset = padded(end, own);
            (end, alignment) = (offset.saturating_add(field.size), alignment.max(own));
            (offset, field)
        };
        let fields = fields.into_iter().map(place).collect();
        Ty::of(Shape::Struct(fields), padded(end, alignment), alignment)
    }

    pub fn array(self, length: u64) -> Ty {
        let (size, alignment) = (self.size.saturating_mul(length), self.alignment);
        Ty::of(Shape::Array(self, length), size, alignment)
    }

    /// A struct with more after it, under the same tag.
    pub fn followed_by(&self, more: Ty) -> Ty {
        let mut whole = Ty::structure(vec![self.clone(), more], true);
        if let (Some(whole), Some(head)) = (&mut whole.compound, &self.compound) {
            Arc::make_mut(whole).tag = head.tag.clone();
        }
        whole
    }

    pub fn shape(&self) -> Option<&Shape> {
        self.compound.as_ref().map(|compound| &compound.shape)
    }

    /// A struct's tag in the source.
    pub fn tag(&self) -> Option<&str> {
        self.compound.as_ref()?.tag.as_deref()
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.shape(), Some(Shape::Struct(_) | Shape::Array(..)))
    }

    /// The innermost element of an array, and any other type itself.
    pub fn element(&self) -> &Ty {
        let mut ty = self;
        while let Some(Shape::Array(element, _)) = ty.shape() {
            ty = element;
        }
        ty
    }

    /// The offset and type of a field or an element.
    pub fn part(&self, index: u64) -> Option<(u64, &Ty)> {
        match self.shape()? {
            Shape::Struct(fields) => fields.get(usize::try_from(index).ok()?).map(|(offset, ty)| (*offset, ty)),
            Shape::Array(element, _) | Shape::Vector(element, _) => Some((element.size.saturating_mul(index), element)),
        }
    }

    /// Whether no packed struct in it puts an address across two words.
    pub fn has_aligned_addresses(&self, word: u64) -> bool {
        u64::from(self.alignment) >= word || !self.class.holds_address()
    }

    fn depth(&self) -> u32 {
        self.compound.as_ref().map_or(0, |compound| compound.depth)
    }

    fn member_count(&self) -> u64 {
        self.compound.as_ref().map_or(1, |compound| compound.members)
    }

    fn unrolls(&self, length: u64) -> bool {
        matches!(self.shape(), Some(Shape::Struct(_)))
            && length <= MOST_UNROLLED
            && self.member_count().saturating_mul(length) <= MOST_UNROLLED
    }

    /// The scalars and arrays that it consists of, by offset. Past a limit, the last stands for all that follow.
    pub fn members(&self) -> Vec<Member> {
        let mut members = Vec::new();
        self.list_members(0, &mut members);
        if let Some(last) = members.get_mut(MOST_MEMBERS - 1) {
            last.is_array = true;
        }
        members
    }

    fn list_members(&self, offset: u64, members: &mut Vec<Member>) {
        if self.size == 0 {
            return;
        }
        let parts = match self.shape() {
            Some(Shape::Struct(fields)) => fields.len() as u64,
            Some(Shape::Array(element, length)) if element.unrolls(*length) => *length,
            shape => return members.push(Member { offset, size: self.size, is_array: shape.is_some() }),
        };
        for (within, part) in (0..parts).filter_map(|index| self.part(index)) {
            if members.len() >= MOST_MEMBERS {
                break;
            }
            part.list_members(offset.saturating_add(within), members);
        }
    }
}

fn padded(size: u64, alignment: u32) -> u64 {
    size.checked_next_multiple_of(alignment.into()).unwrap_or(u64::MAX)
}

/// A module's data layout and named types.
pub struct Types<'t> {
    pub pointer: Ty,
    /// Whether some packed struct may put an address across two words, even of an aligned object round it.
    pub has_misaligned: bool,
    /// The alignment in bytes for a letter of the data layout and a number of bits, sorted.
    alignments: Vec<((u8, u64), u32)>,
    named: FxHashMap<&'t str, Ty>,
}

impl<'t> Types<'t> {
    /// `definitions` holds where each named type's body is in `text`.
    pub fn new(text: &'t str, data_layout: &str, definitions: &[(&'t str, Range<usize>)]) -> Parsed<Self> {
        const DEFAULTS: &str = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128";
        let (mut pointer, mut alignments) = (Ty::VOID, std::collections::BTreeMap::new());
        for entry in DEFAULTS.split('-').chain(data_layout.split('-')) {
            let mut parts = entry.split(':');
            let Some((letter, bits)) = parts.next().and_then(|head| head.split_at_checked(1)) else { continue };
            let mut bytes = || parts.next()?.parse::<u16>().ok().map(|bits| u32::from(bits / 8).max(1));
            match (letter, bits, bytes(), bytes()) {
                ("p", "" | "0", Some(size), Some(alignment)) => {
                    pointer = Ty { size: size.into(), alignment, class: Class::Pointer, compound: None };
                }
                ("i" | "f" | "v", _, Some(alignment), _) => {
                    alignments.extend(bits.parse().map(|bits| ((letter.as_bytes()[0], bits), alignment)));
                }
                _ => {}
            }
        }
        let mut types = Types {
            pointer,
            has_misaligned: false,
            alignments: alignments.into_iter().collect(),
            named: FxHashMap::default(),
        };
        types.define(text, definitions)?;
        Ok(types)
    }

    /// Reads each definition after those that it contains.
    fn define(&mut self, text: &'t str, definitions: &[(&'t str, Range<usize>)]) -> Parsed<()> {
        let bodies: FxHashMap<_, _> = definitions.iter().cloned().collect();
        let mut pending: Vec<_> = definitions.iter().rev().map(|&(name, _)| (name, false)).collect();
        let mut seen = FxHashSet::default();
        while let Some((name, is_ready)) = pending.pop() {
            let Some(body) = bodies.get(name).filter(|_| is_ready || seen.insert(name)) else { continue };
            let mut cursor = Cursor::new(text, body.clone());
            if is_ready {
                let mut ty = self.parse(&mut cursor)?;
                if let Some(compound) = &mut ty.compound {
                    Arc::make_mut(compound).tag = name.split('.').nth(1).map(Box::from);
                }
                self.has_misaligned |= !ty.has_aligned_addresses(self.pointer.size);
                self.named.insert(name, ty);
                continue;
            }
            pending.push((name, true));
            // What is in parentheses or before them belongs to a function type, which is never contained.
            while cursor.token != Token::End {
                let (token, part) = (cursor.token, cursor.text);
                if part == "(" {
                    cursor.skip()
                } else {
                    _ = cursor.advance()
                }
                if token == Token::Local && !matches!(cursor.text, "*" | "(" | "addrspace") {
                    pending.push((bare(part), false));
                }
            }
        }
        Ok(())
    }

    /// Whether a type starts at the cursor.
    pub fn starts(cursor: &Cursor) -> bool {
        match cursor.token {
            Token::Local => true,
            Token::Open => cursor.text != "(",
            Token::Word => integer_bits(cursor.text).is_some() || simple_type(cursor.text).is_some(),
            _ => false,
        }
    }

    /// Skips flags and attributes, and reads the type after them.
    pub fn parse_next(&self, cursor: &mut Cursor) -> Parsed<Ty> {
        while !Types::starts(cursor) && matches!(cursor.token, Token::Word | Token::Quoted | Token::Metadata) {
            cursor.skip_attribute();
        }
        self.parse(cursor)
    }

    /// Reads a type. A function type stands for what it returns.
    pub fn parse(&self, cursor: &mut Cursor) -> Parsed<Ty> {
        let mut ty = match cursor.token {
            Token::Local => {
                let name = bare(cursor.advance());
                if cursor.text == "*" { Ty::VOID } else { self.named.get(name).cloned().unwrap_or(Ty::blank(0)) }
            }
            Token::Open => cursor.nested(|cursor| self.compound(cursor))?,
            _ => {
                let ty = self.scalar(cursor.text).ok_or_else(|| cursor.expected("a type"))?;
                cursor.advance();
                ty
            }
        };
        if ty.depth() > DEEPEST {
            return Err(cursor.too_deep());
        }
        loop {
            match cursor.text {
                "*" => ty = self.pointer.clone(),
                "addrspace" | "(" => {}
                _ => return Ok(ty),
            }
            cursor.skip();
        }
    }

    fn scalar(&self, word: &str) -> Option<Ty> {
        let (letter, bits) = integer_bits(word).map(|bits| (b'i', bits)).or_else(|| simple_type(word))?;
        let class = match (letter, bits.div_ceil(8)) {
            (b'p', _) => return Some(self.pointer.clone()),
            (_, 0) => return Some(Ty::VOID),
            (b'f', bytes) if bytes == self.pointer.size => Class::Double,
            (b'f', _) => Class::Float,
            (_, bytes) if bytes >= self.pointer.size => Class::Word,
            _ if bits == 8 => Class::Byte,
            _ => Class::Narrow,
        };
        let alignment = self.alignment(letter, bits);
        Some(Ty { size: padded(bits.div_ceil(8), alignment), alignment, class, compound: None })
    }

    /// An integer without an entry takes that of the next wider one, or else of the widest.
    fn alignment(&self, letter: u8, bits: u64) -> u32 {
        let mut own = self.alignments.iter().filter(|((of, _), _)| *of == letter);
        let entry = match letter {
            b'i' => own.clone().find(|((_, wide), _)| *wide >= bits).or(own.next_back()),
            _ => own.find(|((_, wide), _)| *wide == bits),
        };
        entry.map_or(bits.div_ceil(8).min(1 << 16).next_power_of_two() as u32, |&(_, alignment)| alignment)
    }

    fn compound(&self, cursor: &mut Cursor) -> Parsed<Ty> {
        let open = cursor.advance();
        if open == "{" || (open == "<" && cursor.eat("{")) {
            let mut fields = Vec::new();
            cursor.list("}", |cursor| self.parse(cursor).map(|field| fields.push(field)))?;
            if open == "<" {
                cursor.expect(">")?;
            }
            return Ok(Ty::structure(fields, open == "<"));
        }
        if cursor.eat("vscale") {
            cursor.expect("x")?;
        }
        let length = cursor.number()?;
        cursor.expect("x")?;
        let element = self.parse(cursor)?;
        if open == "[" {
            return cursor.expect("]").map(|()| element.array(length));
        }
        cursor.expect(">")?;
        let size = element.size.saturating_mul(length);
        let alignment = self.alignment(b'v', size.saturating_mul(8));
        let is_wide = size >= self.pointer.size && element.class != Class::Float;
        let class = if is_wide { Class::Word } else { Class::Narrow };
        Ok(Ty { class, ..Ty::of(Shape::Vector(element, length), padded(size, alignment), alignment) })
    }
}

fn integer_bits(word: &str) -> Option<u64> {
    word.strip_prefix(['i', 'b'])?.parse::<u32>().ok().map(u64::from)
}

/// The letter under which the data layout lists a type, and its bits.
fn simple_type(word: &str) -> Option<(u8, u64)> {
    Some(match word {
        "ptr" => (b'p', 0),
        "void" | "label" | "metadata" | "token" | "opaque" | "target" | "x86_amx" => (b'i', 0),
        "half" | "bfloat" => (b'f', 16),
        "float" => (b'f', 32),
        "double" => (b'f', 64),
        "x86_fp80" => (b'f', 80),
        "fp128" | "ppc_fp128" => (b'f', 128),
        "x86_mmx" => (b'i', 64),
        _ => return None,
    })
}
