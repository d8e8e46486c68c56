//! Changes to a class file that mostly leave its structure whole, so that they reach the code behind the parser.

use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use noak::reader::AttributeContent;
use noak::reader::cpool::Item;

use super::assembler::short;
use crate::driver::{Files, Rng};

const PIECES: [&str; 24] = [
    "(",
    ")",
    "[",
    "L",
    ";",
    "<",
    ">",
    "T",
    "*",
    "+",
    "-",
    ":",
    "^",
    ".",
    "/",
    "$",
    "V",
    "J",
    "I",
    "é",
    "\u{1}",
    "TT;",
    "Ljava/lang/Object;",
    "Ljava/util/List<",
];

/// Where the parts of a class file lie.
#[derive(Default)]
struct Layout {
    texts: Vec<Range<usize>>,
    /// The contents of all attributes, and of a `Code` attribute the tables after its instructions.
    attributes: Vec<Range<usize>>,
    /// The instructions of each method.
    code: Vec<Vec<Range<usize>>>,
    flags: Vec<usize>,
    /// The indices of the pool, in groups of one kind.
    indices: Vec<Vec<u16>>,
}

impl Layout {
    fn of(bytes: &[u8]) -> Option<Layout> {
        let class = noak::reader::Class::new(bytes).ok()?;
        let range = |part: &[u8]| {
            let start = part.as_ptr().addr() - bytes.as_ptr().addr();
            start..start + part.len()
        };
        let (mut layout, mut kinds) = (Layout::default(), Vec::<Discriminant<Item<'_>>>::new());
        for (index, item) in class.pool().iter_indices() {
            if let Item::Utf8(text) = item {
                layout.texts.push(range(text.content.as_bytes()));
            }
            match kinds.iter().position(|&kind| kind == discriminant(item)) {
                Some(kind) => layout.indices[kind].push(index.as_u16()),
                None => {
                    kinds.push(discriminant(item));
                    layout.indices.push(vec![index.as_u16()]);
                }
            }
        }
        let of_methods = class.methods().into_iter().flatten().map(|method| method.attributes());
        let of_fields = class.fields().into_iter().flatten().map(|field| field.attributes());
        for attributes in of_methods.chain(of_fields) {
            // A member's flags, name, descriptor and count, and then the first attribute's name and length.
            layout.flags.extend(attributes.iter().flatten().next().map(|first| range(first.content()).start - 14));
            for attribute in attributes.into_iter().flatten() {
                let mut content = range(attribute.content());
                if class.pool().get(attribute.name()).is_ok_and(|name| name.content.as_bytes() == b"Code")
                    && let Ok(AttributeContent::Code(code)) = attribute.read_content(class.pool())
                {
                    let (start, length) =
                        (content.start + 8, u32::from_be_bytes(*bytes[content.start + 4..].first_chunk()?));
                    let offsets = code.raw_instructions().map_while(Result::ok).map(|(pc, _)| pc.as_u32());
                    let bounds: Vec<_> = offsets.chain([length]).map(|pc| start + pc as usize).collect();
                    layout.code.push(bounds.windows(2).map(|pair| pair[0]..pair[1]).collect());
                    content.start = start + length as usize;
                }
                layout.attributes.push(content);
            }
        }
        layout.attributes.extend(class.attributes().into_iter().flatten().map(|it| range(it.content())));
        Some(layout)
    }

    /// Replaces what may be an index of the pool by another of its kind.
    fn change_index(&self, bytes: &mut [u8], within: Range<usize>, rng: &mut Rng) -> Option<()> {
        let is_in_text = |at: usize| self.texts.iter().any(|text| (text.start - 3..text.end).contains(&at));
        let (at, kind) = (0..30).find_map(|_| {
            let at = rng.choice(within.start..within.end.saturating_sub(1)).filter(|&at| !is_in_text(at))?;
            let old = u16::from_be_bytes([bytes[at], bytes[at + 1]]);
            Some((at, self.indices.iter().find(|kind| kind.contains(&old))?))
        })?;
        bytes[at..at + 2].copy_from_slice(&rng.choice(kind)?.to_be_bytes());
        Some(())
    }

    fn change_code(&self, bytes: &mut [u8], rng: &mut Rng) -> Option<()> {
        const LAST_OPCODE: u8 = 0xc9;
        let method = rng.choice(&self.code)?;
        let (one, other) = (rng.choice(method)?.clone(), rng.choice(method)?.clone());
        let is_jump = matches!(bytes[one.start], 0x99..=0xa8 | 0xc6 | 0xc7) && one.len() >= 3;
        match rng.u8(..8) {
            _ if is_jump => {
                bytes[one.start + 1..][..2].copy_from_slice(&(other.start.wrapping_sub(one.start) as u16).to_be_bytes())
            }
            0 => bytes[one].fill(0),
            1 => bytes[one.start] = rng.u8(..=LAST_OPCODE),
            2 => bytes[one.start] = bytes[one.start].wrapping_add_signed(rng.i8(-2..=2)),
            3 | 4 if one.len() == other.len() => bytes.copy_within(other, one.start),
            _ => self.change_index(bytes, one.start + 1..one.end, rng)?,
        }
        Some(())
    }
}

fn some_class<'a>(files: &'a mut Files, rng: &mut Rng) -> Option<(&'a mut Vec<u8>, Layout)> {
    let bytes = rng.choice(files.values_mut())?;
    Layout::of(bytes).map(|layout| (bytes, layout))
}

fn replace_text(bytes: &mut Vec<u8>, old: Range<usize>, mut new: Vec<u8>) {
    new.truncate(u16::MAX.into());
    bytes.splice(old.start - 2..old.end, short(new.len()).into_iter().chain(new));
}

pub fn change_class(files: &mut Files, rng: &mut Rng) {
    let mut change = || {
        let donated = some_class(files, rng).and_then(|(bytes, it)| Some(bytes[rng.choice(it.texts)?].to_vec()))?;
        let (bytes, layout) = some_class(files, rng)?;
        let (whole, attribute) = (10..bytes.len(), rng.choice(&layout.attributes).cloned());
        match rng.u8(..12) {
            0..=3 => layout.change_code(bytes, rng)?,
            4 | 5 => layout.change_index(bytes, whole, rng)?,
            6 => layout.change_index(bytes, attribute?, rng)?,
            7 | 8 => {
                let byte = &mut bytes[rng.choice(attribute?)?];
                *byte =
                    if rng.bool() { byte.wrapping_add_signed(rng.i8(-3..=3)) } else { rng.choice(*b"\0\xff@[ces")? };
            }
            9 => bytes[rng.choice(layout.flags)? + rng.usize(..2)] ^= 1 << rng.u8(..8),
            _ => replace_text(bytes, rng.choice(layout.texts)?, donated),
        }
        Some(())
    };
    change();
}

/// Changes a descriptor, a signature or a name that has a package.
pub fn change_descriptor(files: &mut Files, rng: &mut Rng) {
    let Some((bytes, mut layout)) = some_class(files, rng) else { return };
    layout.texts.retain(|text| bytes[text.clone()].iter().any(|byte| b"(;/".contains(byte)));
    let Some(old) = rng.choice(layout.texts) else { return };
    let mut new = bytes[old.clone()].to_vec();
    let is_edge = |at: &usize| *at == 0 || b"();<>[".contains(&new[at - 1]);
    let edges: Vec<_> = (0..=new.len()).filter(is_edge).collect();
    let mut place = [(); 2].map(|()| *rng.choice(&edges).unwrap());
    place.sort_unstable();
    let times = rng.choice([1, 1, 1, 1, 2, 9, 255, 5000]).unwrap();
    let (end, piece) = match rng.u8(..4) {
        0 => (place[1], Vec::new()),
        1 => (place[0], new[place[0]..place[1]].to_vec()),
        _ => (place[0], rng.choice(PIECES).unwrap().into()),
    };
    new.splice(place[0]..end, piece.repeat(times));
    replace_text(bytes, old, new);
}
