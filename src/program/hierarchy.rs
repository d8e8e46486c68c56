//! Subtyping, with the defaults for types that the facts say nothing about.
//!
//! The closure can be the square of the facts, so it is listed only for the types that are asked about.

use std::cell::{Cell, OnceCell};

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use crate::facts::{Facts, Id, IdVec, Type};
use crate::groups::{Groups, grouped};
use crate::walk::reach;

/// Whether one type is a subtype of another.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Subtyping {
    Yes,
    /// The facts lack some of the first type's supertypes.
    Unknown,
    No,
}

#[derive(Clone, Default)]
struct Node {
    supers: SmallVec<Type, 2>,
    component: Option<Type>,
    in_subtype_row: bool,
    missing: bool,
    is_label: bool,
    /// Both are sorted, and include the type itself.
    ancestors: OnceCell<Vec<Type>>,
    descendants: OnceCell<Vec<Type>>,
}

pub struct Hierarchy {
    nodes: IdVec<Type, Node>,
    children: OnceCell<Groups<Type, Type>>,
    open: OnceCell<FixedBitSet>,
    listed_ancestors: Cell<usize>,
    /// The type of objects that have none.
    pub untyped: Type,
}

impl Hierarchy {
    pub fn new(facts: &Facts) -> Hierarchy {
        let mut nodes: IdVec<Type, Node> = IdVec::filled(Node::default(), facts.names.types.len());
        for &(sub, parent) in &facts.subtype {
            nodes[sub].supers.push(parent);
            nodes[sub].in_subtype_row = true;
            nodes[parent].in_subtype_row = true;
        }
        facts.missing_type.iter().for_each(|&(ty,)| nodes[ty].missing = true);
        facts.label_type.iter().for_each(|&(ty,)| nodes[ty].is_label = true);
        for (array, component) in super::sole_values(facts.component_type.clone()) {
            nodes[array].component = Some(component);
        }
        let untyped = nodes.push(Node::default());
        Hierarchy { nodes, children: OnceCell::new(), open: OnceCell::new(), listed_ancestors: Cell::new(0), untyped }
    }

    /// A new type for objects that may have any of `types`.
    pub fn add_any_of(&mut self, types: impl IntoIterator<Item = Type>) -> Type {
        self.nodes.push(Node { supers: types.into_iter().collect(), in_subtype_row: true, ..Node::default() })
    }

    pub fn types(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.nodes.len()).map(Type::new)
    }

    pub fn supers(&self, ty: Type) -> &[Type] {
        &self.nodes[ty].supers
    }

    #[inline]
    pub fn component(&self, array: Type) -> Option<Type> {
        self.nodes[array].component
    }

    pub fn is_subtype(&self, sub: Type, parent: Type) -> Subtyping {
        // Real types have few ancestors. In a hierarchy so deep that those do not fit, few types are cast to.
        const MOST_LISTED: usize = 1 << 21;
        let is_too_deep = self.listed_ancestors.get() > MOST_LISTED;
        match if is_too_deep {
            self.descendants(parent).binary_search(&sub)
        } else {
            self.supertypes(sub).binary_search(&parent)
        } {
            Ok(_) => Subtyping::Yes,
            Err(_) if self.is_open(sub) && self.admits_open(parent) => Subtyping::Unknown,
            Err(_) => Subtyping::No,
        }
    }

    /// Whether the type may have supertypes that the facts do not give.
    pub fn is_open(&self, ty: Type) -> bool {
        self.open.get_or_init(|| self.open_types()).contains(ty.index())
    }

    fn open_types(&self) -> FixedBitSet {
        let those = |is: fn(&Node) -> bool| self.types().filter(move |&ty| is(&self.nodes[ty]));
        let arrays = grouped(self.types().filter_map(|array| Some((self.component(array)?, array))));
        let undescribed = reach(those(|node| !node.in_subtype_row), |ty| self.children(ty));
        // An array's supertypes follow from its component's, so a missing one leaves both open.
        let missing = reach(those(|node| node.missing), |ty| self.children(ty).chain(arrays.of(&ty).iter().copied()));
        undescribed.into_iter().chain(missing).chain(those(|node| node.is_label)).map(Type::index).collect()
    }

    /// Whether the type may be such a supertype.
    pub fn admits_open(&self, ty: Type) -> bool {
        !self.nodes[ty].is_label
    }

    /// The type itself and every supertype that the facts give it.
    pub fn supertypes(&self, ty: Type) -> &[Type] {
        self.nodes[ty].ancestors.get_or_init(|| {
            let ancestors = sorted(reach([ty], |ty| self.supers(ty).iter().copied()));
            self.listed_ancestors.update(|listed| listed + ancestors.len());
            ancestors
        })
    }

    /// The type itself and every subtype that the facts give it.
    pub fn descendants(&self, ty: Type) -> &[Type] {
        self.nodes[ty].descendants.get_or_init(|| sorted(reach([ty], |ty| self.children(ty))))
    }

    fn children(&self, ty: Type) -> impl Iterator<Item = Type> {
        let pairs = || self.types().flat_map(|sub| self.supers(sub).iter().map(move |&parent| (parent, sub)));
        self.children.get_or_init(|| grouped(pairs())).of(&ty).iter().copied()
    }

    /// A rank for each type that keeps the subtypes of a type together, as far as one order can.
    pub fn preorder(&self) -> IdVec<Type, u32> {
        let mut children = IdVec::filled(Vec::new(), self.nodes.len());
        let mut pending = Vec::new();
        for (ty, node) in self.nodes.iter() {
            node.supers.first().map_or(&mut pending, |&parent| &mut children[parent]).push(ty);
        }
        // Types on a cycle are never reached, and keep rank zero.
        let (mut ranks, mut next) = (IdVec::filled(0, self.nodes.len()), 0);
        while let Some(ty) = pending.pop() {
            next += 1;
            ranks[ty] = next;
            pending.append(&mut children[ty]);
        }
        ranks
    }
}

fn sorted(mut types: Vec<Type>) -> Vec<Type> {
    types.sort_unstable();
    types
}
