//! Writes class files and jars without a JDK, also such as no compiler would.
#![allow(dead_code, reason = "the Java tests and the fuzzer each use a part")]

use std::collections::HashMap;
use std::io::{Cursor, Write};

pub const OBJECT: &str = "java/lang/Object";
pub const ANY: &str = "Ljava/lang/Object;";

pub const PUBLIC: u16 = 0x01;
pub const STATIC: u16 = 0x09;
pub const FINAL: u16 = 0x10;
pub const VARARGS: u16 = 0x80;
pub const NATIVE: u16 = 0x100;
pub const ABSTRACT: u16 = 0x401;
pub const INTERFACE: u16 = 0x601;

pub const NOP: u8 = 0x00;
pub const ACONST_NULL: u8 = 0x01;
pub const ICONST_0: u8 = 0x03;
pub const ICONST_1: u8 = 0x04;
pub const LDC_W: u8 = 0x13;
pub const ALOAD: u8 = 0x19;
pub const ALOAD_0: u8 = 0x2a;
pub const AALOAD: u8 = 0x32;
pub const ASTORE: u8 = 0x3a;
pub const AASTORE: u8 = 0x53;
pub const POP: u8 = 0x57;
pub const DUP: u8 = 0x59;
pub const GOTO: u8 = 0xa7;
pub const JSR: u8 = 0xa8;
pub const RET: u8 = 0xa9;
pub const TABLESWITCH: u8 = 0xaa;
pub const ARETURN: u8 = 0xb0;
pub const RETURN: u8 = 0xb1;
pub const GETSTATIC: u8 = 0xb2;
pub const PUTSTATIC: u8 = 0xb3;
pub const GETFIELD: u8 = 0xb4;
pub const PUTFIELD: u8 = 0xb5;
pub const INVOKEVIRTUAL: u8 = 0xb6;
pub const INVOKESPECIAL: u8 = 0xb7;
pub const INVOKESTATIC: u8 = 0xb8;
pub const INVOKEDYNAMIC: u8 = 0xba;
pub const NEW: u8 = 0xbb;
pub const ANEWARRAY: u8 = 0xbd;
pub const ATHROW: u8 = 0xbf;
pub const CHECKCAST: u8 = 0xc0;
pub const IFNULL: u8 = 0xc6;
pub const JSR_W: u8 = 0xc9;

/// A position in the constant pool or in another table, as the file holds it.
pub type Index = [u8; 2];
/// A file of a jar or folder: its path and its contents.
pub type Entry = (String, Vec<u8>);

pub fn short(number: usize) -> [u8; 2] {
    u16::try_from(number).unwrap().to_be_bytes()
}

fn long(number: usize) -> [u8; 4] {
    u32::try_from(number).unwrap().to_be_bytes()
}

/// A count and then the items.
pub fn table(items: &[impl AsRef<[u8]>]) -> Vec<u8> {
    short(items.len()).into_iter().chain(items.iter().flat_map(AsRef::as_ref).copied()).collect()
}

pub fn instruction(opcode: u8, operand: Index) -> Vec<u8> {
    vec![opcode, operand[0], operand[1]]
}

/// The wide form of a load, a store or `ret`.
pub fn local(opcode: u8, slot: usize) -> Vec<u8> {
    [vec![0xc4], instruction(opcode, short(slot))].concat()
}

pub fn jump(opcode: u8, offset: isize) -> Vec<u8> {
    instruction(opcode, i16::try_from(offset).unwrap().to_be_bytes())
}

/// Ends a block, and goes on either at the next instruction or `skipped` bytes after it.
pub fn maybe_skip(skipped: isize) -> Vec<u8> {
    [vec![ACONST_NULL], jump(IFNULL, 3 + skipped)].concat()
}

#[derive(Default)]
pub struct Class {
    name: String,
    pub flags: u16,
    pub superclass: Index,
    pub attributes: Vec<Vec<u8>>,
    interfaces: Vec<Index>,
    pool: Vec<Vec<u8>>,
    pooled: HashMap<Vec<u8>, Index>,
    fields: Vec<Vec<u8>>,
    methods: Vec<Vec<u8>>,
    /// For each, the handle and the table of arguments.
    pub bootstraps: Vec<Vec<u8>>,
}

impl Class {
    pub fn new(name: &str, superclass: &str) -> Class {
        let mut class = Class { name: name.to_owned(), flags: PUBLIC, ..Class::default() };
        class.superclass = class.class(superclass);
        class
    }

    pub fn implement(&mut self, interface: &str) {
        let interface = self.class(interface);
        self.interfaces.push(interface);
    }

    fn constant(&mut self, tag: u8, parts: &[&[u8]]) -> Index {
        *self.pooled.entry([vec![tag], parts.concat()].concat()).or_insert_with_key(|constant| {
            self.pool.push(constant.clone());
            short(self.pool.len())
        })
    }

    pub fn text(&mut self, text: &str) -> Index {
        self.constant(1, &[&short(text.len()), text.as_bytes()])
    }

    fn of_text(&mut self, tag: u8, text: &str) -> Index {
        let text = self.text(text);
        self.constant(tag, &[&text])
    }

    pub fn class(&mut self, name: &str) -> Index {
        self.of_text(7, name)
    }

    pub fn string(&mut self, text: &str) -> Index {
        self.of_text(8, text)
    }

    pub fn method_type(&mut self, descriptor: &str) -> Index {
        self.of_text(16, descriptor)
    }

    fn named(&mut self, tag: u8, owner: Index, signature: &str) -> Index {
        let both = self.name_and_type(signature);
        let both = self.constant(12, &[&both]);
        self.constant(tag, &[&owner, &both])
    }

    /// A signature is `name(I)V` for a method, and `name:I` for a field.
    fn name_and_type(&mut self, signature: &str) -> Vec<u8> {
        let (name, descriptor) = signature.split_at(signature.find(['(', ':']).unwrap());
        [self.text(name), self.text(descriptor.trim_start_matches(':'))].concat()
    }

    /// A class's name, a dot and a signature.
    pub fn member(&mut self, member: &str) -> Index {
        let (class, signature) = member.split_once('.').unwrap();
        let class = self.class(class);
        self.named(if signature.contains(':') { 9 } else { 10 }, class, signature)
    }

    pub fn static_handle(&mut self, method: &str) -> Index {
        let method = self.member(method);
        self.constant(15, &[&[6], &method])
    }

    /// A dynamic constant or, with a method's signature, a call site.
    pub fn dynamic(&mut self, signature: &str, bootstrap: &str, arguments: &[Index]) -> Index {
        let (position, handle) = (short(self.bootstraps.len()), self.static_handle(bootstrap));
        self.bootstraps.push([handle.to_vec(), table(arguments)].concat());
        self.named(if signature.contains(':') { 17 } else { 18 }, position, signature)
    }

    pub fn invoke_dynamic(&mut self, signature: &str, bootstrap: &str, arguments: &[Index]) -> Vec<u8> {
        [instruction(INVOKEDYNAMIC, self.dynamic(signature, bootstrap, arguments)), vec![0, 0]].concat()
    }

    /// An instruction that names a member or, if `operand` has no dot, a class.
    pub fn op(&mut self, opcode: u8, operand: &str) -> Vec<u8> {
        instruction(opcode, if operand.contains('.') { self.member(operand) } else { self.class(operand) })
    }

    pub fn load_text(&mut self, text: &str) -> Vec<u8> {
        instruction(LDC_W, self.string(text))
    }

    pub fn attribute(&mut self, name: &str, content: &[u8]) -> Vec<u8> {
        [&self.text(name)[..], &long(content.len()), content].concat()
    }

    /// An annotation with one element, `value`.
    pub fn annotation(&mut self, class: &str, value: &[u8]) -> Vec<u8> {
        [&self.text(&format!("L{class};"))[..], &short(1), &self.text("value"), value].concat()
    }

    /// The attribute for one such annotation.
    pub fn annotated(&mut self, class: &str, value: &[u8]) -> Vec<u8> {
        let annotation = self.annotation(class, value);
        self.attribute("RuntimeVisibleAnnotations", &table(&[annotation]))
    }

    pub fn signature(&mut self, signature: &str) -> Vec<u8> {
        let signature = self.text(signature);
        self.attribute("Signature", &signature)
    }

    /// A handler is its start, end, target and class.
    pub fn code(&mut self, code: &[u8], handlers: &[[Index; 4]], attributes: &[Vec<u8>]) -> Vec<u8> {
        let handlers: Vec<_> = handlers.iter().map(|handler| handler.concat()).collect();
        self.attribute(
            "Code",
            &[&[0xff; 4][..], &long(code.len()), code, &table(&handlers), &table(attributes)].concat(),
        )
    }

    pub fn declare(&mut self, flags: u16, signature: &str, attributes: &[Vec<u8>]) {
        let member = [flags.to_be_bytes().to_vec(), self.name_and_type(signature), table(attributes)].concat();
        if signature.contains(':') { self.fields.push(member) } else { self.methods.push(member) }
    }

    pub fn method(&mut self, flags: u16, signature: &str, code: &[u8]) {
        let code = self.code(code, &[], &[]);
        self.declare(flags, signature, &[code]);
    }

    pub fn entry(mut self) -> Entry {
        let (name, bootstraps) = (self.name.clone(), table(&self.bootstraps));
        let (this, bootstraps) = (self.class(&name), self.attribute("BootstrapMethods", &bootstraps));
        self.attributes.push(bootstraps);
        let bytes = [
            &[0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 55][..],
            &short(self.pool.len() + 1),
            &self.pool.concat(),
            &[self.flags.to_be_bytes(), this, self.superclass].concat(),
            &table(&self.interfaces),
            &table(&self.fields),
            &table(&self.methods),
            &table(&self.attributes),
        ];
        (name + ".class", bytes.concat())
    }
}

pub fn text(path: &str, text: &str) -> Entry {
    (path.to_owned(), text.into())
}

/// Only large entries are deflated, since starting a compressor takes longer than the rest.
pub fn jar(entries: &[Entry]) -> Vec<u8> {
    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        let method = if bytes.len() > 400 { zip::CompressionMethod::Deflated } else { zip::CompressionMethod::Stored };
        jar.start_file(name, zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap().into_inner()
}

/// A JDK image with these classes, each in a package. With `is_compressed`, as `jlink --compress=zip` writes it.
pub fn image(classes: &[Entry], is_compressed: bool) -> Vec<u8> {
    let (mut strings, mut locations, mut offsets, mut data) = (b"\0zip\0".to_vec(), vec![], vec![], vec![]);
    let word = |number: usize| (number as u32).to_le_bytes();
    for (path, bytes) in classes {
        let (parent, file) = path.rsplit_once('/').unwrap();
        let mut stored = bytes.clone();
        if is_compressed {
            let header = [&[0; 20][..], &word(1), &[0; 5]].concat();
            let mut encoder = flate2::write::ZlibEncoder::new(header, flate2::Compression::fast());
            encoder.write_all(bytes).unwrap();
            stored = encoder.finish().unwrap();
        }
        let [parent, base, extension] = [parent, file.trim_end_matches(".class"), "class"].map(|text| {
            strings.extend(text.bytes().chain([0]));
            strings.len() - text.len() - 1
        });
        let values = [parent, base, extension, data.len(), usize::from(is_compressed) * stored.len(), bytes.len()];
        offsets.extend(word(locations.len()));
        // Attributes of the kinds 2 to 7, each of four bytes.
        (2_u8..).zip(values).for_each(|(kind, value)| locations.extend([kind << 3 | 3].into_iter().chain(long(value))));
        locations.push(0);
        data.extend(stored);
    }
    let header = [0xCAFE_DADA, 1 << 16, 0, classes.len(), classes.len(), locations.len(), strings.len()].map(word);
    [header.concat(), offsets.clone(), offsets, locations, strings, data].concat()
}
