//! Disjoint sets of the numbers from 0, with union by size.

#[derive(Default)]
pub(crate) struct UnionFind {
    parents: Vec<u32>,
    sizes: Vec<u32>,
}

impl UnionFind {
    pub fn new(len: usize) -> Self {
        let mut sets = UnionFind::default();
        sets.grow_to(len);
        sets
    }

    /// Adds sets of one until there are at least `len` numbers.
    pub fn grow_to(&mut self, len: usize) {
        self.parents.extend(self.parents.len() as u32..len as u32);
        self.sizes.resize(self.parents.len(), 1);
    }

    /// The representative of the set that holds `member`.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] as usize != member {
            self.parents[member] = self.parents[self.parents[member] as usize];
            member = self.parents[member] as usize;
        }
        member
    }

    /// Joins two sets. If they differed, gives the representative that stays and the one that goes.
    pub fn union(&mut self, a: usize, b: usize) -> Option<(usize, usize)> {
        let (a, b) = (self.find(a), self.find(b));
        let (larger, smaller) = if self.sizes[a] >= self.sizes[b] { (a, b) } else { (b, a) };
        (a != b).then(|| {
            self.parents[smaller] = larger as u32;
            self.sizes[larger] += self.sizes[smaller];
            (larger, smaller)
        })
    }
}
