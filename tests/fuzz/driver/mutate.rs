//! Mutations of bytes, tokens and lines. Text mostly gets the last two, which leave it well-formed more often.

use std::ops::Range;

use fastrand::Rng;

use super::Files;

/// The edges of the integer types, and sizes that would be too large to allocate.
const NUMBERS: [i128; 14] = [
    0,
    1,
    -1,
    127,
    255,
    32_767,
    65_535,
    1_000_000_000,
    i32::MAX as i128,
    i32::MIN as i128,
    u32::MAX as i128,
    i64::MAX as i128,
    i64::MIN as i128,
    u64::MAX as i128,
];
const ODD_TEXT: [&str; 12] = ["\"", "'", "\\", "\n", "\r", "\t", " ", "\0", "é", "\u{feff}", "\u{2028}", "\u{1f600}"];
/// The most that one repetition adds.
const MOST_REPEATED_BYTES: usize = 1 << 16;

type Mutation = Box<dyn Fn(&mut Files, &mut Rng)>;

#[derive(Default)]
pub struct Mutator {
    pub words: Vec<Vec<u8>>,
    pub own: Option<Mutation>,
}

impl Mutator {
    /// One of `seeds` with a few changes.
    pub fn mutant(&self, seeds: &[Files], rng: &mut Rng) -> Files {
        let mut files = rng.choice(seeds).expect("a seed").clone();
        for _ in 0..rng.choice([1, 1, 1, 2, 2, 3, 5, 8]).unwrap() {
            match &self.own {
                Some(own) if rng.u8(..3) > 0 => own(&mut files, rng),
                _ => self.change_a_file(&mut files, seeds, rng),
            }
        }
        files
    }

    fn change_a_file(&self, files: &mut Files, seeds: &[Files], rng: &mut Rng) {
        let Some(name) = rng.choice(files.keys()).cloned() else { return };
        if files.len() > 1 && rng.u8(..30) == 0 {
            files.remove(&name);
            return;
        }
        // Pieces of the file's namesake fit best; those of other files bring their names.
        let seed = rng.choice(seeds).unwrap();
        let donor = seed.get(&name).filter(|_| rng.u8(..4) > 0).or_else(|| rng.choice(seed.values()));
        let (bytes, donor) = (files.get_mut(&name).unwrap(), donor.map_or(&[][..], Vec::as_slice));
        match rng.u8(..10) {
            kind if kind == 0 || bytes.contains(&0) => change_bytes(bytes, donor, rng),
            1..=6 => self.change_token(bytes, donor, rng),
            _ => rearrange(bytes, donor, line, rng),
        }
    }

    fn change_token(&self, bytes: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
        let (place, new) = match rng.u8(..10) {
            0 => (token(bytes, rng), rng.choice(ODD_TEXT).unwrap().into()),
            1 if !self.words.is_empty() => (token(bytes, rng), rng.choice(&self.words).unwrap().clone()),
            1 | 2 => return rearrange(bytes, donor, token, rng),
            3 | 4 => (token_that(bytes, u8::is_ascii_digit, rng), number(rng).to_string().into()),
            _ => {
                let place = token(bytes, rng);
                let class = |byte: &u8| (is_in_word(byte), byte.is_ascii_digit());
                let wanted = bytes.get(place.start).map(class);
                let source = if rng.bool() { donor } else { bytes.as_slice() };
                (place, source[token_that(source, |first| Some(class(first)) == wanted, rng)].to_vec())
            }
        };
        bytes.splice(place, new);
    }
}

fn change_bytes(bytes: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    let at = rng.usize(..=bytes.len());
    match (rng.u8(..12), bytes.get_mut(at)) {
        (0..=2, Some(byte)) => *byte ^= 1 << rng.u8(..8),
        (3 | 4, Some(byte)) => *byte = rng.u8(..),
        (5 | 6, Some(byte)) => *byte = byte.wrapping_add_signed(rng.i8(-4..=4)),
        (7 | 8, _) => {
            let mut new = number(rng).to_le_bytes()[..1 << rng.u8(..4)].to_vec();
            if rng.bool() {
                new.reverse();
            }
            bytes[at..].iter_mut().zip(new).for_each(|(byte, new)| *byte = new);
        }
        (9, _) if rng.bool() => bytes.truncate(at),
        _ => rearrange(bytes, donor, stretch, rng),
    }
}

/// Chooses a piece of a file.
type Piece = fn(&[u8], &mut Rng) -> Range<usize>;

/// Deletes, repeats or moves a piece, or splices in one of the donor's.
fn rearrange(bytes: &mut Vec<u8>, donor: &[u8], piece: Piece, rng: &mut Rng) {
    let (place, spliced) = (piece(bytes, rng), &donor[piece(donor, rng)]);
    let old: Vec<u8> = bytes.drain(place.clone()).collect();
    let (at, new) = match rng.u8(..8) {
        0 | 1 => return,
        2 => {
            let times = rng.choice([2, 2, 3, 40, 5000]).unwrap();
            (place.start, old.repeat(times.min(2 + MOST_REPEATED_BYTES / old.len().max(1))))
        }
        3 | 4 => (piece(bytes, rng).start, old),
        5 => (place.start, spliced.to_vec()),
        _ => (place.start, [spliced, old.as_slice()].concat()),
    };
    bytes.splice(at..at, new);
}

fn number(rng: &mut Rng) -> i128 {
    if rng.bool() { rng.i128(0..20) } else { rng.choice(NUMBERS).unwrap() + rng.i128(-1..=1) }
}

fn stretch(bytes: &[u8], rng: &mut Rng) -> Range<usize> {
    let start = rng.usize(..=bytes.len());
    start..bytes.len().min(start + rng.usize(1..=32))
}

fn line(bytes: &[u8], rng: &mut Rng) -> Range<usize> {
    let run = run_around(bytes, rng.usize(..=bytes.len()), |&byte| byte != b'\n');
    run.start..bytes.len().min(run.end + 1)
}

/// A word, or any other single byte.
fn token(bytes: &[u8], rng: &mut Rng) -> Range<usize> {
    let at = rng.usize(..=bytes.len());
    if bytes.get(at).is_some_and(is_in_word) { run_around(bytes, at, is_in_word) } else { at..bytes.len().min(at + 1) }
}

/// A token whose first byte suits, if one is soon found.
fn token_that(bytes: &[u8], suits: impl Fn(&u8) -> bool, rng: &mut Rng) -> Range<usize> {
    let found = (0..100).map(|_| token(bytes, rng)).find(|token| bytes.get(token.start).is_some_and(&suits));
    found.unwrap_or_else(|| token(bytes, rng))
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

fn run_around(bytes: &[u8], at: usize, belongs: impl Fn(&u8) -> bool) -> Range<usize> {
    let before = bytes[..at].iter().rev().take_while(|byte| belongs(byte)).count();
    at - before..at + bytes[at..].iter().take_while(|byte| belongs(byte)).count()
}
