//! The tokens of textual IR, and a cursor over one statement.

use std::borrow::Cow;
use std::ops::Range;

use logos::{Lexer, Logos};

/// Free text is left to callbacks: the generated code takes a stack frame for each comment and non-ASCII character.
#[derive(Logos, Clone, Copy, PartialEq, Eq, Debug)]
#[logos(skip r"[ \t\r\n]+")]
pub enum Token {
    #[regex(r"%[-a-zA-Z$._0-9]+")]
    #[token("%\"", closing_quote)]
    Local,
    #[regex(r"@[-a-zA-Z$._0-9]+")]
    #[token("@\"", closing_quote)]
    Global,
    #[regex(r"![-a-zA-Z$._0-9\\]*")]
    Metadata,
    /// A keyword, a number, a label, an attribute group or a debug record.
    #[regex(r"[-+#a-zA-Z$._0-9]+")]
    Word,
    #[token("\"", closing_quote)]
    Quoted,
    /// The cursor skips it.
    #[token(";", rest_of_line)]
    Comment,
    #[regex(r"[(\[{<]")]
    Open,
    #[regex(r"[)\]}>]")]
    Close,
    #[regex(r"[,=*:|^]")]
    Mark,
    Stray,
    End,
}

fn closing_quote(lexer: &mut Lexer<Token>) -> bool {
    let rest = lexer.remainder().as_bytes();
    memchr::memchr2(b'"', b'\n', rest).filter(|&end| rest[end] == b'"').map(|end| lexer.bump(end + 1)).is_some()
}

fn rest_of_line(lexer: &mut Lexer<Token>) {
    let rest = lexer.remainder().as_bytes();
    lexer.bump(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
}

/// What is wrong, at which byte of the module.
#[derive(Debug)]
pub struct Fault {
    pub at: usize,
    pub problem: String,
    pub remedy: &'static str,
}

impl Fault {
    /// For text that no compiler writes.
    pub fn new(at: usize, problem: impl Into<String>) -> Fault {
        let remedy = "give the whole output of `clang -S -emit-llvm -g`; `opt -S` rewrites other IR in that form";
        Fault { at, problem: problem.into(), remedy }
    }
}

pub type Parsed<T> = Result<T, Fault>;

/// How deep types and constants may nest. C promises 63 levels of structs, and each may be an array.
pub const DEEPEST: u32 = 256;

#[derive(Clone)]
pub struct Cursor<'t> {
    lexer: Lexer<'t, Token>,
    start: usize,
    depth: u32,
    pub token: Token,
    pub text: &'t str,
}

impl<'t> Cursor<'t> {
    pub fn new(module: &'t str, range: Range<usize>) -> Self {
        let (start, lexer) = (range.start, Token::lexer(&module[range]));
        let mut cursor = Cursor { lexer, start, depth: 0, token: Token::End, text: "" };
        cursor.advance();
        cursor
    }

    /// Moves on, and gives the text of the token that was current.
    pub fn advance(&mut self) -> &'t str {
        let next = self.lexer.find(|token| *token != Ok(Token::Comment));
        self.token = next.map_or(Token::End, |token| token.unwrap_or(Token::Stray));
        std::mem::replace(&mut self.text, if self.token == Token::End { "" } else { self.lexer.slice() })
    }

    pub fn position(&self) -> usize {
        self.start + self.lexer.span().start
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.text == text;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expected(&self, what: &str) -> Fault {
        let found: String = self.text.chars().take(40).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
        let found = if self.token == Token::End { "the end of the statement".into() } else { format!("`{found}`") };
        self.fault(format!("expected {what}, but found {found}"))
    }

    pub fn fault(&self, problem: impl Into<String>) -> Fault {
        Fault::new(self.position(), problem)
    }

    pub fn number(&mut self) -> Parsed<u64> {
        let number = self.text.parse().map_err(|_| self.expected("a number"))?;
        self.advance();
        Ok(number)
    }

    /// Skips one token, or a bracket with all that it encloses.
    pub fn skip(&mut self) {
        let mut open = 0usize;
        loop {
            match self.token {
                Token::Open => open += 1,
                Token::Close => open = open.saturating_sub(1),
                Token::End => return,
                _ => {}
            }
            self.advance();
            if open == 0 {
                return;
            }
        }
    }

    /// Skips an attribute or flag, with its arguments in parentheses.
    pub fn skip_attribute(&mut self) {
        self.skip();
        if self.text == "(" {
            self.skip();
        }
    }

    /// Reads items that are separated by commas, up to and including `close`.
    pub fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
    }

    /// Runs a parser that may call itself, without letting the input overflow the stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= DEEPEST {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn too_deep(&self) -> Fault {
        let fault = self.fault(format!("this type or constant is nested more than {DEEPEST} deep"));
        Fault { remedy: "flatten it in the source, or leave this file out so that it counts as unknown code", ..fault }
    }
}

/// A name without its sigil and its quotes.
pub fn bare(token: &str) -> &str {
    token.strip_prefix(['%', '@']).unwrap_or(token).trim_matches('"')
}

/// The text behind the escapes `\\` and `\C3`.
pub fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let encoded = text.replace('%', "%25").replace("\\\\", "%5C").replace('\\', "%");
    percent_encoding::percent_decode_str(&encoded).decode_utf8_lossy().into_owned().into()
}
