//! Bootstrap methods of the program's own, which javac never calls for.

use std::fs;

use pointsto::jvm::Options;
use tempfile::TempDir;

use crate::support::{assert_refused, extract, solve, tests, without_jdk};

tests!(own_bootstrap_methods_run, a_constant_that_needs_itself_is_refused);

const LEADING: &str = "Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Object;";
const STATIC: u8 = 0x09;
const VARARGS: u8 = 0x80;

/// The entries of a constant pool.
#[derive(Default)]
struct Pool(Vec<Vec<u8>>);

impl Pool {
    fn add(&mut self, entry: &[u8]) -> u8 {
        self.0.push(entry.to_vec());
        self.0.len() as u8
    }

    fn text(&mut self, text: &str) -> u8 {
        self.add(&[&[1, 0, text.len() as u8], text.as_bytes()].concat())
    }

    /// An entry that refers to a text: a class (7) or a string (8).
    fn named(&mut self, tag: u8, text: &str) -> u8 {
        let text = self.text(text);
        self.add(&[tag, 0, text])
    }

    /// A method (10) of the class `owner`, or a constant (17) or call site (18) of the bootstrap method `owner`.
    fn member(&mut self, tag: u8, owner: u8, name: &str, descriptor: &str) -> u8 {
        let (name, descriptor) = (self.text(name), self.text(descriptor));
        let both = self.add(&[12, 0, name, 0, descriptor]);
        self.add(&[tag, 0, owner, 0, both])
    }

    fn method(&mut self, flags: u8, name: &str, descriptor: &str, code: &[u8]) -> Vec<u8> {
        let ([name, descriptor, attribute], length) =
            ([name, descriptor, "Code"].map(|it| self.text(it)), code.len() as u8);
        let head =
            [0, flags, 0, name, 0, descriptor, 0, 1, 0, attribute, 0, 0, 0, length + 12, 0, 4, 0, 4, 0, 0, 0, length];
        [&head, code, &[0; 4]].concat()
    }
}

/// `main` passes a dynamic constant to `take`, and has a call site that `link` links. The constant's bootstrap method,
/// `first`, returns its first static argument: a string, or else the constant itself.
fn program(is_cyclic: bool) -> (TempDir, Options) {
    let mut pool = Pool::default();
    let [this, object] = ["Linked", "java/lang/Object"].map(|name| pool.named(7, name));
    let first = format!("({LEADING}[Ljava/lang/Object;)Ljava/lang/Object;");
    let link = format!("({LEADING})Ljava/lang/invoke/CallSite;");
    let [first_handle, link_handle] = [("first", &first), ("link", &link)].map(|(name, descriptor)| {
        let method = pool.member(10, this, name, descriptor);
        pool.add(&[15, 6, 0, method])
    });
    let constant = pool.member(17, 0, "constant", "Ljava/lang/Object;");
    let (site, take) = (pool.member(18, 1, "site", "()V"), pool.member(10, this, "take", "(Ljava/lang/Object;)V"));
    let argument = if is_cyclic { constant } else { pool.named(8, "given") };
    let methods = [
        // ldc, invokestatic, invokedynamic, return
        pool.method(
            STATIC,
            "main",
            "([Ljava/lang/String;)V",
            &[0x12, constant, 0xb8, 0, take, 0xba, 0, site, 0, 0, 0xb1],
        ),
        pool.method(STATIC, "take", "(Ljava/lang/Object;)V", &[0xb1]),
        // aload_3, iconst_0, aaload, areturn
        pool.method(STATIC | VARARGS, "first", &first, &[0x2d, 0x03, 0x32, 0xb0]),
        // aconst_null, areturn
        pool.method(STATIC, "link", &link, &[0x01, 0xb0]),
    ];
    let table = pool.text("BootstrapMethods");
    let class = [
        &[0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 55, 0, pool.0.len() as u8 + 1][..],
        &pool.0.concat(),
        &[0, 0x21, 0, this, 0, object, 0, 0, 0, 0, 0, methods.len() as u8],
        &methods.concat(),
        &[0, 1, 0, table, 0, 0, 0, 12, 0, 2, 0, first_handle, 0, 1, 0, argument, 0, link_handle, 0, 0],
    ];
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("Linked.class"), class.concat()).unwrap();
    let options = without_jdk(folder.path());
    (folder, options)
}

fn own_bootstrap_methods_run() {
    let (_folder, options) = program(false);
    let facts = extract(&options).into_facts();
    let solution = solve(&facts, "context-insensitive");
    let taken = facts.names.vars.find("<Linked: void take(java.lang.Object)>/$arg0").unwrap();
    assert_eq!(solution.points_to(taken).iter().map(|&heap| &facts.names[heap]).collect::<Vec<_>>(), ["\"given\""]);
    assert!(solution.reachable().iter().any(|&method| facts.names[method].contains(" link(")));
    let gaps = solution.unresolved().iter().filter(|row| row.kind == "invokedynamic");
    assert_eq!(gaps.map(|row| &*row.detail).collect::<Vec<_>>(), ["Linked.link for `site`"]);
}

fn a_constant_that_needs_itself_is_refused() {
    let (_folder, options) = program(true);
    assert_refused(&options, &["Linked.class", "cycle"]);
}
