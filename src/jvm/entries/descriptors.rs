//! Configuration files that name classes: `web.xml`, tag libraries, Spring's bean files and its lists of factories.

use super::beans::{Definition, Kind, Recipe, Wish};
use super::catalog;
use super::container::Container;
use super::marks::Marks;
use super::xml::{self, Element};
use crate::error::Warning;
use crate::groups::{Groups, grouped};
use crate::jvm::classes::{ClassId, Classes, Flags, MemberId, Origin};
use crate::jvm::descriptor;
use crate::jvm::resources::Resource;

const ROOTS: [&str; 4] = ["beans", "web-app", "web-fragment", "taglib"];
/// The elements whose text is a class that the container creates.
const CLASS_ELEMENTS: [&str; 4] = ["servlet-class", "filter-class", "listener-class", "tag-class"];
/// The attributes that name a method of the bean in `ref`, or of an enclosing element's.
const METHOD_ATTRIBUTES: [&str; 2] = ["method", "listener-method"];

#[derive(Default)]
pub(super) struct Descriptors {
    /// The packages of `<component-scan>`.
    pub scanned: Vec<String>,
    files: Vec<(String, Vec<Element>)>,
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ';', ' ', '\t', '\n', '\r']).filter(|word| !word.is_empty())
}

fn class_named(classes: &Classes, name: &str) -> Option<ClassId> {
    let name = descriptor::unspell_class(name.trim());
    // Spring also takes a dot before the name of a nested class.
    classes
        .find(&name)
        .or_else(|| name.rsplit_once('/').and_then(|(outer, inner)| classes.find(&format!("{outer}${inner}"))))
}

fn uncompiled_pages(classes: &Classes) -> Option<Warning> {
    let is_page = |resource: &&Resource| resource.origin == Origin::Application && resource.name.ends_with(".jsp");
    let page = classes.resources().find(is_page)?;
    let is_compiled = |&class: &ClassId| classes[class].members.iter().any(|member| *member.name == *"_jspService");
    let warning =
        Warning::new("the code in JSP pages is left out, since they are not compiled").at(page.stored.place());
    (!classes.application.iter().any(is_compiled))
        .then(|| warning.help("compile them, with Tomcat's `JspC` for example, and add the classes to the inputs"))
}

impl Descriptors {
    pub fn read(classes: &Classes, warnings: &mut Vec<Warning>) -> Descriptors {
        let is_xml = |resource: &&Resource| resource.name.ends_with(".xml") || resource.name.ends_with(".tld");
        let (mut unread, mut in_libraries): (Vec<_>, Vec<_>) =
            classes.resources().filter(is_xml).partition(|resource| resource.origin == Origin::Application);
        unread.extend(in_libraries.extract_if(.., |resource| resource.name == "META-INF/web-fragment.xml"));
        let (mut descriptors, mut missing, mut visited) = (Descriptors::default(), Vec::new(), 0);
        while let Some(resource) = unread.get(visited) {
            visited += 1;
            let place = resource.stored.place();
            let is_required = matches!(&*resource.name, "WEB-INF/web.xml" | "META-INF/web-fragment.xml");
            let elements = xml::parse(&classes.read_resource(resource), &ROOTS, is_required).unwrap_or_else(|cause| {
                let problem = format!("the entries in this file are left out, since it is no valid XML: {cause}");
                warnings
                    .push(Warning::new(problem).at(&place).help("mend the file, or name its entries with `--entry`"));
                Vec::new()
            });
            for element in &elements {
                descriptors.scanned.extend(element.get("base-package").into_iter().flat_map(words).map(str::to_owned));
                if let Some(import) = element.get("resource").filter(|_| element.name == "import") {
                    let name = import.rsplit([':', '/', '*']).next().unwrap_or_default();
                    unread.extend(in_libraries.extract_if(.., |resource| resource.name.ends_with(name)));
                }
                let class = element.text.trim();
                if CLASS_ELEMENTS.contains(&&*element.name) && class_named(classes, class).is_none() {
                    let problem = format!("this file names the class `{class}`, which was not found");
                    missing.push(Warning::new(problem).at(&place).help("add its jar with `--lib`"));
                }
            }
            descriptors.files.push((place, elements));
        }
        warnings.extend(missing.into_iter().take(1).chain(uncompiled_pages(classes)));
        descriptors
    }

    pub fn add_beans(&self, classes: &Classes, container: &mut Container) {
        for element in self.files.iter().flat_map(|(_, elements)| elements) {
            if let Some(class) = class_named(classes, &element.text)
                && (CLASS_ELEMENTS.contains(&&*element.name)
                    || element.name == "param-value" && container.is_own(class))
            {
                container.construct(classes, class, Kind::Endpoint);
            }
        }
        for resource in classes.resources().filter(|resource| resource.origin == Origin::Application) {
            if resource.name == "META-INF/spring.factories" || catalog::lists("META-INF/spring/*", &resource.name) {
                let text = classes.read_resource(resource).replace(['=', '\\'], " ");
                let lines = text.lines().filter_map(|line| line.split('#').next());
                let listed: Vec<_> = lines.flat_map(words).filter_map(|name| class_named(classes, name)).collect();
                for class in listed {
                    if container.is_own(class) {
                        container.construct(classes, class, Kind::Component);
                    }
                }
            }
        }
        let beans: Vec<_> = self.files.iter().flat_map(|(place, elements)| BeanElement::all(place, elements)).collect();
        let by_name = grouped(beans.iter().flat_map(|&bean| bean.names().map(move |name| (name, bean))));
        beans.iter().for_each(|bean| bean.add(classes, &by_name, container));
    }

    /// The name of a bean and of its method, for each task, listener or advice.
    pub fn named_methods(&self) -> Vec<(&str, &str)> {
        let mut methods = Vec::new();
        for (_, elements) in &self.files {
            for (position, element) in elements.iter().enumerate().filter(|(_, element)| element.get("ref").is_some()) {
                let inside = xml::children(elements, position).map(|child| &elements[child]).chain([element]);
                let named = inside.flat_map(|it| METHOD_ATTRIBUTES.iter().filter_map(|attribute| it.get(attribute)));
                methods.extend(named.map(|method| (element.get("ref").unwrap_or_default(), method)));
            }
        }
        methods
    }
}

/// A `<bean>`.
#[derive(Clone, Copy)]
struct BeanElement<'a> {
    place: &'a str,
    elements: &'a [Element],
    position: usize,
}

type ByName<'a> = Groups<&'a str, BeanElement<'a>>;

/// How far `parent` and `factory-bean` are followed.
const MAX_CHAIN: usize = 16;

impl<'a> BeanElement<'a> {
    fn all(place: &'a str, elements: &'a [Element]) -> impl Iterator<Item = BeanElement<'a>> {
        let positions = (0..elements.len()).filter(|&position| elements[position].name == "bean");
        positions.map(move |position| BeanElement { place, elements, position })
    }

    fn get(self, attribute: &str) -> Option<&'a str> {
        self.elements[self.position].get(attribute)
    }

    /// A name that no file can give, by which an inner bean is found.
    fn hidden_name(self, position: usize) -> String {
        format!("{}, {position}", self.place)
    }

    fn names(self) -> impl Iterator<Item = &'a str> {
        ["id", "name"].into_iter().filter_map(move |attribute| self.get(attribute)).flat_map(words)
    }

    fn referred(self, attribute: &str, all: &ByName<'a>) -> Option<BeanElement<'a>> {
        all.of(&self.get(attribute)?).first().copied()
    }

    /// The element itself and then the definitions that it inherits from.
    fn lineage(self, all: &ByName<'a>) -> Vec<BeanElement<'a>> {
        std::iter::successors(Some(self), |bean| bean.referred("parent", all)).take(MAX_CHAIN).collect()
    }

    /// The declared type, and the methods that may make the bean.
    fn type_(self, classes: &Classes, all: &ByName<'a>, depth: usize) -> Option<(ClassId, Vec<MemberId>)> {
        let lineage = self.lineage(all);
        let inherited = |attribute| lineage.iter().find_map(|bean| bean.get(attribute));
        let factory_bean =
            lineage.iter().find_map(|bean| bean.referred("factory-bean", all)).filter(|_| depth < MAX_CHAIN);
        let class = match factory_bean {
            Some(factory) => factory.type_(classes, all, depth + 1)?.0,
            None => {
                let name = inherited("class")?;
                class_named(classes, name).unwrap_or_else(|| classes.named(&descriptor::unspell_class(name)))
            }
        };
        let Some(name) = inherited("factory-method") else { return Some((class, Vec::new())) };
        let members = classes.ancestors(class).iter().flat_map(|&owner| classes.members(owner));
        let factories =
            members.filter(|(_, it)| *it.name == *name && it.descriptor.starts_with('(') && !it.is(Flags::BRIDGE));
        let factories: Vec<_> = factories.map(|(id, _)| id).collect();
        Some((classes.described(descriptor::result(&classes[*factories.first()?].descriptor))?, factories))
    }

    /// The beans that the element at `position` refers to or holds.
    fn references(self, position: usize) -> Vec<String> {
        let (mut names, mut unvisited) = (Vec::new(), vec![position]);
        while let Some(position) = unvisited.pop() {
            let element = &self.elements[position];
            if element.name == "bean" {
                names.push(self.hidden_name(position));
                continue;
            }
            let attributes =
                ["ref", "bean", "local", "key-ref", "value-ref"].iter().filter_map(|name| element.get(name));
            names.extend(attributes.map(str::to_owned));
            unvisited.extend(xml::children(self.elements, position));
        }
        names
    }

    fn add(self, classes: &Classes, all: &ByName<'a>, container: &mut Container) {
        let is_template = self.get("abstract") == Some("true");
        let Some((class, factories)) = self.type_(classes, all, 0).filter(|_| !is_template) else { return };
        let lineage = self.lineage(all);
        let setting = |name: &str| {
            lineage.iter().find_map(|bean| bean.get(name)).or_else(|| self.elements[0].get(&format!("default-{name}")))
        };
        let mut definition = Definition {
            factory_bean: setting("factory-bean").map(|name| Wish::named(vec![name.to_owned()])),
            factories,
            is_autowired: setting("autowire").is_some_and(|mode| !matches!(mode, "no" | "default")),
            ..Definition::default()
        };
        for bean in &lineage {
            let mut give = |property: Option<&str>, names: Vec<String>| match property {
                Some(name) => definition.properties.push((format!("set{}", name.replace('-', "")), Wish::named(names))),
                None => {
                    definition.arguments.0.names.extend(names);
                    definition.arguments.1 += 1;
                }
            };
            for child in xml::children(bean.elements, bean.position) {
                match &*bean.elements[child].name {
                    "property" => {
                        give(Some(bean.elements[child].get("name").unwrap_or_default()), bean.references(child))
                    }
                    "constructor-arg" => give(None, bean.references(child)),
                    _ => {}
                }
            }
            for (attribute, value) in &bean.elements[bean.position].attributes {
                let Some((prefix @ ("p" | "c"), name)) = attribute.split_once(':') else { continue };
                let (name, names) =
                    name.strip_suffix("-ref").map_or((name, Vec::new()), |name| (name, vec![value.clone()]));
                give((prefix == "p").then_some(name), names);
            }
        }
        let bean = container.add(classes, class, Kind::Component, Recipe::Xml(definition), Marks::of(classes, class));
        bean.names.extend(self.names().map(str::to_owned).chain([self.hidden_name(self.position)]));
        bean.callbacks.extend(["init-method", "destroy-method"].into_iter().filter_map(setting).map(str::to_owned));
    }
}
