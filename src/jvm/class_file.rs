//! One class file: its declarations and its constant pool.

use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

use indicatif::HumanCount;
use noak::MStr;
use noak::error::DecodeError;
use noak::reader::attributes::{BootstrapMethod, BootstrapMethods, ConstantValue, Exceptions, SourceFile};
pub(super) use noak::reader::cpool::MethodKind as HandleKind;
use noak::reader::cpool::{self, ConstantPool, Index, Item};
use noak::reader::{Attribute, DecodeMany};

use super::bytecode::Code;
use super::classes::{Content, Flags, Member, OBJECT};
use super::descriptor;
use crate::error::{Error, Result};

/// Why a class file is refused, before the place is known.
#[derive(Debug)]
pub(super) enum Malformed {
    Invalid(Cow<'static, str>),
    BeyondLimit(String),
}

impl From<DecodeError> for Malformed {
    fn from(error: DecodeError) -> Self {
        Malformed::Invalid(error.kind().to_string().into())
    }
}

impl Malformed {
    pub fn new(problem: &'static str) -> Self {
        Malformed::Invalid(problem.into())
    }

    /// Fails if `count` is above `limit`. The problem reads "`what` the limit of `limit`".
    pub fn unless_within(count: usize, limit: usize, what: &str) -> Result<(), Malformed> {
        if count <= limit { Ok(()) } else { Err(Malformed::beyond(limit, what)) }
    }

    #[cold]
    pub fn beyond(limit: usize, what: &str) -> Self {
        Malformed::BeyondLimit(format!("{what} the limit of {}", HumanCount(limit as u64)))
    }

    pub fn at(self, place: impl fmt::Display) -> Error {
        let error = match self {
            Malformed::Invalid(cause) => Error::new(format!("this is no valid class file: {cause}"))
                .help("compile or download it again, or leave it out"),
            Malformed::BeyondLimit(problem) => Error::new(problem).help("simplify the class, or leave it out"),
        };
        error.at(place)
    }
}

/// A position in the constant pool.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct PoolIndex(u16);

impl<T> From<Index<T>> for PoolIndex {
    fn from(index: Index<T>) -> Self {
        PoolIndex(index.as_u16())
    }
}

impl PoolIndex {
    fn typed<T>(self) -> Result<Index<T>, DecodeError> {
        Index::new(self.0)
    }
}

/// A field or method as an instruction names it.
pub(super) struct MemberRef<'a> {
    pub class: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
}

/// A method handle constant.
pub(super) struct Handle<'a> {
    pub kind: HandleKind,
    pub member: MemberRef<'a>,
}

/// An `invokedynamic` call site or a dynamic constant.
pub(super) struct Dynamic<'a> {
    pub file: &'a ClassFile,
    pub bootstrap: Handle<'a>,
    /// The bootstrap method's static arguments, for [`ClassFile::constant`]. They may form a cycle.
    pub arguments: Vec<PoolIndex>,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
}

/// What `ldc` can load.
pub(super) enum Constant<'a> {
    Integer(i32),
    /// A number of another type, with that type's descriptor.
    Number(&'static str),
    Text(Cow<'a, str>),
    /// An internal name.
    Class(Cow<'a, str>),
    /// A descriptor.
    MethodType(Cow<'a, str>),
    MethodHandle(Handle<'a>),
    Dynamic(Dynamic<'a>),
}

/// What a class declares, with classes given by their internal names.
pub(super) struct Declaration<'a> {
    pub flags: Flags,
    pub superclass: Option<Cow<'a, str>>,
    pub interfaces: Vec<Cow<'a, str>>,
    /// The methods and then the fields, each in the order of the file.
    pub members: Vec<Member>,
    pub source_file: Option<Cow<'a, str>>,
}

/// noak finds the nth item of a table by decoding all before it, so the tables are kept as lists.
struct Parsed<'a> {
    class: noak::reader::Class<'a>,
    methods: Vec<noak::reader::Method<'a>>,
    fields: Vec<noak::reader::Field<'a>>,
    bootstraps: Vec<BootstrapMethod<'a>>,
}

self_cell::self_cell! {
    struct ParsedBytes {
        owner: Vec<u8>,
        #[covariant]
        dependent: Parsed,
    }
}

pub(super) struct ClassFile {
    parsed: ParsedBytes,
    /// The internal name that the class gives itself.
    pub name: String,
    /// The file or archive entry, for messages.
    pub place: String,
    /// Whether the pool names an attribute of annotations, once someone has asked.
    pub has_annotations: OnceLock<bool>,
}

pub(super) fn text(modified_utf8: &MStr) -> Cow<'_, str> {
    modified_utf8.to_str().map_or_else(|| modified_utf8.chars_lossy().collect(), Cow::Borrowed)
}

impl ClassFile {
    pub fn parse(bytes: Vec<u8>, place: String) -> Result<ClassFile> {
        let mut name = String::new();
        let parsed = ParsedBytes::try_new(bytes, |bytes| {
            let class = noak::reader::Class::new(bytes)?;
            name = text(class.pool().retrieve(class.this_class())?.name).into_owned();
            let methods = class.methods().into_iter().collect::<Result<_, _>>()?;
            let fields = class.fields().into_iter().collect::<Result<_, _>>()?;
            let table = class.attributes().find_attribute::<BootstrapMethods<'_>>(class.pool())?;
            let bootstraps = table.into_iter().flat_map(|table| table.methods()).collect::<Result<_, _>>()?;
            Ok::<_, Malformed>(Parsed { class, methods, fields, bootstraps })
        });
        let parsed = parsed.map_err(|malformed| malformed.at(&place))?;
        Ok(ClassFile { parsed, name, place, has_annotations: OnceLock::new() })
    }

    pub fn major_version(&self) -> u16 {
        self.parsed.borrow_dependent().class.version().major
    }

    /// The attributes of the class, or of the member at that position among its methods and then its fields.
    pub fn attributes(&self, member: Option<usize>) -> DecodeMany<'_, Attribute<'_>, u16> {
        let Parsed { class, methods, fields, .. } = self.parsed.borrow_dependent();
        match member {
            None => class.attributes(),
            Some(method) if method < methods.len() => methods[method].attributes(),
            Some(field) => fields[field - methods.len()].attributes(),
        }
    }

    pub fn pool(&self) -> &ConstantPool<'_> {
        self.parsed.borrow_dependent().class.pool()
    }

    pub fn declaration(&self) -> Result<Declaration<'_>, Malformed> {
        let Parsed { class, methods, fields, .. } = self.parsed.borrow_dependent();
        let pool = class.pool();
        let mut members = Vec::with_capacity(methods.len() + fields.len());
        for (index, method) in methods.iter().enumerate() {
            let flags = method.access_flags();
            let has_code = !flags.intersects(Flags::ABSTRACT | Flags::NATIVE);
            let content = if has_code { Content::Bytecode(index) } else { Content::None };
            let descriptor = self.descriptor(method.descriptor(), descriptor::is_of_method)?;
            members.push(Member::new(&self.utf8(method.name())?, &descriptor, flags, content));
        }
        for field in fields {
            let constant = field.attributes().find_attribute::<ConstantValue<'_>>(pool)?;
            let content = match constant.map(|constant| pool.get(constant.value())).transpose()? {
                Some(Item::String(constant)) => Content::Text(self.utf8(constant.string)?.into()),
                _ => Content::None,
            };
            let descriptor = self.descriptor(field.descriptor(), descriptor::is_of_field)?;
            members.push(Member::new(&self.utf8(field.name())?, &descriptor, field.access_flags(), content));
        }
        let source_file = class.attributes().find_attribute::<SourceFile<'_>>(pool)?;
        let interfaces = class.interfaces().into_iter().map(|interface| self.class_name(interface?.into()));
        let declaration = Declaration {
            flags: class.access_flags(),
            superclass: class.super_class().map(|superclass| self.class_name(superclass.into())).transpose()?,
            interfaces: interfaces.collect::<Result<_, _>>()?,
            members,
            source_file: source_file.map(|attribute| self.utf8(attribute.source_file())).transpose()?,
        };
        if declaration.superclass.is_none() && self.name != OBJECT && !declaration.flags.contains(Flags::MODULE) {
            return Err(Malformed::new("it names no superclass"));
        }
        let supertypes = declaration.superclass.iter().chain(&declaration.interfaces);
        if !supertypes.map(|name| &**name).chain([&*self.name]).all(descriptor::is_class_name) {
            return Err(Malformed::new("it or a supertype has a name that no class can have"));
        }
        Ok(declaration)
    }

    /// Decodes the method that [`Content::Bytecode`] numbers.
    pub fn code(&self, method: usize) -> Result<Code<'_>, Malformed> {
        Code::decode(&self.parsed.borrow_dependent().methods[method], self.pool())
    }

    /// The classes in the `throws` clause of the method at that position.
    pub fn declared_exceptions(&self, method: usize) -> Result<Vec<String>, Malformed> {
        let attributes = self.attributes(Some(method));
        let classes =
            attributes.find_attribute::<Exceptions<'_>>(self.pool())?.into_iter().flat_map(|it| it.exceptions());
        classes.map(|class| Ok(self.class_name(class?.into())?.into_owned())).collect()
    }

    pub fn utf8<'a>(&'a self, index: Index<cpool::Utf8<'a>>) -> Result<Cow<'a, str>, Malformed> {
        Ok(text(self.pool().get(index)?.content))
    }

    fn descriptor<'a>(
        &'a self,
        index: Index<cpool::Utf8<'a>>,
        is_valid: fn(&str) -> bool,
    ) -> Result<Cow<'a, str>, Malformed> {
        let problem = "a descriptor is malformed, or has more than 255 parameters or dimensions";
        Some(self.utf8(index)?).filter(|text| is_valid(text)).ok_or(Malformed::new(problem))
    }

    pub fn class_name(&self, index: PoolIndex) -> Result<Cow<'_, str>, Malformed> {
        self.utf8(self.pool().get::<cpool::Class<'_>>(index.typed()?)?.name)
    }

    pub fn field(&self, index: PoolIndex) -> Result<MemberRef<'_>, Malformed> {
        self.member(index, descriptor::is_of_field)
    }

    pub fn method(&self, index: PoolIndex) -> Result<MemberRef<'_>, Malformed> {
        self.member(index, descriptor::is_of_method)
    }

    fn member(&self, index: PoolIndex, is_valid: fn(&str) -> bool) -> Result<MemberRef<'_>, Malformed> {
        let (Item::FieldRef(cpool::FieldRef { class, name_and_type })
        | Item::MethodRef(cpool::MethodRef { class, name_and_type })
        | Item::InterfaceMethodRef(cpool::InterfaceMethodRef { class, name_and_type })) =
            self.pool().get(index.typed()?)?
        else {
            return Err(Malformed::new("an instruction names no field or method"));
        };
        let member = self.pool().get(*name_and_type)?;
        Ok(MemberRef {
            class: self.class_name((*class).into())?,
            name: self.utf8(member.name)?,
            descriptor: self.descriptor(member.descriptor, is_valid)?,
        })
    }

    pub fn constant(&self, index: PoolIndex) -> Result<Constant<'_>, Malformed> {
        Ok(match self.pool().get(index.typed()?)? {
            Item::Integer(integer) => Constant::Integer(integer.value),
            Item::Float(_) => Constant::Number("F"),
            Item::Long(_) => Constant::Number("J"),
            Item::Double(_) => Constant::Number("D"),
            Item::String(constant) => Constant::Text(self.utf8(constant.string)?),
            Item::Class(class) => Constant::Class(self.utf8(class.name)?),
            Item::MethodType(type_) => {
                Constant::MethodType(self.descriptor(type_.descriptor, descriptor::is_of_method)?)
            }
            Item::MethodHandle(handle) => Constant::MethodHandle(self.handle(handle)?),
            _ => Constant::Dynamic(self.dynamic(index, descriptor::is_of_field)?),
        })
    }

    fn handle(&self, handle: &cpool::MethodHandle<'_>) -> Result<Handle<'_>, Malformed> {
        use HandleKind::{GetField, GetStatic, PutField, PutStatic};
        let member = match handle.kind {
            GetField | GetStatic | PutField | PutStatic => self.field(handle.reference.into())?,
            _ => self.method(handle.reference.into())?,
        };
        Ok(Handle { kind: handle.kind, member })
    }

    pub fn call_site(&self, index: PoolIndex) -> Result<Dynamic<'_>, Malformed> {
        self.dynamic(index, descriptor::is_of_method)
    }

    fn dynamic(&self, index: PoolIndex, is_valid: fn(&str) -> bool) -> Result<Dynamic<'_>, Malformed> {
        let pool = self.pool();
        let (Item::Dynamic(cpool::Dynamic { bootstrap_method_attr, name_and_type })
        | Item::InvokeDynamic(cpool::InvokeDynamic { bootstrap_method_attr, name_and_type })) =
            pool.get(index.typed()?)?
        else {
            return Err(Malformed::new("an instruction names the wrong kind of constant"));
        };
        let bootstrap = self.parsed.borrow_dependent().bootstraps.get(usize::from(*bootstrap_method_attr));
        let bootstrap = bootstrap.ok_or(Malformed::new("a bootstrap method is missing"))?;
        let site = pool.get(*name_and_type)?;
        Ok(Dynamic {
            file: self,
            bootstrap: self.handle(pool.get(bootstrap.method_ref())?)?,
            arguments: bootstrap
                .arguments()
                .into_iter()
                .map(|index| index.map(PoolIndex::from))
                .collect::<Result<_, _>>()?,
            name: self.utf8(site.name)?,
            descriptor: self.descriptor(site.descriptor, is_valid)?,
        })
    }
}
