//! What follows from a name, a class or a member: the rows of HeapAspect.

use super::catalog::EntryId;
use super::guesses::Guess;
use super::lookup::{Name, Query, Scope};
use super::names::{Pattern, class_named, classes_in_resources};
use super::nearness::Region;
use super::subjects::{Members, Mention, Sort, Subject, Topic, View};
use crate::facts::{Id, Text};
use crate::jvm::classes::{ClassId, Classes, Flags, Origin};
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
    /// Of a string, for the code in that region.
    ClassNamed(Region),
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
            Aspect::ClassNamed(asker) => return format!("class named for {asker}"),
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
            (Subject::Text(_) | Subject::Pattern(_), Aspect::ClassNamed(asker)) => {
                return self.answer_name(classes, of, asker, text);
            }
            (Subject::Text(_) | Subject::Pattern(_), _) => return,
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

    /// Writes the classes that a constant or pattern names. Those that are not for the asker are unknown to it.
    fn answer_name(&mut self, classes: &Classes, name: EntryId, asker: &Region, text: Text) {
        let entry = &self.catalog.entries[name];
        let in_jdk = matches!(asker, Region::Jdk(_));
        let is_hidden = |writer: &Region| matches!(writer, Region::Jdk(_));
        let (named, is_doubtful) = match &entry.subject {
            _ if !in_jdk && entry.writers.iter().all(is_hidden) => return,
            Subject::Text(text) => (Some(class_named(classes, text).into_iter().collect()), false),
            Subject::Pattern(pattern) if !in_jdk || entry.writers.contains(asker) => {
                let matches = self.catalog.matches.entry(name).or_insert_with(|| pattern.classes(classes));
                (matches.clone(), pattern.is_open_ended())
            }
            _ => return,
        };
        let by_application = entry.mention.by_application && matches!(entry.subject, Subject::Text(_));
        let mention = Mention { is_doubtful, by_application, ..Mention::LOADED };
        let (found, others): (Vec<_>, Vec<_>) =
            named.iter().flatten().partition(|&&class| self.catalog.is_found(classes, name, class, asker));
        if named.is_none() || !(others.is_empty() || in_jdk) {
            self.add_aspects(classes, name, text, vec![Subject::UnknownClass], Mention::default(), None);
        }
        for &class in found.iter().filter(|_| in_jdk) {
            let class = self.entry(classes, Subject::Class(class), mention);
            self.catalog.add_writer(class, asker.clone());
        }
        self.add_aspects(classes, name, text, found.into_iter().map(Subject::Class).collect(), mention, None);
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
        let (by_name, by_wildcard) = self.catalog.is_answered(classes, of, class, query);
        let for_jdk = query.jdk_asker.is_some();
        let likely = Mention { is_doubtful: mention.is_doubtful, for_jdk, for_program: !for_jdk, ..Mention::default() };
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
            _ if query.jdk_asker.is_some() && !by_name && !by_wildcard => return,
            Name::Like(pattern) => groups(Some(pattern)),
            Name::Any => groups(None),
            _ if !by_name => unknown(),
            Name::Is(_) => query.all(classes, class).into_iter().map(Subject::Members).collect(),
            Name::Computed => {
                self.members_by_constant(classes, (of, class), query, text, since);
                let any = self.entry(classes, Subject::UnknownText, Mention::default());
                for name in self.catalog.patterns_matching(classes, query.owners(classes, class), since) {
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
        match &query.name {
            _ if query.jdk_asker.is_some() => {}
            Name::Is(name) => {
                for &class in self.catalog.declarers(classes, name).chunk_by(|a, b| a == b).map(|same| &same[0]) {
                    let own = query.all(classes, class).into_iter().filter(|one| one.class() == class);
                    found.extend(own.map(Subject::Members));
                }
            }
            Name::Computed => {
                let query = Query { scope: Scope::Declared, ..query.clone() };
                for &class in &classes.application {
                    self.members_by_constant(classes, (of, class), &query, text, since);
                }
            }
            Name::Like(_) | Name::Any => {}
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
            let prefix = format!("{name}$");
            let is_named =
                |&inner: &ClassId| !classes.internal_name(inner)[prefix.len()..].starts_with(char::is_numeric);
            let nested = classes.starting_with(&prefix).filter(is_named);
            nested.filter(|&inner| classes.origin(inner) == Origin::Application).collect()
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
