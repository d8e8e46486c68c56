//! What follows from a name, a class or a member: the rows of HeapAspect.

use super::catalog::EntryId;
use super::guesses::{Guess, says_nothing};
use super::lookup::{Name, Query, Scope};
use super::names::{Pattern, class_named, classes_in_resources};
use super::subjects::{Members, Mention, Sort, Subject, Topic, View};
use crate::facts::{Id, Text};
use crate::jvm::classes::{Class, ClassId, Classes, Flags, Origin};
use crate::jvm::descriptor;
use crate::jvm::ledger::Ledger;

/// The code of the JDK meets every class and string of the program, so it gets fewer answers.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::jvm) enum Aspect {
    /// Of any object.
    Class {
        in_jdk: bool,
    },
    /// Of a string: itself, or the unknown string.
    AsName,
    /// Of a string, for code in that package of the JDK or else for the program.
    ClassNamed(Option<Box<str>>),
    /// Of the unknown class: the classes that resource files name.
    InResources,
    Superclass,
    Interfaces,
    Component,
    Nested,
    Outer,
    Members(Query),
    Declaring,
    ParameterTypes,
    /// The type of a field or of a method's result.
    ResultType,
    Accessor,
    Viewed(View),
    /// Of the unknown class or constructor: what the casts after this place suggest.
    Guess(Guess),
}

impl Aspect {
    /// `None` for the aspects that do not depend on a subject.
    pub(super) fn topic(&self) -> Option<Topic> {
        match self {
            Aspect::Class { .. } | Aspect::Guess(_) => None,
            Aspect::AsName | Aspect::ClassNamed(_) => Some(Topic::Names),
            Aspect::InResources | Aspect::Superclass | Aspect::Interfaces | Aspect::Component => Some(Topic::Classes),
            Aspect::Nested | Aspect::Outer | Aspect::Members(_) => Some(Topic::Classes),
            Aspect::Declaring | Aspect::ParameterTypes | Aspect::ResultType => Some(Topic::Members),
            Aspect::Accessor | Aspect::Viewed(_) => Some(Topic::Members),
        }
    }

    pub(super) fn spell(&self, classes: &Classes) -> String {
        String::from(match self {
            Aspect::Class { in_jdk: false } => "class",
            Aspect::Class { in_jdk: true } => "class for the JDK",
            Aspect::AsName => "name",
            Aspect::ClassNamed(None) => "class named",
            Aspect::ClassNamed(Some(package)) => return format!("class named in {package}"),
            Aspect::InResources => "classes in resources",
            Aspect::Superclass => "superclass",
            Aspect::Interfaces => "interfaces",
            Aspect::Component => "component",
            Aspect::Nested => "nested classes",
            Aspect::Outer => "outer class",
            Aspect::Declaring => "declaring class",
            Aspect::ParameterTypes => "parameter types",
            Aspect::ResultType => "result type",
            Aspect::Accessor => "accessor",
            Aspect::Members(query) => return query.to_string(),
            Aspect::Viewed(view) => return format!("as{view}"),
            Aspect::Guess(guess) => return guess.spell(classes),
        })
    }
}

impl Ledger {
    /// Writes the rows for one aspect of one subject.
    pub(super) fn answer(&mut self, classes: &Classes, of: EntryId, aspect: &Aspect, text: Text) {
        let (subject, mention) = (self.catalog.entries[of].subject.clone(), self.catalog.entries[of].mention);
        let incidental = Mention { is_doubtful: mention.is_doubtful, ..Mention::default() };
        let of_classes = |found: Vec<ClassId>| found.into_iter().map(Subject::Class).collect();
        let (results, mention): (Vec<Subject>, _) = match (&subject, aspect) {
            (Subject::UnknownText, Aspect::AsName) => (vec![Subject::UnknownText], incidental),
            // A name gets its row once it selects something.
            (_, Aspect::AsName) => return,
            (Subject::Text(_) | Subject::Pattern(_), Aspect::ClassNamed(asker))
                if !self.is_meant_for(classes, of, asker) =>
            {
                return;
            }
            (Subject::Text(name), _) => {
                (of_classes(class_named(classes, name).into_iter().collect()), Mention::LOADED.and(mention))
            }
            (Subject::Pattern(pattern), _) => {
                let mention = Mention { is_doubtful: pattern.is_open_ended(), ..Mention::LOADED };
                (pattern.classes(classes).map_or(vec![Subject::UnknownClass], of_classes), mention)
            }
            (Subject::UnknownText, _) if self.catalog.names_no_class == Some(of) => return,
            (Subject::UnknownClass, Aspect::InResources) => {
                (of_classes(classes_in_resources(classes)), Mention::LOADED)
            }
            (_, Aspect::InResources) => return,
            (Subject::UnknownClass, Aspect::Members(query)) => {
                return self.members_of_unknown(classes, of, query, text, 0);
            }
            (&Subject::Class(class), Aspect::Members(query)) => {
                return self.members(classes, (of, class), query, text, 0);
            }
            (&Subject::Class(class), Aspect::Component) => {
                (of_classes(classes[class].component.into_iter().collect()), Mention::CONSTANT)
            }
            (&Subject::Class(class), Aspect::Interfaces) if classes[class].origin == Origin::Application => {
                (of_classes(related_classes(classes, class, aspect)), Mention { by_application: true, ..incidental })
            }
            // What a class inherits is looked up in its superclasses.
            (&Subject::Class(class), Aspect::Superclass) if classes[class].origin != Origin::Jdk => {
                let parent = related_classes(classes, class, aspect);
                let is_near = classes[class].origin == Origin::Application || mention.by_application;
                let by_application = is_near && parent.iter().all(|&parent| classes[parent].origin != Origin::Jdk);
                (of_classes(parent), Mention { by_application, ..incidental })
            }
            (&Subject::Class(class), _) => (of_classes(related_classes(classes, class, aspect)), incidental),
            (Subject::Members(members), &Aspect::Viewed(view)) => {
                (vec![Subject::Members(Members { view, ..members.clone() })], mention)
            }
            (Subject::Members(members), Aspect::Accessor) => (accessors(classes, members), mention),
            (Subject::Members(members), _) => (of_classes(member_classes(classes, members, aspect)), incidental),
            (&Subject::UnknownMember(sort, _), &Aspect::Viewed(view)) => {
                (vec![Subject::UnknownMember(sort, view)], incidental)
            }
            (Subject::UnknownMember(..), Aspect::Accessor) => {
                (vec![Subject::UnknownMember(Sort::Method, View::Plain)], incidental)
            }
            (Subject::UnknownText | Subject::UnknownClass | Subject::UnknownMember(..), _) => {
                (vec![Subject::UnknownClass], incidental)
            }
        };
        self.add_aspects(classes, of, text, results, mention, None);
    }

    /// Shared maps and string methods hand most names to every `forName`. So a name that the JDK writes is only for the
    /// package that writes it, and one that the program writes is for the JDK only if the JDK has a use for the class.
    fn is_meant_for(&self, classes: &Classes, name: EntryId, asker: &Option<Box<str>>) -> bool {
        let (entry, services) = (&self.catalog.entries[name], &self.catalog.security_services);
        let Some(package) = asker.as_deref() else { return entry.writers.contains(&None) };
        let class = if let Subject::Text(text) = &entry.subject { class_named(classes, text) } else { None };
        let is_provider = |class| classes.ancestors(class).iter().any(|parent| services.contains(parent));
        entry.writers.contains(&None) && class.is_some_and(|class| plugs_into_jdk(classes, class))
            || entry.writers.contains(asker) && !(package.starts_with("sun.security.") && services.is_empty())
            || package == "java.security" && class.is_some_and(is_provider)
    }

    /// Writes what a query gives on a class. Of the names that a computed one may be, only those from `since` count.
    pub(super) fn members(
        &mut self,
        classes: &Classes,
        (of, class): (EntryId, ClassId),
        query: &Query,
        text: Text,
        since: usize,
    ) {
        let (origin, mention) = (classes[class].origin, self.catalog.entries[of].mention);
        let is_allocated = self.catalog.allocated_by_application.contains(&class);
        let is_constructor = query.sort == Sort::Constructor;
        let is_near = mention.by_application || is_allocated;
        let is_literal = matches!(query.name, Name::Is(_));
        // Points-to sets mix classes freely, so answering everything for each of them would reach every library.
        let (by_name, by_wildcard) = match origin {
            _ if query.in_jdk => (
                is_literal && (origin == Origin::Application || mention.is_loaded),
                is_constructor && mention.is_loaded && plugs_into_jdk(classes, class),
            ),
            Origin::Application => (true, true),
            Origin::Library => {
                (is_literal || is_near || mention.is_loaded, is_near || is_constructor && mention.is_constant)
            }
            Origin::Jdk => (is_literal || is_near, is_constructor && (is_near || mention.is_loaded)),
            Origin::Missing => (false, false),
        };
        let likely = Mention { is_doubtful: mention.is_doubtful, ..Mention::default() };
        let unknown = || vec![Subject::UnknownMember(query.sort, query.view)];
        let groups = |like: Option<&Pattern>| {
            if !by_wildcard {
                return unknown();
            }
            let is_hidden = |owner: ClassId| match classes[owner].origin {
                Origin::Jdk => origin != Origin::Jdk && classes[owner].superclass.is_some(),
                _ => false,
            };
            let found = query.owners(classes, class).iter().filter_map(|&owner| query.group(classes, owner, like));
            found
                .flat_map(|group| if is_hidden(group.class()) { unknown() } else { vec![Subject::Members(group)] })
                .collect()
        };
        let found = match &query.name {
            // Most of the JDK's questions meet most classes, and its calls on nothing are reported anyway.
            _ if query.in_jdk && !by_name && !by_wildcard => return,
            Name::Like(pattern) => groups(Some(pattern)),
            Name::Any => groups(None),
            _ if !by_name => unknown(),
            Name::Is(_) => query.all(classes, class).into_iter().map(Subject::Members).collect(),
            Name::Computed => {
                self.members_by_constant(classes, (of, class), query, text, since);
                let any = self.entry(classes, Subject::UnknownText, Mention::default());
                for name in self.catalog.member_patterns.clone().into_iter().filter(|name| name.index() >= since) {
                    if let Subject::Pattern(pattern) = &self.catalog.entries[name].subject {
                        self.add_aspects(classes, of, text, groups(Some(pattern)), likely, Some(name));
                    }
                }
                return self.add_aspects(classes, of, text, groups(None), likely, Some(any));
            }
        };
        self.add_aspects(classes, of, text, found, likely, None);
    }

    fn members_by_constant(
        &mut self,
        classes: &Classes,
        (of, class): (EntryId, ClassId),
        query: &Query,
        text: Text,
        since: usize,
    ) {
        let identifiers = &self.catalog.identifiers;
        for member in
            query.named(classes, class, |name| identifiers.get(name).is_some_and(|name| name.index() >= since))
        {
            let name = self.catalog.identifiers[&*classes[member].name];
            let found = vec![Subject::Members(Members::one(member, query.view))];
            self.add_aspects(classes, of, text, found, Mention::default(), Some(name));
        }
    }

    /// A member of an unknown class whose name is known may be any of the application's with that name.
    pub(super) fn members_of_unknown(
        &mut self,
        classes: &Classes,
        of: EntryId,
        query: &Query,
        text: Text,
        since: usize,
    ) {
        let mut found = vec![Subject::UnknownMember(query.sort, query.view)];
        for &class in classes.application.iter().filter(|_| !query.in_jdk) {
            match query.name {
                Name::Is(_) => found.extend(
                    query.all(classes, class).into_iter().filter(|one| one.class() == class).map(Subject::Members),
                ),
                Name::Computed => self.members_by_constant(
                    classes,
                    (of, class),
                    &Query { scope: Scope::Declared, ..query.clone() },
                    text,
                    since,
                ),
                Name::Like(_) | Name::Any => break,
            }
        }
        self.add_aspects(classes, of, text, found, Mention::default(), None);
    }

    /// Writes the class of the objects of one type. The JDK needs only those of enums and arrays, and would spread the
    /// others through its caches.
    pub(super) fn answer_class(&mut self, classes: &Classes, class: ClassId, in_jdk: bool, text: Text) {
        let is_plain = !classes[class].name.ends_with("[]") && !classes[class].is(Flags::ENUM);
        let subject = if in_jdk && is_plain { Subject::UnknownClass } else { Subject::Class(class) };
        let entry = self.entry(classes, subject, Mention::default());
        let row = (self.type_(classes, class), text, self.catalog.entries[entry].heap);
        self.facts.type_aspect.push(row);
    }
}

/// Whether the class has a type of the JDK through which the JDK could use an instance.
fn plugs_into_jdk(classes: &Classes, class: ClassId) -> bool {
    let is_socket =
        |class: &Class| class.origin == Origin::Jdk && !says_nothing(class) && class.name != "java.lang.Runnable";
    classes.ancestors(class).iter().any(|&ancestor| is_socket(&classes[ancestor]))
}

fn related_classes(classes: &Classes, class: ClassId, aspect: &Aspect) -> Vec<ClassId> {
    let name = classes.internal_name(class);
    match aspect {
        Aspect::Superclass => {
            classes[class].superclass.into_iter().filter(|_| !classes[class].is(Flags::INTERFACE)).collect()
        }
        Aspect::Interfaces if name.starts_with('[') => Vec::new(),
        Aspect::Interfaces => classes[class].interfaces.clone(),
        Aspect::Outer => name.rsplit_once('$').and_then(|(outer, _)| classes.find(outer)).into_iter().collect(),
        _ if classes[class].origin != Origin::Application => Vec::new(),
        _ => {
            let is_nested = |&inner: &ClassId| {
                let own_name = classes.internal_name(inner).strip_prefix(name).and_then(|rest| rest.strip_prefix('$'));
                own_name.is_some_and(|own_name| !own_name.starts_with(char::is_numeric))
            };
            classes.application.iter().copied().filter(is_nested).collect()
        }
    }
}

fn member_classes(classes: &Classes, members: &Members, aspect: &Aspect) -> Vec<ClassId> {
    let descriptors = members.ids.iter().map(|&member| &*classes[member].descriptor);
    let described = |descriptor| classes.described(descriptor);
    match (aspect, members.sort(classes)) {
        (Aspect::ParameterTypes, _) => descriptors.flat_map(descriptor::parameters).filter_map(described).collect(),
        (Aspect::ResultType, Sort::Field) => descriptors.filter_map(described).collect(),
        (Aspect::ResultType, _) => descriptors.map(descriptor::result).filter_map(described).collect(),
        _ => vec![members.class()],
    }
}

fn accessors(classes: &Classes, components: &Members) -> Vec<Subject> {
    let fields =
        components.ids.iter().filter(|_| components.view == View::RecordComponent).map(|&field| &classes[field]);
    let accessors = fields
        .filter_map(|field| classes.declared(components.class(), &field.name, &format!("(){}", field.descriptor)));
    accessors.map(|accessor| Subject::Members(Members::one(accessor, View::Plain))).collect()
}
