//! Which method each variable belongs to. The facts do not say, so it follows from the statements.

use super::ids::{Channel, Id, IdVec, Method, Site, Var};
use super::schema::Facts;
use crate::union_find::UnionFind;

/// Where a variable lives.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Owner {
    /// No statement that it is connected to names a method.
    None,
    /// It is a local of this method.
    Method(Method),
    /// Its statements span several methods: it is a global, or a name that is used twice.
    Several,
}

impl Owner {
    /// The method, if there is exactly one.
    pub fn method(self) -> Option<Method> {
        match self {
            Owner::Method(method) => Some(method),
            Owner::None | Owner::Several => None,
        }
    }

    fn and(self, method: Method) -> Owner {
        if self == Owner::None || self == Owner::Method(method) { Owner::Method(method) } else { Owner::Several }
    }
}

/// The owner of every variable, channel and site. Those that statements connect have the same one.
#[derive(Clone, Debug)]
pub struct Owners {
    vars: IdVec<Var, Owner>,
    channels: IdVec<Channel, Owner>,
    sites: IdVec<Site, Owner>,
}

impl Owners {
    /// Works out the owners. The variables in `globals` belong to no single method whatever their statements.
    pub fn new(facts: &Facts, globals: &[Var]) -> Owners {
        let names = &facts.names;
        let var = |var: Var| var.index();
        let channel = |channel: Channel| names.vars.len() + channel.index();
        let site = |site: Site| names.vars.len() + names.channels.len() + site.index();
        let count = site(Site::new(names.sites.len()));

        let mut connected = UnionFind::new(count);
        let mut join = |a: usize, b: usize| {
            connected.union(a, b);
        };
        for &(a, b) in [&facts.moves, &facts.array_load, &facts.array_store].into_iter().flatten() {
            join(var(a), var(b));
        }
        facts.cast.iter().chain(&facts.filter).for_each(|&(to, from, _)| join(var(to), var(from)));
        facts.load.iter().for_each(|&(to, base, _)| join(var(to), var(base)));
        facts.field_address.iter().for_each(|&(to, base, ..)| join(var(to), var(base)));
        facts.store.iter().for_each(|&(base, _, from)| join(var(base), var(from)));
        facts.vcall.iter().for_each(|&(base, _, at, _)| join(var(base), site(at)));
        facts.special_call.iter().for_each(|&(base, _, at, _)| join(var(base), site(at)));
        facts.reflective_call.iter().for_each(|&(base, _, at, _)| join(var(base), site(at)));
        for &(to, from, _, name) in &facts.reflect {
            join(var(to), var(from));
            join(var(to), var(name.unwrap_or(from)));
        }
        facts.actual_arg.iter().for_each(|&(at, _, actual)| join(var(actual), site(at)));
        facts.actual_return.iter().for_each(|&(at, result)| join(var(result), site(at)));
        facts.throw.iter().for_each(|&(into, thrown)| join(channel(into), var(thrown)));
        facts.call_throw.iter().for_each(|&(at, into)| join(channel(into), site(at)));
        for &(from, _, caught, rest) in &facts.catch {
            join(channel(from), var(caught));
            join(channel(from), channel(rest.unwrap_or(from)));
        }

        let mut owners = vec![Owner::None; count];
        let mut place = |node: usize, method: Option<Method>| {
            let owner = &mut owners[connected.find(node)];
            *owner = method.map_or(Owner::Several, |method| owner.and(method));
        };
        globals.iter().for_each(|&global| place(var(global), None));
        for &(to, _, method) in facts.alloc.iter().filter(|row| row.2.is_some()) {
            place(var(to), method);
        }
        facts.static_load.iter().for_each(|&(to, _, method)| place(var(to), Some(method)));
        facts.vcall.iter().for_each(|&(_, _, at, method)| place(site(at), Some(method)));
        facts.special_call.iter().for_each(|&(_, _, at, method)| place(site(at), Some(method)));
        facts.reflective_call.iter().for_each(|&(_, _, at, method)| place(site(at), Some(method)));
        facts.scall.iter().for_each(|&(_, at, method)| place(site(at), Some(method)));
        facts.formal_arg.iter().for_each(|&(method, _, formal)| place(var(formal), Some(method)));
        for &(method, local) in facts.formal_return.iter().chain(&facts.this_var) {
            place(var(local), Some(method));
        }
        facts.method_throw.iter().for_each(|&(method, exit)| place(channel(exit), Some(method)));

        let mut owner = |node: usize| owners[connected.find(node)];
        Owners {
            vars: names.vars.ids().map(|id| owner(var(id))).collect(),
            channels: names.channels.ids().map(|id| owner(channel(id))).collect(),
            sites: names.sites.ids().map(|id| owner(site(id))).collect(),
        }
    }

    /// The owner of a variable.
    pub fn of_var(&self, var: Var) -> Owner {
        self.vars[var]
    }

    pub(crate) fn of_channel(&self, channel: Channel) -> Owner {
        self.channels[channel]
    }

    pub(crate) fn of_site(&self, site: Site) -> Owner {
        self.sites[site]
    }
}
