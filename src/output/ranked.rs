//! Names in sorted order, each escaped once, so that rows sort as numbers and are written by copying.

use crate::facts::{Id, IdVec, Names, cell, ids};

ids! {
    /// The position of a name among the sorted names of its kind.
    Rank;
}

pub(super) struct Ranked<I> {
    ranks: IdVec<I, Option<Rank>>,
    ids: IdVec<Rank, I>,
    cells: Names<Rank>,
}

impl<I: Id + Send> Ranked<I> {
    /// Ranks `members`, which may repeat, by the bytes of their names.
    pub fn new<'a>(members: impl IntoIterator<Item = I>, name: impl Fn(I) -> &'a str) -> Self {
        let mut ranks = IdVec::<I, Option<Rank>>::default();
        let mut named = Vec::new();
        for id in members {
            if ranks.grow_to(id).replace(Rank::new(0)).is_none() {
                named.push((name(id), id));
            }
        }
        named.sort_unstable();
        let mut cells = Names::default();
        for &(name, id) in &named {
            ranks[id] = Some(cells.push_new(&[&cell::escape(name)]));
        }
        Ranked { ranks, ids: named.into_iter().map(|(_, id)| id).collect(), cells }
    }

    pub fn find(&self, id: I) -> Option<Rank> {
        *self.ranks.get(id)?
    }

    pub fn rank(&self, id: I) -> Rank {
        self.find(id).expect("every name of a written row is ranked")
    }

    pub fn id(&self, rank: Rank) -> I {
        self.ids[rank]
    }

    /// The members, by name.
    pub fn iter(&self) -> impl Iterator<Item = (Rank, I)> + Clone {
        self.ids.iter().map(|(rank, &id)| (rank, id))
    }

    /// The name as a CSV cell.
    #[inline]
    pub fn cell(&self, rank: Rank) -> &str {
        &self.cells[rank]
    }
}
