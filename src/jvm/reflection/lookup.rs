//! Which members a call such as `getMethod` or `getDeclaredFields` picks.

use std::fmt;

use rustc_hash::FxHashSet;

use super::aspects::Aspect;
use super::names::Pattern;
use super::nearness::Region;
use super::subjects::{Members, Sort, Subject, View};
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{ClassId, Classes, Flags, Member, MemberId};
use crate::jvm::descriptor;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::jvm) struct Query {
    pub sort: Sort,
    pub scope: Scope,
    pub name: Name,
    /// The descriptor of each parameter, as far as they are known.
    pub parameters: Option<Vec<Option<String>>>,
    pub view: View,
    /// The package that asks, if it is the JDK's.
    pub jdk_asker: Option<Region>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::jvm) enum Scope {
    Declared,
    /// Public members, inherited ones too.
    Public,
    /// Any member, inherited ones too.
    Visible,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::jvm) enum Name {
    Is(Box<str>),
    Like(Pattern),
    Any,
    /// Whatever the points-to set of the name says.
    Computed,
}

impl Query {
    /// The class and those of its supertypes that are searched.
    pub(super) fn owners<'a>(&self, classes: &'a Classes, class: ClassId) -> &'a [ClassId] {
        let ancestors = classes.ancestors(class);
        if self.scope == Scope::Declared || self.sort == Sort::Constructor { &ancestors[..1] } else { ancestors }
    }

    /// Whether the member fits in all but its name.
    pub(super) fn admits(&self, member: &Member) -> bool {
        let fits = |wanted: &Vec<Option<String>>| {
            let mut declared = descriptor::parameters(&member.descriptor);
            let mut next_fits = |wanted: &Option<String>| {
                declared.next().is_some_and(|declared| wanted.as_deref().is_none_or(|wanted| wanted == declared))
            };
            wanted.iter().all(&mut next_fits) && declared.next().is_none()
        };
        Sort::of(member) == self.sort
            && *member.name != *"<clinit>"
            && (self.scope != Scope::Public || member.is(Flags::PUBLIC))
            && (self.view != View::RecordComponent || !member.is(Flags::STATIC))
            && self.parameters.as_ref().is_none_or(fits)
    }

    /// The members with a name that `is_wanted`, without those that nearer ones override or hide.
    pub(super) fn named(&self, classes: &Classes, class: ClassId, is_wanted: impl Fn(&str) -> bool) -> Vec<MemberId> {
        let mut nearer = FxHashSet::default();
        let members = self.owners(classes, class).iter().flat_map(|&owner| classes.members(owner));
        let wanted = members.filter(|(_, member)| is_wanted(&member.name) && self.admits(member));
        wanted.filter(|(_, member)| nearer.insert((&member.name, &member.descriptor))).map(|(id, _)| id).collect()
    }

    /// The members of `owner` itself that match a pattern, or all of them, as one object.
    pub(super) fn group(&self, classes: &Classes, owner: ClassId, pattern: Option<&Pattern>) -> Option<Members> {
        let is_picked = |member: &Member| pattern.is_none_or(|like| like.matches(&member.name)) && self.admits(member);
        let ids: Vec<_> = classes.members(owner).filter(|(_, member)| is_picked(member)).map(|(id, _)| id).collect();
        let picked_by = (ids.len() > 1).then(|| self.spell_filter(pattern.map_or(&"*", |pattern| pattern)).into());
        (!ids.is_empty()).then(|| Members { ids: ids.into(), picked_by, view: self.view })
    }

    /// What the query gives on a class that is known, whatever it is and however it is mentioned.
    pub(super) fn all(&self, classes: &Classes, class: ClassId) -> Vec<Members> {
        let groups =
            |like| self.owners(classes, class).iter().filter_map(|&owner| self.group(classes, owner, like)).collect();
        match &self.name {
            Name::Is(name) => {
                let named = self.named(classes, class, |declared| *declared == **name);
                named.into_iter().map(|member| Members::one(member, self.view)).collect()
            }
            Name::Like(pattern) => groups(Some(pattern)),
            Name::Any | Name::Computed => groups(None),
        }
    }

    fn spell_filter(&self, name: &dyn fmt::Display) -> String {
        let access = if self.scope == Scope::Public { "public " } else { "" };
        let Some(parameters) = &self.parameters else { return format!("{access}{name}") };
        let spell = |parameter: &Option<String>| descriptor::spelled_type(parameter.as_deref().unwrap_or("*"));
        format!("{access}{name}({})", parameters.iter().map(spell).collect::<Vec<_>>().join(","))
    }
}

impl fmt::Display for Query {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let filter = self.spell_filter(match &self.name {
            Name::Is(name) => name,
            Name::Like(pattern) => pattern,
            Name::Any => &"*",
            Name::Computed => &"<name>",
        });
        let declared = if self.scope == Scope::Declared { "declared " } else { "" };
        write!(out, "{declared}{}{} {filter}", self.sort, self.view)?;
        self.jdk_asker.iter().try_for_each(|asker| write!(out, " for {asker}"))
    }
}

impl BodyBuilder<'_> {
    /// A query for any name and parameters.
    pub(super) fn query(&self, sort: Sort, scope: Scope, view: View) -> Query {
        Query {
            sort,
            scope,
            name: Name::Any,
            parameters: None,
            view,
            jdk_asker: self.in_jdk().then(|| Region::of(self.classes, self.method.class)),
        }
    }

    /// The members of the classes in `holder` that fit the query, and the names in `name` if there is one.
    pub(super) fn look_up(&mut self, mut query: Query, holder: Value, name: Option<Value>) -> Value {
        if let Some(name) = name {
            query.name = match self.subject(name) {
                Some(Subject::Text(text)) => Name::Is((**text).into()),
                Some(Subject::Pattern(pattern)) => Name::Like(pattern.clone()),
                _ => Name::Computed,
            };
        }
        match (self.constant_class(holder), name.filter(|_| query.name == Name::Computed)) {
            (_, Some(name)) => {
                let name = self.aspect(Aspect::AsName, name);
                self.add(Op::Reflect(Box::new(Aspect::Members(query))), &[holder, name])
            }
            (Some(class), None) if self.classes.missing_ancestor(class).is_none() => {
                let found = query.all(self.classes, class).into_iter();
                let found: Vec<_> = found.map(|members| self.loaded(Subject::Members(members))).collect();
                self.merge(&found)
            }
            _ => self.aspect(Aspect::Members(query), holder),
        }
    }

    /// The descriptors of the classes in an array, as far as the code shows them.
    pub(super) fn parameter_types(&self, array: Value) -> Option<Vec<Option<String>>> {
        Some(self.listed(array)?.into_iter().map(|class| self.type_descriptor(class)).collect())
    }

    pub(super) fn type_descriptor(&self, class: Value) -> Option<String> {
        let of_reference = |class| descriptor::of_class(self.classes.internal_name(class));
        self.primitive_class(class).or_else(|| self.constant_class(class).map(of_reference))
    }
}
