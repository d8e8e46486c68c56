//! The JDK is the largest body of bytecode at hand; `JAVA_HOME` chooses which one is tried.

#[path = "../../tests/common/mod.rs"]
mod common;

use rayon::prelude::*;

use super::class_path::ClassPath;
use super::classes::{Classes, Origin};
use super::entries::Entries;
use super::ledger::Ledger;
use super::{Jdk, Options, body_of};

#[test]
fn every_method_of_the_jdk_translates() {
    if Jdk::Default.home().is_err() {
        return common::skip("a JDK");
    }
    let found = ClassPath::open(&Options::default()).unwrap().classes;
    let names: Vec<_> = found.iter().map(|class| class.name.clone()).collect();
    let (classes, entries) = (Classes::new(found, Default::default()), Entries::default());
    let translate_class = |name: &std::sync::Arc<str>| {
        let class = classes.named(name);
        assert_eq!(classes[class].origin, Origin::Jdk, "{name}: {:?}", classes.check());
        let mut ledger = Ledger::default();
        for (method, _) in classes.members(class).filter(|(_, member)| member.is_concrete_method()) {
            assert_eq!(classes.method_spelled(&classes.spell(method)), Some(method));
            ledger.write_body(&classes, &body_of(&classes, &entries, method).unwrap_or_else(|error| panic!("{error}")));
        }
        ledger.facts.method_location.len()
    };
    let methods: usize = names.par_iter().map(translate_class).sum();
    println!("{methods} methods of {} classes", names.len());
    assert!(methods > 50_000, "only {methods} methods");
}
