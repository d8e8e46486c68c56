//! Debug information: names and places in the source. A node is read when it is asked for, and may be missing.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::ir::Node;
use super::lex::{Cursor, Token, bare, unescape};
use crate::facts::{Id, IdVec};

/// Chains of scopes and types are followed this far, since damaged ones may be circular.
const LONGEST_CHAIN: usize = 64;

pub struct Debug<'t> {
    text: &'t str,
    nodes: IdVec<Node, Range<usize>>,
    structs: OnceLock<FxHashMap<String, Node>>,
}

pub fn node(token: &str) -> Option<Node> {
    token.strip_prefix('!')?.parse::<u32>().ok().map(|number| Node::new(number as usize))
}

impl<'t> Debug<'t> {
    pub fn new(text: &'t str) -> Self {
        Debug { text, nodes: IdVec::default(), structs: OnceLock::new() }
    }

    /// Takes note of a line `!7 = ..`.
    pub fn define(&mut self, line: Range<usize>) {
        let Some((name, body)) = self.text[line.clone()].split_once('=') else { return };
        let body = body.trim_ascii_start();
        let body = body.strip_prefix("distinct ").unwrap_or(body);
        if let Some(node) = node(name.trim_ascii_end()).filter(|node| node.index() < self.text.len()) {
            *self.nodes.grow_to(node) = line.end - body.len()..line.end;
        }
    }

    fn range(&self, node: Node) -> Range<usize> {
        self.nodes.get(node).cloned().unwrap_or_default()
    }

    pub fn source(&self, node: Node) -> &'t str {
        &self.text[self.range(node)]
    }

    /// The first token of each of these fields; empty for an absent one.
    fn fields<const N: usize>(&self, node: Node, keys: [&str; N]) -> [&'t str; N] {
        let (mut cursor, mut values) = (Cursor::new(self.text, self.range(node)), [""; N]);
        while cursor.token != Token::End && values.contains(&"") {
            let key = cursor.advance();
            if cursor.eat(":")
                && let Some(at) = keys.iter().position(|wanted| *wanted == key)
            {
                values[at] = cursor.advance();
            }
        }
        values
    }

    fn link(&self, from: Node, key: &str) -> Option<Node> {
        node(self.fields(from, [key])[0])
    }

    pub fn name(&self, node: Node) -> Option<Cow<'t, str>> {
        Some(unescape(bare(self.fields(node, ["name"])[0]))).filter(|name| !name.is_empty())
    }

    /// The variable of a `DIGlobalVariableExpression`.
    pub fn global_variable(&self, expression: Node) -> Option<Node> {
        self.link(expression, "var")
    }

    pub fn type_of(&self, variable: Node) -> Option<Node> {
        self.link(variable, "type")
    }

    /// The line of a location, variable or function, and the node that has its file.
    pub fn line(&self, at: Node) -> Option<(Node, u32)> {
        let [line, scope] = self.fields(at, ["line", "scope"]);
        let holder = if self.source(at).starts_with("!DILocation") { node(scope)? } else { at };
        // A fact file cannot hold the largest number.
        Some((holder, line.parse().ok().filter(|&line| line < u32::MAX).unwrap_or(0)))
    }

    pub fn file(&self, holder: Node) -> Option<Cow<'t, str>> {
        Some(unescape(bare(self.fields(self.link(holder, "file")?, ["filename"])[0])))
    }

    /// The function that declares a variable.
    pub fn function_of(&self, variable: Node) -> Option<Node> {
        let scopes = std::iter::successors(self.link(variable, "scope"), |&scope| self.link(scope, "scope"));
        scopes.take(LONGEST_CHAIN).find(|&scope| self.source(scope).starts_with("!DISubprogram"))
    }

    /// The struct, or the `typedef` of a nameless one, that has this name.
    pub fn structure(&self, tag: &str) -> Option<Node> {
        let index = || {
            let kinds = ["!DIDerivedType(tag: DW_TAG_typedef", "!DICompositeType(tag: DW_TAG_structure_type"];
            let of_kind =
                |kind| self.nodes.iter().map(|(node, _)| node).filter(move |&node| self.source(node).starts_with(kind));
            kinds
                .into_iter()
                .flat_map(of_kind)
                .map(|node| (bare(self.fields(node, ["name"])[0]).into(), node))
                .collect()
        };
        self.structs.get_or_init(index).get(tag).copied()
    }

    /// A type without its `typedef`s and qualifiers, with its tag and size in bits.
    fn underlying(&self, mut ty: Node) -> Option<(Node, &'t str, u64)> {
        for _ in 0..LONGEST_CHAIN {
            match self.fields(ty, ["tag", "size", "baseType"]) {
                [_, "", base] => ty = node(base)?,
                [tag, size, _] => return Some((ty, tag, size.parse().ok()?)),
            }
        }
        None
    }

    /// The size of what a variable is declared to point to, and whether that is a scalar.
    pub fn pointee(&self, variable: Node) -> Option<(u64, bool)> {
        let (pointer, ..) = self.underlying(self.type_of(variable)?).filter(|it| it.1 == "DW_TAG_pointer_type")?;
        let (_, tag, bits) = self.underlying(self.link(pointer, "baseType")?)?;
        Some((bits / 8, matches!(tag, "" | "DW_TAG_pointer_type")))
    }

    /// How the source names the member at a byte of a type, or of an array's element: `.next`, `.pairs[1].key`.
    pub fn member_path(&self, mut ty: Node, offset: u64) -> Option<String> {
        let (mut path, mut bit) = (String::new(), offset.checked_mul(8)?);
        for _ in 0..LONGEST_CHAIN {
            match self.underlying(ty)? {
                (_, _, size) if bit >= size => return None,
                (array, "DW_TAG_array_type", _) => {
                    ty = self.link(array, "baseType")?;
                    let (_, tag, size) = self.underlying(ty)?;
                    if !path.is_empty() && (bit > 0 || tag == "DW_TAG_structure_type") {
                        path += &format!("[{}]", bit.checked_div(size)?);
                    }
                    bit = bit.checked_rem(size)?;
                }
                (structure, "DW_TAG_structure_type", _) => {
                    let members = self.source(self.link(structure, "elements")?).split(['{', ',', ' ', '}']);
                    let members: Vec<_> = members.filter_map(node).collect();
                    let start = |member| self.fields(member, ["offset"])[0].parse().unwrap_or(0u64);
                    let member = members[members.partition_point(|&member| start(member) <= bit).checked_sub(1)?];
                    path.extend(self.name(member).map(|name| format!(".{name}")));
                    (ty, bit) = (self.link(member, "baseType")?, bit.checked_sub(start(member))?);
                }
                _ => break,
            }
        }
        Some(path).filter(|path| bit == 0 && !path.is_empty())
    }
}
