//! The statements that stand for code that is not followed, on variables that are in no source code.
//!
//! What a library's method returns is a *shadow*: an object of its own for each call, which holds elements and passes
//! every cast. So two lists stay apart however much code the library shares between them.

use rustc_hash::FxHashMap;

use super::functions::FUNCTION_ARITY;
use super::matching::Matcher;
use super::pattern::MethodName;
use super::slice::{new_site, new_var};
use super::survey::Survey;
use crate::facts::{
    Channel, ELEMENT_FIELD, Facts, Field, Heap, IdVec, Method, POINTEE_FIELD, Signature, Site, Type, Var, ids,
};
use crate::solution::SetId;

pub(super) const OBJECT: &str = "java.lang.Object";
pub(super) const STRING: &str = "java.lang.String";

/// The numbers of the arguments that carry a receiver's labels, those of characters, and from there on those of the
/// sources in a helper. No Java method has so many.
pub(super) const RECEIVER: u32 = 256;
pub(super) const CHARACTERS: u32 = 257;
pub(super) const FIRST_SOURCE: u32 = 258;

ids! {
    /// A call or a method that rules apply to.
    SpotId;
}

pub(super) struct Spot<'a> {
    /// The method that makes the call, or else the method itself.
    pub method: Method,
    pub site: Option<Site>,
    pub name: MethodName<'a>,
}

/// The values of a spot.
pub(super) struct Values<'a> {
    pub spot: SpotId,
    pub name: MethodName<'a>,
    pub base: Option<Var>,
    pub arguments: Vec<(u32, Var)>,
    pub results: Vec<Var>,
    /// Where what the call throws arrives.
    pub channels: Vec<Channel>,
    pub shadow: Option<Var>,
    /// For each function that is called back, its parameters and its result.
    pub callbacks: Vec<(Var, [Var; FUNCTION_ARITY], Var)>,
}

/// A variable with its declared type.
pub(super) type Typed<'a> = (Var, Option<&'a str>);

pub(super) struct Model<'a> {
    pub survey: &'a Survey<'a>,
    pub matcher: Matcher<'a>,
    pub facts: Facts,
    pub spots: IdVec<SpotId, Spot<'a>>,
    /// The spot that each hidden variable serves.
    pub spot_of: IdVec<Var, Option<SpotId>>,
    /// The supertype of all labels.
    pub label: Type,
    pub element: Field,
    pub shadow: Type,
    /// Calls a function, whatever its interface.
    pub call_back: Signature,
    to_string: Option<Signature>,
    /// The variables that always hold one constant: a string with its text, or one of an enum with its name.
    constants: FxHashMap<Var, &'a str>,
    characters: FxHashMap<Method, Var>,
    /// What `.*` stands for on the objects of a set.
    pub fields_under: FxHashMap<Option<SetId>, Vec<Field>>,
}

impl<'a> Model<'a> {
    pub fn new(survey: &'a Survey<'a>, matcher: Matcher<'a>, mut facts: Facts) -> Model<'a> {
        let whole = survey.facts;
        let has_pointers = facts.array_load.is_empty() && whole.names.fields.find(POINTEE_FIELD).is_some();
        let text = |heap: Heap| whole.names.heaps.get(heap)?.strip_prefix('"')?.strip_suffix('"');
        let is_plain = |&(var, heap, _): &(Var, Heap, _)| {
            text(heap).filter(|_| survey.solution.points_to(var) == [heap]).map(|text| (var, text))
        };
        let is_enum = |class: Type| survey.supertypes(&whole.names[class]).iter().any(|it| it == "java.lang.Enum");
        let of_enum = |&(var, ..): &(Var, Field, Method)| match *survey.solution.points_to(var) {
            [heap] if survey.type_of(heap).is_some_and(is_enum) => Some((var, whole.names.heaps.get(heap)?)),
            _ => None,
        };
        let to_string = whole.names.signatures.find("java.lang.String toString()");
        let mut model = Model {
            label: facts.names.types.intern("<label>"),
            shadow: facts.names.types.intern("<shadow>"),
            element: facts.names.fields.intern(if has_pointers { POINTEE_FIELD } else { ELEMENT_FIELD }),
            call_back: facts.names.signatures.intern("<call back>"),
            to_string: to_string.filter(|&it| facts.lookup.iter().any(|row| row.1 == it)),
            constants: facts
                .alloc
                .iter()
                .filter_map(is_plain)
                .chain(facts.static_load.iter().filter_map(of_enum))
                .collect(),
            characters: FxHashMap::default(),
            fields_under: FxHashMap::default(),
            spots: IdVec::default(),
            spot_of: IdVec::default(),
            survey,
            matcher,
            facts,
        };
        model.facts.label_type.push((model.label,));
        // Without Lookup rows, calls are resolved by name, which one row would end.
        if !whole.lookup.is_empty() {
            model.define_functions();
        }
        model
    }

    pub fn new_heap(&mut self, purpose: &str, class: Type) -> Heap {
        let heaps = &mut self.facts.names.heaps;
        let heap = heaps.push_new(&[&format!("<{purpose} {}>", heaps.len())]);
        self.facts.heap_type.push((heap, class));
        heap
    }

    pub fn var(&mut self, spot: SpotId) -> Var {
        let var = new_var(&mut self.facts);
        *self.spot_of.grow_to(var) = Some(spot);
        var
    }

    pub fn allocate(&mut self, spot: SpotId, heap: Heap) -> Var {
        let var = self.var(spot);
        self.facts.alloc.push((var, heap, Some(self.spots[spot].method)));
        var
    }

    /// `result = base.signature()`
    pub fn call(&mut self, spot: SpotId, base: Var, signature: Signature, result: Var) -> Site {
        let site = new_site(&mut self.facts);
        self.facts.vcall.push((base, signature, site, self.spots[spot].method));
        self.facts.actual_return.push((site, result));
        site
    }

    /// A field that only rules know.
    pub fn part(&mut self, part: &str) -> Field {
        self.facts.names.fields.intern(&format!(".{part}"))
    }

    /// `to` gets the labels of `from`.
    pub fn carry(&mut self, to: Var, from: Var) {
        self.facts.filter.push((to, from, self.label));
    }

    pub fn characters_of(&mut self, method: Method) -> Var {
        *self.characters.entry(method).or_insert_with(|| new_var(&mut self.facts))
    }

    pub fn constant_argument(&self, values: &Values<'_>, index: u32) -> Option<&'a str> {
        self.constants.get(&values.arguments.iter().find(|argument| argument.0 == index)?.1).copied()
    }

    /// The shadow that the call returns.
    pub fn shadow(&mut self, values: &mut Values<'_>) -> Var {
        *values.shadow.get_or_insert_with(|| {
            let heap = self.new_heap("shadow", self.shadow);
            let var = self.allocate(values.spot, heap);
            self.facts.moves.extend(values.results.iter().map(|&result| (result, var)));
            var
        })
    }

    /// A variable with the objects of these and of all that shows in their text: elements, keys and `toString`.
    fn contents(&mut self, spot: SpotId, vars: &[Typed<'_>]) -> Var {
        let all = self.var(spot);
        self.facts.moves.extend(vars.iter().map(|&(var, _)| (all, var)));
        let fields = [self.element, self.part("key"), self.part("value")];
        self.facts.load.extend(fields.map(|field| (all, all, field)));
        if let Some(to_string) = self.to_string {
            self.call(spot, all, to_string, all);
        }
        all
    }

    /// A variable with the labels among those [`contents`](Self::contents).
    pub fn labels(&mut self, spot: SpotId, vars: &[Typed<'_>]) -> Var {
        let (labels, (texts, others)): (_, (Vec<_>, Vec<_>)) =
            (self.var(spot), vars.iter().partition(|(_, class)| *class == Some(STRING)));
        let contents = (!others.is_empty()).then(|| self.contents(spot, &others));
        texts.into_iter().map(|text| text.0).chain(contents).for_each(|var| self.carry(labels, var));
        labels
    }
}
