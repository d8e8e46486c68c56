//! The pre-pass of reflection: each question that translated code asks meets each subject that it could be asked of.
//!
//! That only fills tables. Which subjects really arrive at a question is left to the solver.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::aspects::Aspect;
use super::guesses::Flows;
use super::lookup::Name;
use super::names::{OTHER_CONSTANTS, is_identifier};
use super::nearness::{Region, can_load};
use super::relays::{Action, Timing};
use super::subjects::{Mention, Subject, Topic};
use crate::facts::{Heap, Id, IdVec, Text, ids};
use crate::groups::{Groups, grouped};
use crate::jvm::classes::{ClassId, Classes, Origin};
use crate::jvm::ledger::Ledger;

ids! {
    /// An object that stands for a subject. Later ones have higher ids.
    EntryId;
}

pub(super) struct Entry {
    pub subject: Subject,
    pub heap: Heap,
    pub mention: Mention,
    /// Where a name is written, or a class is loaded by name.
    pub writers: Vec<Region>,
    /// Whether it has met the settled questions since its mention last changed.
    is_settled: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::jvm) enum Question {
    Aspect(Aspect),
    Action(Action),
}

impl Question {
    /// Whether any string constant that turns up later may add to its answers.
    fn takes_names(&self) -> bool {
        matches!(self, Question::Aspect(Aspect::Members(query)) if query.name == Name::Computed && query.jdk_asker.is_none())
    }
}

#[derive(Default)]
pub(in crate::jvm) struct Catalog {
    pub(super) entries: IdVec<EntryId, Entry>,
    ids: FxHashMap<Subject, EntryId>,
    unsettled: Vec<EntryId>,
    /// Without the guesses, which are as many as the reflective calls and meet no entry.
    questions: Vec<(Question, Text)>,
    texts: FxHashMap<Question, Text>,
    /// How many questions, entries and instantiated classes have met each other.
    settled_questions: usize,
    settled_names: usize,
    settled_instances: usize,
    pub(super) identifiers: FxHashMap<Arc<str>, EntryId>,
    member_patterns: Vec<EntryId>,
    /// For each class, how many of those have been tried on it, and the ones that match a member.
    matching_patterns: FxHashMap<ClassId, (usize, Vec<EntryId>)>,
    declarers: OnceLock<Groups<Box<str>, ClassId>>,
    newest_name: Option<EntryId>,
    pub(super) names_no_class: Option<EntryId>,
    pub(super) allocated_by_application: FxHashSet<ClassId>,
    /// Such as `CipherSpi`, once the program uses `Cipher`.
    pub(super) security_services: FxHashSet<ClassId>,
    /// The classes that each pattern matches, unless they are too many.
    pub(super) matches: FxHashMap<EntryId, Option<Vec<ClassId>>>,
    pub(super) flows: Flows,
    written_aspects: FxHashSet<(Heap, Text, Heap, Option<Heap>)>,
    written_actions: FxHashSet<(EntryId, Text)>,
}

impl Catalog {
    fn add(&mut self, subject: Subject, heap: Heap, mention: Mention) -> EntryId {
        let id = self.entries.push(Entry { subject, heap, mention, writers: Vec::new(), is_settled: false });
        self.unsettled.push(id);
        match &self.entries[id].subject {
            Subject::Text(text) if is_identifier(text) => _ = self.identifiers.insert(text.clone(), id),
            Subject::Pattern(pattern) if pattern.may_name_member() => self.member_patterns.push(id),
            _ => return id,
        }
        *self.newest_name.insert(id)
    }

    /// The patterns, from entry `since` on, that match the name of a member of one of `owners`.
    pub(super) fn patterns_matching(&mut self, classes: &Classes, owners: &[ClassId], since: usize) -> Vec<EntryId> {
        let mut found = Vec::new();
        for &owner in owners {
            let matches = |&id: &EntryId| match &self.entries[id].subject {
                Subject::Pattern(pattern) => classes[owner].members.iter().any(|member| pattern.matches(&member.name)),
                _ => false,
            };
            let (tried, matching) = self.matching_patterns.entry(owner).or_default();
            let untried = &self.member_patterns[std::mem::replace(tried, self.member_patterns.len())..];
            matching.extend(untried.iter().copied().filter(matches));
            found.extend(matching.iter().filter(|id| id.index() >= since));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The application's classes that declare a member of that name, once for each such member.
    pub(super) fn declarers(&self, classes: &Classes, name: &str) -> &[ClassId] {
        let members = classes.application.iter().flat_map(|&class| classes.members(class));
        self.declarers.get_or_init(|| grouped(members.map(|(id, it)| (it.name.clone(), id.class)))).of(&name.into())
    }

    pub(super) fn add_writer(&mut self, id: EntryId, writer: Region) {
        if !self.entries[id].writers.contains(&writer) {
            self.entries[id].writers.push(writer);
            self.unsettle(id);
        }
    }

    fn unsettle(&mut self, id: EntryId) {
        if std::mem::take(&mut self.entries[id].is_settled) {
            self.unsettled.push(id);
        }
    }
}

impl Ledger {
    /// The object for a constant in a method of `writer`.
    pub(in crate::jvm) fn constant(
        &mut self,
        classes: &Classes,
        subject: &Subject,
        is_loaded: bool,
        writer: ClassId,
        place: Option<(Text, u32)>,
    ) -> Heap {
        let (known, origin) = (self.catalog.entries.len(), classes[writer].origin);
        let (by_application, for_jdk) = (origin == Origin::Application, origin == Origin::Jdk);
        let mention = Mention { is_loaded, by_application, for_jdk, for_program: !for_jdk, ..Mention::CONSTANT };
        let id = self.entry(classes, subject.clone(), mention);
        let heap = self.catalog.entries[id].heap;
        if subject.topic() == Topic::Names || is_loaded {
            self.catalog.add_writer(id, Region::of(classes, writer));
        }
        let place = place.filter(|_| id.index() >= known && subject.topic() == Topic::Names);
        self.facts.heap_location.extend(place.map(|(file, line)| (heap, file, line)));
        heap
    }

    /// Takes note of an object that a method from `origin` allocates.
    pub(in crate::jvm) fn note_object(&mut self, classes: &Classes, heap: Heap, class: ClassId, origin: Origin) {
        let catalog = &mut self.catalog;
        match &*classes[class].name {
            "java.lang.String" => {
                let id = catalog.add(Subject::UnknownText, heap, Mention::default());
                catalog.names_no_class =
                    catalog.names_no_class.or((self.facts.names[heap] == *OTHER_CONSTANTS).then_some(id));
            }
            "java.lang.Class" => {
                catalog.add(Subject::UnknownClass, heap, Mention::default());
                self.facts.open_heap.push((heap,));
            }
            _ => {}
        }
        if origin == Origin::Application
            && catalog.allocated_by_application.insert(class)
            && let Some(&id) = catalog.ids.get(&Subject::Class(class))
        {
            catalog.unsettle(id);
        }
    }

    /// Takes note of a class that the program calls, since it may be the front of a security service.
    pub(in crate::jvm) fn note_use(&mut self, classes: &Classes, class: ClassId) {
        let is_front = matches!(
            classes[class].package(),
            "java.security" | "java.security.cert" | "javax.crypto" | "javax.net.ssl"
        );
        if is_front
            && let Some(service) = classes.find(&format!("{}Spi", classes.internal_name(class)))
            && self.catalog.security_services.insert(service)
        {
            // The other services are built on digests.
            self.catalog.security_services.extend(classes.find("java/security/MessageDigestSpi"));
            let names = self.catalog.entries.iter().filter(|(_, entry)| !entry.writers.is_empty());
            names.map(|(id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.catalog.unsettle(id));
        }
    }

    /// The name of an aspect or action, whose table will be filled.
    pub(in crate::jvm) fn ask(&mut self, classes: &Classes, question: Question) -> Text {
        *self.catalog.texts.entry(question).or_insert_with_key(|question| {
            let text = self.facts.names.texts.intern(&match question {
                Question::Aspect(aspect) => aspect.spell(classes),
                Question::Action(action) => action.name().to_owned(),
            });
            match *question {
                Question::Aspect(Aspect::Guess(guess)) => self.catalog.flows.guesses.push((guess, text)),
                _ => self.catalog.questions.push((question.clone(), text)),
            }
            text
        })
    }

    pub(super) fn entry(&mut self, classes: &Classes, subject: Subject, mention: Mention) -> EntryId {
        if let Some(&id) = self.catalog.ids.get(&subject) {
            let known = self.catalog.entries[id].mention;
            if known.and(mention) != known {
                self.catalog.entries[id].mention = known.and(mention);
                self.catalog.unsettle(id);
            }
            return id;
        }
        let (heap, _) = self.shared_heap(classes, &subject.spell(classes), subject.class_of_object(classes));
        self.facts
            .open_heap
            .extend(matches!(subject, Subject::UnknownClass | Subject::UnknownMember(..)).then_some((heap,)));
        let id = self.catalog.add(subject.clone(), heap, mention);
        self.catalog.ids.insert(subject, id);
        id
    }

    pub(super) fn add_aspects(
        &mut self,
        classes: &Classes,
        of: EntryId,
        aspect: Text,
        results: Vec<Subject>,
        mention: Mention,
        name: Option<EntryId>,
    ) {
        let heap = self.catalog.entries[of].heap;
        let name = name.map(|name| self.catalog.entries[name].heap);
        if let Some(name) = name.filter(|_| !results.is_empty()) {
            let as_name = self.ask(classes, Question::Aspect(Aspect::AsName));
            self.add_aspect((name, as_name, name, None));
        }
        for result in results {
            let result = self.entry(classes, result, mention);
            self.add_aspect((heap, aspect, self.catalog.entries[result].heap, name));
        }
    }

    fn add_aspect(&mut self, row: (Heap, Text, Heap, Option<Heap>)) {
        self.facts.heap_aspect.extend(self.catalog.written_aspects.insert(row).then_some(row));
    }

    /// Fills the tables for the code that has been written so far. That may reach more methods.
    pub(in crate::jvm) fn describe_reflection(&mut self, classes: &Classes) {
        loop {
            let questions = self.catalog.questions.clone();
            let (old, new) =
                questions.split_at(std::mem::replace(&mut self.catalog.settled_questions, questions.len()));
            let (entries, instances) = (self.catalog.entries.len(), self.reach.instances.len());
            let since = std::mem::replace(&mut self.catalog.settled_names, entries);
            let old_instances = std::mem::replace(&mut self.catalog.settled_instances, instances);
            let has_new_names = self.catalog.newest_name.is_some_and(|name| name.index() >= since);
            let unsettled = std::mem::take(&mut self.catalog.unsettled);
            // This runs once for each link of a chain of calls, and mostly has nothing to ask of the old entries.
            let asks_again = !new.is_empty() || has_new_names && old.iter().any(|(it, _)| it.takes_names());
            let settled = self.catalog.entries.iter().take_while(|_| asks_again).filter(|(_, entry)| entry.is_settled);
            let settled: Vec<_> = settled.map(|(id, _)| id).collect();
            unsettled.iter().for_each(|&id| self.catalog.entries[id].is_settled = true);

            self.meet(classes, &questions, &unsettled);
            self.meet(classes, new, &settled);
            for (index, (question, text)) in questions.iter().enumerate() {
                let is_old = index < old.len();
                match question {
                    &Question::Aspect(Aspect::Class { in_jdk }) => {
                        for instance in if is_old { old_instances } else { 0 }..instances {
                            self.answer_class(classes, self.reach.instances[instance], in_jdk, *text);
                        }
                    }
                    Question::Aspect(Aspect::Members(query)) if is_old && has_new_names && question.takes_names() => {
                        for &id in &settled {
                            match self.catalog.entries[id].subject {
                                Subject::Class(class) => self.members(classes, (id, class), query, *text, since),
                                Subject::UnknownClass => self.members_of_unknown(classes, id, query, *text, since),
                                _ => {}
                            }
                        }
                    }
                    _ => {}
                }
            }
            self.answer_guesses(classes);
            if self.catalog.unsettled.is_empty() && self.catalog.questions.len() == questions.len() {
                return;
            }
        }
    }

    fn meet(&mut self, classes: &Classes, questions: &[(Question, Text)], entries: &[EntryId]) {
        for topic in [Topic::Names, Topic::Classes, Topic::Members].into_iter().filter(|_| !questions.is_empty()) {
            let entries: Vec<_> =
                entries.iter().copied().filter(|&id| self.catalog.entries[id].subject.topic() == topic).collect();
            for (question, text) in questions {
                match question {
                    Question::Aspect(aspect) if aspect.topic() == Some(topic) => {
                        entries.iter().for_each(|&id| self.answer(classes, id, aspect, *text));
                    }
                    Question::Action(action) if topic != Topic::Names => {
                        entries.iter().for_each(|&id| self.add_relay(classes, id, *action, *text));
                    }
                    _ => {}
                }
            }
        }
    }

    fn add_relay(&mut self, classes: &Classes, id: EntryId, action: Action, text: Text) {
        let Entry { ref subject, heap, mention, .. } = self.catalog.entries[id];
        let timing = match action.timing(classes, subject, mention) {
            Timing::Never => return,
            _ if matches!(*subject, Subject::Class(class) if !can_load(classes, class)) => return,
            _ if mention.is_doubtful => Timing::OnDemand,
            // Mixed Class objects reach nearly every relay, and each further solve costs as much as the first.
            Timing::OnDemand if !mention.by_application && subject.origin(classes) != Origin::Application => return,
            _ => Timing::Ahead,
        };
        let relay = action.relay(classes, subject);
        if timing == Timing::Ahead {
            self.reach.method(relay);
        }
        if self.catalog.written_actions.insert((id, text)) {
            let method = self.method(classes, relay);
            self.facts.heap_action.push((heap, text, method));
            self.facts.untranslated.extend((timing == Timing::OnDemand).then_some((method,)));
        }
    }
}
