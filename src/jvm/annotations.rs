//! What a class file tells reflection: runtime-visible annotations, generic signatures and service providers.
//!
//! The attributes are read from their bytes, since noak's readers recurse without a limit and refuse a module
//! that requires another without a version.

use std::borrow::Cow;

use noak::reader::cpool::{self, Index};

use super::class_file::{ClassFile, Malformed};
use super::classes::{ClassId, Classes, MemberId};

/// How deeply annotations and arrays may nest in an annotation.
const MAX_DEPTH: usize = 64;
const ANNOTATIONS: &str = "RuntimeVisibleAnnotations";
const PARAMETER_ANNOTATIONS: &str = "RuntimeVisibleParameterAnnotations";

#[derive(Clone)]
pub(super) struct Annotation {
    pub class: ClassId,
    /// The elements that are given, without the defaults.
    pub elements: Vec<(String, Element)>,
}

#[derive(Clone)]
pub(super) enum Element {
    /// A number, a character or a boolean, or the class of one.
    Primitive,
    Text(String),
    Class(ClassId),
    /// The type and the name of a constant.
    Enum(ClassId, String),
    Annotation(Annotation),
    Array(Vec<Element>),
}

impl Element {
    /// An array's elements, or else the value itself.
    pub fn items(&self) -> &[Element] {
        if let Element::Array(items) = self { items } else { std::slice::from_ref(self) }
    }
}

impl Annotation {
    /// What is given for an element, whether that is one value or an array.
    pub fn values(&self, name: &str) -> &[Element] {
        self.elements.iter().find(|(given, _)| given == name).map_or(&[], |(_, element)| element.items())
    }

    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.values(name).iter().filter_map(|value| if let Element::Text(text) = value { Some(&**text) } else { None })
    }

    /// The classes that any element names.
    pub fn all_classes(&self) -> impl Iterator<Item = ClassId> {
        let values = self.elements.iter().flat_map(|(_, element)| element.items());
        values.filter_map(|value| if let Element::Class(class) = value { Some(*class) } else { None })
    }
}

/// What can carry annotations and a generic signature.
#[derive(Clone, Copy)]
pub(super) enum Declared {
    Class(ClassId),
    Member(MemberId),
}

impl From<ClassId> for Declared {
    fn from(class: ClassId) -> Self {
        Declared::Class(class)
    }
}

impl From<MemberId> for Declared {
    fn from(member: MemberId) -> Self {
        Declared::Member(member)
    }
}

impl Classes {
    /// The annotations written on a class, field or method. Inherited ones are not among them.
    pub fn annotations(&self, of: impl Into<Declared>) -> Vec<Annotation> {
        let read = |bytes: &mut Reader<'_>| bytes.list(|bytes| bytes.annotation(self, 0));
        self.attribute(of.into(), ANNOTATIONS, read).unwrap_or_default()
    }

    /// Whether the class or any of its members may have annotations. This is faster than asking each.
    pub fn has_annotations(&self, class: ClassId) -> bool {
        let names = [ANNOTATIONS, PARAMETER_ANNOTATIONS].map(str::as_bytes);
        let is_name =
            |it: &cpool::Item<'_>| matches!(it, cpool::Item::Utf8(it) if names.contains(&it.content.as_bytes()));
        self[class]
            .file
            .as_ref()
            .is_some_and(|file| *file.has_annotations.get_or_init(|| file.pool().iter().any(is_name)))
    }

    /// The annotations of each parameter in the method's descriptor.
    pub fn parameter_annotations(&self, method: MemberId) -> Vec<Vec<Annotation>> {
        let read = |bytes: &mut Reader<'_>| {
            let [count] = bytes.take()?;
            (0..count).map(|_| bytes.list(|bytes| bytes.annotation(self, 0))).collect()
        };
        let written: Vec<_> = self.attribute(method.into(), PARAMETER_ANNOTATIONS, read).unwrap_or_default();
        // Compilers leave out the parameters that they add in front, such as an outer instance.
        let added = super::descriptor::parameters(&self[method].descriptor).count().saturating_sub(written.len());
        std::iter::repeat_n(Vec::new(), added).chain(written).collect()
    }

    /// The default of an annotation type's element.
    pub fn annotation_default(&self, method: MemberId) -> Option<Element> {
        self.attribute(method.into(), "AnnotationDefault", |bytes| bytes.element(self, 0))
    }

    /// Such as `Ljava/util/List<La/B;>;`, where the declaration has type arguments or variables.
    pub fn generic_signature(&self, of: impl Into<Declared>) -> Option<String> {
        self.attribute(of.into(), "Signature", |bytes| bytes.text().map(Cow::into_owned))
    }

    /// A malformed attribute counts as absent until [`Classes::check`] reports it.
    fn attribute<T>(
        &self,
        of: Declared,
        name: &str,
        read: impl FnOnce(&mut Reader<'_>) -> Result<T, Malformed>,
    ) -> Option<T> {
        let (class, member) = match of {
            Declared::Class(class) => (class, None),
            Declared::Member(member) if member.is_absent() => return None,
            Declared::Member(member) => (member.class, Some(member.position())),
        };
        let file = self[class].file.as_deref()?;
        let result =
            Reader::of(file, member, name).and_then(|bytes| bytes.map(|mut bytes| read(&mut bytes)).transpose());
        self.or_report(result.map_err(|malformed| malformed.at(&file.place))).flatten()
    }
}

/// The internal names of each service and provider in a `module-info.class`.
pub(super) fn provided_services(module: &ClassFile) -> Result<Vec<(String, String)>, Malformed> {
    let Some(mut bytes) = Reader::of(module, None, "Module")? else { return Ok(Vec::new()) };
    // The name, flags and version; then `requires`, `exports`, `opens` and `uses`.
    bytes.take::<6>()?;
    bytes.list(Reader::take::<6>)?;
    for _ in 0..2 {
        bytes.list(|bytes| bytes.take::<4>().and_then(|_| bytes.list(Reader::take::<2>)))?;
    }
    bytes.list(Reader::take::<2>)?;
    let provides = bytes.list(|bytes| {
        let service = bytes.class_name()?;
        bytes.list(|bytes| Ok((service.clone(), bytes.class_name()?)))
    })?;
    Ok(provides.concat())
}

/// The unread bytes of one attribute.
struct Reader<'a> {
    file: &'a ClassFile,
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    /// The attribute of the class, or of its member at that position.
    fn of(file: &'a ClassFile, member: Option<usize>, name: &str) -> Result<Option<Self>, Malformed> {
        for attribute in file.attributes(member) {
            let attribute = attribute?;
            if file.utf8(attribute.name())? == name {
                return Ok(Some(Reader { file, rest: attribute.content() }));
            }
        }
        Ok(None)
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (&taken, rest) = self.rest.split_first_chunk().ok_or(Malformed::new("an attribute is cut short"))?;
        self.rest = rest;
        Ok(taken)
    }

    fn index<T>(&mut self) -> Result<Index<T>, Malformed> {
        Ok(Index::new(u16::from_be_bytes(self.take()?))?)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Malformed>) -> Result<Vec<T>, Malformed> {
        (0..u16::from_be_bytes(self.take()?)).map(|_| item(self)).collect()
    }

    fn text(&mut self) -> Result<Cow<'a, str>, Malformed> {
        self.file.utf8(self.index()?)
    }

    fn class_name(&mut self) -> Result<String, Malformed> {
        Ok(self.file.class_name(self.index::<cpool::Class<'_>>()?.into())?.into_owned())
    }

    fn class(&mut self, classes: &Classes) -> Result<ClassId, Malformed> {
        classes.described(&self.text()?).ok_or(Malformed::new("an annotation names no class"))
    }

    fn annotation(&mut self, classes: &Classes, depth: usize) -> Result<Annotation, Malformed> {
        let class = self.class(classes)?;
        let elements = self.list(|bytes| Ok((bytes.text()?.into_owned(), bytes.element(classes, depth)?)))?;
        Ok(Annotation { class, elements })
    }

    fn element(&mut self, classes: &Classes, depth: usize) -> Result<Element, Malformed> {
        Malformed::unless_within(depth, MAX_DEPTH, "an annotation nests deeper than")?;
        Ok(match self.take()? {
            [b's'] => Element::Text(self.text()?.into_owned()),
            [b'c'] => classes.described(&self.text()?).map_or(Element::Primitive, Element::Class),
            [b'e'] => Element::Enum(self.class(classes)?, self.text()?.into_owned()),
            [b'@'] => Element::Annotation(self.annotation(classes, depth + 1)?),
            [b'['] => Element::Array(self.list(|bytes| bytes.element(classes, depth + 1))?),
            _ => self.take::<2>().map(|_| Element::Primitive)?,
        })
    }
}
