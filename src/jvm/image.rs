//! The JDK's `lib/modules`, in the jimage format.
//!
//! After a header come two tables of words, the locations, the strings and then the resources. Every access
//! is checked, so that a truncated image is an error; the published readers panic on one.

use std::ffi::CStr;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::archive::{Bytes, MAX_ENTRY_BYTES, inflate};
use crate::error::{Error, Result};

const MAGIC: u32 = 0xCAFE_DADA;
const MAJOR_VERSION: usize = 1;
const HEADER_BYTES: usize = 28;
/// A compressed resource starts with a magic word, two sizes, two string offsets and a flag.
const COMPRESSION_HEADER_BYTES: usize = 29;
const DECOMPRESSOR_NAME_AT: usize = 20;

// The kinds of a location's attributes.
const END: usize = 0;
const PARENT: usize = 2;
const BASE: usize = 3;
const EXTENSION: usize = 4;
const OFFSET: usize = 5;
const COMPRESSED_SIZE: usize = 6;
const SIZE: usize = 7;
type Location = [usize; SIZE + 1];

pub(super) struct Image {
    path: PathBuf,
    bytes: Bytes,
    is_big_endian: bool,
    offsets: Range<usize>,
    strings: Range<usize>,
}

/// Where one class lies in the image.
#[derive(Clone)]
pub(super) struct Entry {
    bytes: Range<usize>,
    /// Where the word that locates its attributes is.
    located_at: usize,
}

impl Image {
    pub fn open(path: &Path) -> Result<Image> {
        let bytes = Bytes::of_file(path)?;
        let is_big_endian = bytes.as_ref().starts_with(&MAGIC.to_be_bytes());
        let mut image = Image { path: path.to_owned(), bytes, is_big_endian, offsets: 0..0, strings: 0..0 };
        let header: Option<Vec<usize>> = (0..HEADER_BYTES).step_by(4).map(|at| image.word(at)).collect();
        match header.as_deref() {
            Some(&[magic, version, _flags, _resources, table_length, locations_size, strings_size])
                if magic == MAGIC as usize && version >> 16 == MAJOR_VERSION =>
            {
                image.offsets = HEADER_BYTES + 4 * table_length..HEADER_BYTES + 8 * table_length;
                let strings = image.offsets.end + locations_size;
                image.strings = strings..strings + strings_size;
                Ok(image)
            }
            _ => Err(image.damaged()),
        }
    }

    fn damaged(&self) -> Error {
        Error::new("this JDK image is cut short or damaged")
            .at(self.path.display())
            .help("install the JDK again, or name another with `--jdk`")
    }

    fn word(&self, at: usize) -> Option<usize> {
        let word = *self.bytes.as_ref().get(at..)?.first_chunk()?;
        Some(if self.is_big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) } as usize)
    }

    fn string(&self, offset: usize) -> Option<&str> {
        let strings = self.bytes.as_ref().get(self.strings.clone())?;
        CStr::from_bytes_until_nul(strings.get(offset..)?).ok()?.to_str().ok()
    }

    /// The attributes of a location, by kind. Each is a byte for its kind and length, then a big-endian value.
    fn location(&self, located_at: usize) -> Option<Location> {
        let mut rest = self.bytes.as_ref().get(self.offsets.end + self.word(located_at)?..)?;
        let mut attributes = [0; SIZE + 1];
        loop {
            let (&tag, after) = rest.split_first()?;
            let kind = usize::from(tag >> 3);
            if kind == END {
                return Some(attributes);
            }
            let (value, after) = after.split_at_checked(usize::from(tag & 7) + 1)?;
            if let Some(attribute) = attributes.get_mut(kind) {
                *attribute = value.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
            }
            rest = after;
        }
    }

    /// The internal name and the place of every class.
    pub fn classes(&self) -> Result<Vec<(String, Entry)>> {
        let mut classes = Vec::new();
        let mut visit = |at: usize| {
            let location = self.location(at)?;
            let is_compressed = location[COMPRESSED_SIZE] != 0;
            let start = self.strings.end.checked_add(location[OFFSET])?;
            let bytes = start..start.checked_add(location[if is_compressed { COMPRESSED_SIZE } else { SIZE }])?;
            self.bytes.as_ref().get(bytes.clone())?;
            if self.string(location[EXTENSION])? == "class" {
                classes.push((self.name(&location)?, Entry { bytes, located_at: at }));
            }
            Some(())
        };
        self.offsets.clone().step_by(4).try_for_each(&mut visit).ok_or_else(|| self.damaged())?;
        Ok(classes)
    }

    fn name(&self, location: &Location) -> Option<String> {
        let (parent, base) = (self.string(location[PARENT])?, self.string(location[BASE])?);
        Some(if parent.is_empty() { base.to_owned() } else { [parent, base].join("/") })
    }

    pub fn place(&self, entry: &Entry) -> String {
        let name = self.location(entry.located_at).and_then(|location| self.name(&location));
        format!("{}!/{}.class", self.path.display(), name.unwrap_or_default())
    }

    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        let bytes = &self.bytes.as_ref()[entry.bytes.clone()];
        let location = self.location(entry.located_at).ok_or_else(|| self.damaged())?;
        if location[COMPRESSED_SIZE] == 0 {
            return Ok(bytes.to_vec());
        }
        let decompressor = self.word(entry.bytes.start + DECOMPRESSOR_NAME_AT).and_then(|name| self.string(name));
        match (decompressor, bytes.get(COMPRESSION_HEADER_BYTES..)) {
            (Some("zip"), Some(payload)) => {
                let size = MAX_ENTRY_BYTES.min(location[SIZE] as u64);
                inflate(flate2::read::ZlibDecoder::new(payload), payload.len() as u64, size).map_err(|_| self.damaged())
            }
            (Some(other), Some(_)) => Err(Error::new(format!("this JDK image is compressed with `{other}`"))
                .at(self.path.display())
                .help("name a JDK with `--jdk` whose image is uncompressed or zip-compressed")),
            _ => Err(self.damaged()),
        }
    }
}
