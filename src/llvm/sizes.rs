//! Guessing what a heap object is from its size and its uses. Any guess is sound; a good one keeps fields apart.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::build::{MOST_WORDS, Size};
use super::debug::Debug;
use super::ir::{Body, Op, Operand, Operator, Value, Variable};
use super::types::{Shape, Ty};
use crate::facts::Step;

/// The size given to data of unknown length that follows a struct.
pub const PAYLOAD_BYTES: u64 = Step::ONWARDS as u64 / 2;

/// A number of bytes: the product of a constant, some parameters, and perhaps more.
#[derive(Clone, Debug)]
pub struct Factors {
    constant: u64,
    parameters: SmallVec<usize, 2>,
    has_more: bool,
}

/// What one function shows of an allocation.
#[derive(Clone, Debug)]
pub struct Guess {
    size: Factors,
    /// The largest type that the result is used as.
    viewed: Option<Ty>,
    /// The size of what the variable that takes the result is declared to point to, and whether that is a scalar.
    declared: Option<(u64, bool)>,
}

pub struct Hints<'m> {
    debug: &'m Debug<'m>,
    parameters: Vec<Value>,
    products: FxHashMap<Value, [Operand; 2]>,
    views: FxHashMap<Value, Ty>,
    variables: FxHashMap<Value, super::ir::Node>,
}

impl<'m> Hints<'m> {
    pub fn new(body: &Body, debug: &'m Debug<'m>) -> Self {
        let parameters = body.parameters.iter().map(|parameter| parameter.value).collect();
        let (products, views, variables) = Default::default();
        let mut hints = Hints { debug, parameters, products, views, variables };
        let mut results = rustc_hash::FxHashSet::default();
        for instruction in body.instructions() {
            let factors = match instruction.op {
                Op::Call(_) => {
                    results.extend(instruction.result);
                    continue;
                }
                Op::Arithmetic(Operator::Multiply, left, right) => [left, right],
                Op::Arithmetic(Operator::ShiftLeft, left, Operand::Integer(bits @ 0..32)) => {
                    [left, Operand::Integer(1 << bits)]
                }
                Op::Resize(source) => [source, Operand::Integer(1)],
                Op::Offset { base: Operand::Value(base), step, viewed: Some(ref ty), .. }
                    if results.contains(&base) =>
                {
                    if ty.is_aggregate() || step.stride != 0 {
                        let view = hints.views.entry(base).or_insert_with(|| ty.element().clone());
                        *view = std::cmp::max_by_key(&*view, ty.element(), |ty| ty.size).clone();
                    }
                    continue;
                }
                Op::Bind(local, Operand::Value(value)) if results.contains(&value) => {
                    if let Variable::Described(node) = body.variables[local] {
                        hints.variables.entry(value).or_insert(node);
                    }
                    continue;
                }
                _ => continue,
            };
            hints.products.extend(instruction.result.map(|result| (result, factors)));
        }
        hints
    }

    pub fn product(&self, operands: impl IntoIterator<Item = Operand>) -> Factors {
        const MOST_FACTORS: usize = 16;
        let mut product = Factors { constant: 1, parameters: SmallVec::new(), has_more: false };
        let mut pending: Vec<_> = operands.into_iter().collect();
        for _ in 0..MOST_FACTORS {
            match pending.pop() {
                None => return product,
                Some(Operand::Integer(factor @ 0..)) if let Some(all) = product.constant.checked_mul(factor as u64) => {
                    product.constant = all
                }
                Some(Operand::Value(value)) if let Some(factors) = self.products.get(&value) => pending.extend(factors),
                Some(Operand::Value(value)) if let Some(at) = self.parameters.iter().position(|&it| it == value) => {
                    product.parameters.push(at);
                }
                Some(_) => product.has_more = true,
            }
        }
        Factors { has_more: true, ..product }
    }

    /// For a call that allocates `size` bytes.
    pub fn guess(&self, size: Factors, result: Option<Value>) -> Guess {
        let viewed = result.and_then(|result| self.views.get(&result)).cloned();
        let declared = result.and_then(|result| self.debug.pointee(*self.variables.get(&result)?));
        Guess { size, viewed, declared }
    }

    /// For a call of a wrapper, inside which `inner` is known.
    pub fn guess_through(&self, inner: &Guess, argument: impl Fn(usize) -> Operand, result: Option<Value>) -> Guess {
        let constant = Operand::Integer(inner.size.constant.try_into().unwrap_or(-1));
        let more = inner.size.has_more.then_some(Operand::Plain);
        let size = self.product(inner.size.parameters.iter().map(|&at| argument(at)).chain([constant]).chain(more));
        let outer = self.guess(size, result);
        let viewed = outer.viewed.into_iter().chain(inner.viewed.clone()).max_by_key(|ty| ty.size);
        Guess { viewed, declared: outer.declared.or(inner.declared), ..outer }
    }
}

impl Factors {
    pub fn size(&self) -> Size {
        if self.has_more || !self.parameters.is_empty() {
            Size::MultipleOf(self.constant)
        } else {
            Size::Exactly(self.constant)
        }
    }
}

impl Guess {
    pub fn one_cell(size: Factors) -> Guess {
        Guess { size, viewed: None, declared: Some((1, true)) }
    }

    /// The type of the object's elements.
    pub fn element(&self, word: u64) -> Ty {
        let (bytes, largest) = (self.size.constant, MOST_WORDS * word);
        match (&self.viewed, self.declared) {
            (Some(ty), _) if let Some(Shape::Struct(fields)) = ty.shape() => {
                let is_flexible =
                    matches!(fields.last().and_then(|(_, last)| last.shape()), Some(Shape::Array(_, 0 | 1)));
                let payload = Ty::BYTE.array(PAYLOAD_BYTES);
                if is_flexible || !bytes.is_multiple_of(ty.size) { ty.followed_by(payload) } else { ty.clone() }
            }
            (Some(ty), _) if ty.size > 1 => ty.clone(),
            (_, Some((_, true))) => Ty::BYTE,
            _ if (2..=largest).contains(&bytes) => cells(bytes, word),
            (_, Some((declared, false))) if declared <= largest => cells(declared, word),
            (Some(ty), _) => ty.clone(),
            _ => cells(largest, word),
        }
    }
}

/// A struct of that size about which nothing else is known. In a small one, each `int` may be a field.
fn cells(bytes: u64, word: u64) -> Ty {
    let grain = if bytes <= 8 * word { word.min(4) } else { word };
    let fields = (0..bytes).step_by(grain as usize).map(|start| Ty::blank(grain.min(bytes - start)));
    Ty::structure(fields.collect(), true)
}
