//! How a rule names a value of a call or a method, such as `0`, `this[]` or `functions()`.

/// The value that an operand starts from.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Root {
    This,
    Result,
    Argument(u32),
    /// The arguments from that one on, other than functions.
    Arguments(u32),
    /// The arguments whose type is a functional interface of the JDK.
    Functions,
    /// All the characters and bytes that the calling method handles.
    Characters,
    /// A place that the whole program shares.
    Static,
    /// Inside the method: one parameter, or all.
    Parameter(Option<u32>),
    /// Inside the method: what it returns.
    Return,
}

/// A step from a value to one that it holds.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Access {
    /// `[]`, or `[1]` for those under the key that argument 1 gives.
    Elements(Option<u32>),
    /// `.name`, a part that only rules know.
    Part(String),
    /// `.*`, the application's fields at any depth.
    Fields,
    /// `()` or `(1)`: what a function returns when read, and its parameters when written.
    Call(Option<u32>),
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Operand {
    pub root: Root,
    pub path: Vec<Access>,
}

/// The most steps after the root.
const LONGEST_PATH: usize = 4;

impl Operand {
    pub const HELP: &str = "write `result`, `this`, an argument's number from 0, `args`, `parameter 0`, `parameters` \
                            or `return`; `[]` after one of them means its elements";

    pub fn plain(root: Root) -> Operand {
        Operand { root, path: Vec::new() }
    }

    pub fn parse(text: &str) -> Option<Operand> {
        let text = text.trim();
        let root_end = text.find("..").map(|dots| dots + 2).or(text.find(['[', '.', '('])).unwrap_or(text.len());
        let (root, mut rest) = text.split_at(root_end);
        let root = match root {
            "this" => Root::This,
            "result" => Root::Result,
            "args" => Root::Arguments(0),
            "functions" => Root::Functions,
            "characters" => Root::Characters,
            "static" => Root::Static,
            "parameters" => Root::Parameter(None),
            "return" => Root::Return,
            _ => match (root.strip_prefix("parameter "), root.strip_suffix("..")) {
                (Some(index), _) => Root::Parameter(Some(index.parse().ok()?)),
                (_, Some(first)) => Root::Arguments(first.parse().ok()?),
                _ => Root::Argument(root.parse().ok()?),
            },
        };
        let mut path = Vec::new();
        while !rest.is_empty() && path.len() < LONGEST_PATH {
            let access;
            (access, rest) = Access::parse(rest)?;
            path.push(access);
        }
        rest.is_empty().then_some(Operand { root, path })
    }

    /// Its path, less the name of a static place, which is part of the root.
    pub fn steps(&self) -> &[Access] {
        match (&self.root, &self.path[..]) {
            (Root::Static, [Access::Part(_), rest @ ..]) => rest,
            (_, path) => path,
        }
    }

    /// Whether it names a value inside the method, rather than at its calls.
    pub fn is_inside(&self) -> bool {
        matches!(self.root, Root::Parameter(_) | Root::Return)
    }
}

impl Access {
    fn parse(text: &str) -> Option<(Access, &str)> {
        let enclosed = |open: char, close: char| {
            let (index, rest) = text.strip_prefix(open)?.split_once(close)?;
            Some((if index.is_empty() { None } else { Some(index.parse().ok()?) }, rest))
        };
        if let Some((key, rest)) = enclosed('[', ']') {
            return Some((Access::Elements(key), rest));
        }
        if let Some((index, rest)) = enclosed('(', ')') {
            return Some((Access::Call(index), rest));
        }
        let named = text.strip_prefix('.')?;
        match named.split_at(named.find(['[', '.', '(']).unwrap_or(named.len())) {
            ("*", rest) => Some((Access::Fields, rest)),
            (name, rest) => (!name.is_empty()).then(|| (Access::Part(name.to_owned()), rest)),
        }
    }
}
