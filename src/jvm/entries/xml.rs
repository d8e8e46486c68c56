//! An XML file as a flat list of elements. Nothing that the file refers to is opened or expanded.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

pub(super) struct Element {
    /// Without its prefix.
    pub name: String,
    /// With their prefixes.
    pub attributes: Vec<(String, String)>,
    pub text: String,
    /// How many of the elements that follow lie inside this one.
    pub size: usize,
}

impl Element {
    fn new(tag: &BytesStart<'_>) -> Element {
        let attributes = tag.html_attributes().flatten().map(|attribute| {
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value.clone());
            (attribute.key.0.to_owned(), value.trim().to_owned())
        });
        let name = tag.local_name().as_ref().to_owned();
        Element { name, attributes: attributes.collect(), text: String::new(), size: 0 }
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == attribute).map(|(_, value)| &**value)
    }
}

/// The elements in the order of their start tags, or none if the root is not among `roots`.
/// Text that is no XML up to the root gives none as well, unless XML `is_required`.
pub(super) fn parse(text: &str, roots: &[&str], is_required: bool) -> Result<Vec<Element>, String> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut elements, mut open) = (Vec::<Element>::new(), Vec::new());
    loop {
        let mut add_text = |text: &str| open.last().into_iter().for_each(|&inner: &usize| elements[inner].text += text);
        match reader.read_event() {
            Ok(Event::Text(text)) => add_text(&text),
            Ok(Event::CData(text)) => add_text(&text),
            Ok(Event::Start(tag)) if elements.is_empty() && !roots.contains(&tag.local_name().as_ref()) => break,
            Ok(Event::Start(tag)) => {
                open.push(elements.len());
                elements.push(Element::new(&tag));
            }
            Ok(Event::End(_)) => {
                open.pop().into_iter().for_each(|ended| elements[ended].size = elements.len() - ended - 1)
            }
            Ok(Event::Eof) if !open.is_empty() => return Err("it ends inside an element".to_owned()),
            Err(error) if is_required || !elements.is_empty() => return Err(error.to_string()),
            Ok(Event::Eof) if is_required && elements.is_empty() => return Err("it has no element".to_owned()),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    Ok(elements)
}

/// The positions of the elements directly inside the one at `parent`.
pub(super) fn children(elements: &[Element], parent: usize) -> impl Iterator<Item = usize> {
    let is_inside = move |position: &usize| *position <= parent + elements[parent].size;
    std::iter::successors(Some(parent + 1).filter(is_inside), move |&child| {
        Some(child + elements[child].size + 1).filter(is_inside)
    })
}
