//! Archives, folders, hierarchies and syntax at their limits and beyond them. None of this needs a JDK.

use std::fs;

use pointsto::jvm::{Jdk, Options};
use tempfile::TempDir;

use crate::assembler::*;
use crate::support::{
    assert_refused, assert_warns, extract, held, main_class, saved, tests, with_main, without_jdk, write_jar,
};

tests!(
    archives_nest_within_a_limit,
    archives_inflate_within_limits,
    entries_that_lie_or_overlap_are_refused,
    bulk_data_is_no_configuration,
    manifests_may_form_a_long_cycle,
    links_may_loop_and_multiply,
    a_truncated_image_is_refused,
    supertypes_may_form_cycles,
    hierarchies_are_deep_within_a_limit,
    a_class_has_many_members,
    arrays_have_dimensions_within_a_limit,
    methods_have_parameters_within_a_limit,
    annotations_nest_within_a_limit,
    defaults_of_annotations_may_hold_each_other,
    signatures_nest_without_a_limit,
    descriptors_nest_and_refer_to_themselves,
    a_damaged_descriptor_is_reported,
);

/// Where a header of an archive's index has an entry's sizes and the place of its data.
const PACKED_SIZE_AT: usize = 20;
const SIZE_AT: usize = 24;
const OFFSET_AT: usize = 42;

/// A `Main` whose `main` keeps what `write` leaves on the stack.
fn keeping(write: impl FnOnce(&mut Class) -> Vec<u8>) -> Entry {
    let (mut class, keep) = main_class();
    let code = [write(&mut class), keep, vec![RETURN]].concat();
    with_main(class, &code, &[])
}

fn plain() -> Entry {
    keeping(|class| class.op(NEW, OBJECT))
}

#[track_caller]
fn assert_keeps_one(options: &Options) {
    assert_eq!(held(options, "out").len(), 1);
}

/// Changes a number in the index of `app.jar`, for each entry whose path has that `end`.
fn claim(options: &Options, end: &str, field: usize, value: u32) {
    let mut bytes = fs::read(&options.inputs[0]).unwrap();
    let mut jar = zip::ZipArchive::new(fs::File::open(&options.inputs[0]).unwrap()).unwrap();
    for entry in 0..jar.len() {
        let entry = jar.by_index_raw(entry).unwrap();
        if entry.name_raw().ends_with(end.as_bytes()) {
            bytes[entry.central_header_start() as usize + field..][..4].copy_from_slice(&value.to_le_bytes());
        }
    }
    fs::write(&options.inputs[0], bytes).unwrap();
}

fn archives_nest_within_a_limit() {
    let nested = |depth| (1..depth).fold(plain(), |inner, _| ("inner.jar".to_owned(), jar(&[inner])));
    assert_keeps_one(&saved(&[nested(4)]).1);
    assert_refused(&saved(&[nested(5)]).1, &["app.jar!/inner.jar!/", "limit of 4"]);
}

fn archives_inflate_within_limits() {
    // The sizes are judged before anything is inflated, so it is enough to claim them.
    let cases = [
        (".class", 1, 65, "64 MiB"),
        (".jar", 1, 600, "512 MiB"),
        (".jar", 5, 500, "2 GiB"),
        (".class", 40, 60, "100 times"),
        (".txt", 40, 60, "100 times"),
    ];
    for (end, count, mebibytes, limit) in cases {
        let entries: Vec<_> = (0..count).map(|number| (format!("{number}{end}"), jar(&[plain()]))).collect();
        let (_folder, options) = saved(&entries);
        claim(&options, end, SIZE_AT, mebibytes << 20);
        assert_refused(&options, &["app.jar", limit]);
        if count > 1 {
            let (_folder, user) = saved(&[plain()]);
            assert_refused(&Options { libraries: options.inputs, ..user }, &["app.jar", limit]);
        }
    }
}

fn entries_that_lie_or_overlap_are_refused() {
    let (_folder, options) = saved(&[("Main.class".to_owned(), vec![0; 1 << 20])]);
    claim(&options, ".class", SIZE_AT, 100);
    assert_refused(&options, &["app.jar!/Main.class", "as a jar"]);

    let entries: Vec<_> = (0..100).map(|number| text(&format!("{number}.class"), "")).collect();
    let (_folder, options) = saved(&entries);
    claim(&options, ".class", OFFSET_AT, 0);
    claim(&options, ".class", PACKED_SIZE_AT, 1000);
    assert_refused(&options, &["app.jar", "overlap"]);
}

fn bulk_data_is_no_configuration() {
    let main = keeping(|class| {
        let for_name = class.op(INVOKESTATIC, "java/lang/Class.forName(Ljava/lang/String;)Ljava/lang/Class;");
        [vec![ALOAD_0, ICONST_0, AALOAD], for_name].concat()
    });
    let (_folder, options) = saved(&[main, text("names.txt", "Main"), text("weights.xml", "")]);
    claim(&options, ".xml", SIZE_AT, 100 << 20);
    assert!(held(&options, "out").contains(&"<class Main>".to_owned()));
}

fn manifests_may_form_a_long_cycle() {
    const JARS: usize = 2000;
    let manifest = |next: usize| text("META-INF/MANIFEST.MF", &format!("Class-Path: app.jar {}.jar\n", next % JARS));
    let (folder, options) = saved(&[plain(), manifest(0)]);
    (0..JARS).for_each(|number| _ = write_jar(&folder.path().join(format!("{number}.jar")), &[manifest(number + 1)]));
    assert_eq!(extract(&options).files().len(), 1 + JARS);
}

fn links_may_loop_and_multiply() {
    #[cfg(unix)]
    {
        const LEVELS: usize = 30;
        let folder = TempDir::new().unwrap();
        let level = |number: usize| folder.path().join(number.to_string());
        let link = |from: usize, name: &str, to| std::os::unix::fs::symlink(to, level(from).join(name)).unwrap();
        (0..=LEVELS).for_each(|number| fs::create_dir(level(number)).unwrap());
        for number in 0..LEVELS {
            ["left", "right"].into_iter().for_each(|name| link(number, name, level(number + 1)));
        }
        link(LEVELS, "back", level(0));
        link(0, "itself", "itself".into());
        link(0, "dangling", "gone".into());
        fs::write(level(LEVELS).join("Main.class"), plain().1).unwrap();
        assert_keeps_one(&without_jdk(level(0)));
        link(0, "Lost.class", "gone".into());
        assert_refused(&without_jdk(level(0)), &["Lost.class"]);
    }
}

fn a_truncated_image_is_refused() {
    let mut maker = Class::new("a/Maker", OBJECT);
    let make = [maker.op(NEW, OBJECT), vec![ARETURN]].concat();
    maker.method(STATIC, &format!("make(){ANY}"), &make);
    let maker = [maker.entry()];
    let (home, options) = saved(&[keeping(|class| class.op(INVOKESTATIC, &format!("a/Maker.make(){ANY}")))]);
    let options = Options { jdk: Jdk::Home(home.path().to_owned()), ..options };
    fs::create_dir(home.path().join("lib")).unwrap();
    for image in [image(&maker, false), image(&maker, true)] {
        for length in 0..image.len() {
            fs::write(home.path().join("lib/modules"), &image[..length]).unwrap();
            assert_refused(&options, &["cut short", "modules"]);
        }
        fs::write(home.path().join("lib/modules"), &image).unwrap();
        assert_keeps_one(&options);
    }
}

/// Types `T0` to `Tn`, of which `main` has `T0` run `get`. Each extends the next; the last has `get`, and extends `top`.
fn chain(length: usize, flags: u16, top: Option<&str>) -> Vec<Entry> {
    let link = |number: usize| {
        let (next, is_last) = (format!("T{}", number + 1), number + 1 == length);
        let parent = if is_last { top } else { Some(&*next) };
        let mut class = Class::new(&format!("T{number}"), parent.filter(|_| flags != INTERFACE).unwrap_or(OBJECT));
        parent.filter(|_| flags == INTERFACE).inspect(|parent| class.implement(parent));
        class.flags = flags;
        if is_last {
            class.method(PUBLIC, &format!("get(){ANY}"), &[ALOAD_0, ARETURN]);
        }
        class.entry()
    };
    let main = keeping(|class| {
        if flags == INTERFACE {
            class.implement("T0")
        } else {
            class.superclass = class.class("T0")
        }
        [class.op(NEW, "Main"), class.op(CHECKCAST, "T0"), class.op(INVOKEVIRTUAL, &format!("T0.get(){ANY}"))].concat()
    });
    (0..length).map(link).chain([main]).collect()
}

fn supertypes_may_form_cycles() {
    for (length, flags) in [(1, PUBLIC), (1, INTERFACE), (300, PUBLIC), (300, INTERFACE)] {
        let (_folder, options) = saved(&chain(length, flags, Some("T0")));
        assert_keeps_one(&options);
        assert!(held(&Options { library: true, ..options }, "out").contains(&"<entry Main>".to_owned()));
    }
}

fn hierarchies_are_deep_within_a_limit() {
    for flags in [PUBLIC, INTERFACE] {
        assert_keeps_one(&saved(&chain(1500, flags, None)).1);
        let mut classes = chain(20_000, flags, (flags == INTERFACE).then_some("T0"));
        let (_folder, whole) = saved(&classes);
        assert_refused(&whole, &["app.jar!/Main.class", "limit of 10,000"]);
        let (_folder, user) = saved(&[classes.pop().unwrap()]);
        assert_refused(&Options { libraries: whole.inputs, ..user }, &["Main.class", "limit of 10,000"]);
    }
}

fn a_class_has_many_members() {
    const METHODS: usize = 15_000;
    let main = keeping(|class| {
        for number in 0..METHODS {
            let next = class.op(INVOKESTATIC, &format!("Main.m{}(){ANY}", number + 1));
            let code = class.code(&[next, vec![ARETURN]].concat(), &[], &[]);
            let annotations = class.annotated("Marked", b"I\0\x01");
            class.declare(STATIC, &format!("m{number}(){ANY}"), &[code, annotations]);
        }
        let last = [class.op(NEW, OBJECT), vec![ARETURN]].concat();
        class.method(STATIC, &format!("m{METHODS}(){ANY}"), &last);
        class.op(INVOKESTATIC, &format!("Main.m0(){ANY}"))
    });
    assert_keeps_one(&saved(&[main]).1);
}

fn arrays_have_dimensions_within_a_limit() {
    let native = |dimensions: usize| {
        keeping(|class| {
            let signature = format!("make(){}LMain;", "[".repeat(dimensions));
            class.declare(STATIC | NATIVE, &signature, &[]);
            class.op(INVOKESTATIC, &format!("Main.{signature}"))
        })
    };
    assert_keeps_one(&saved(&[native(255)]).1);
    assert_refused(&saved(&[native(256)]).1, &["Main.class", "descriptor is malformed"]);
    let nested = format!("{}Main{}", "[L".repeat(20_000), ";".repeat(20_000));
    assert_warns(&saved(&[keeping(|class| class.op(LDC_W, &nested))]).1, &["not found"]);
}

fn methods_have_parameters_within_a_limit() {
    let taking = |count: usize| {
        keeping(|class| {
            let signature = format!("first({}){ANY}", "LMain;".repeat(count));
            class.method(STATIC, &signature, &[ALOAD_0, ARETURN]);
            [class.op(NEW, "Main"), vec![DUP; count - 1], class.op(INVOKESTATIC, &format!("Main.{signature}"))].concat()
        })
    };
    assert_keeps_one(&saved(&[taking(255)]).1);
    assert_refused(&saved(&[taking(256)]).1, &["Main.class", "255 parameters"]);
}

fn annotations_nest_within_a_limit() {
    let nested = |depth: usize| {
        keeping(|class| {
            let annotations = class.annotated("Marked", &[&b"[\0\x01".repeat(depth)[..], b"I\0\x01"].concat());
            class.attributes.push(annotations);
            class.op(NEW, OBJECT)
        })
    };
    assert_keeps_one(&saved(&[nested(64)]).1);
    assert_refused(&saved(&[nested(100_000)]).1, &["Main.class", "limit of 64"]);
}

fn defaults_of_annotations_may_hold_each_other() {
    let mut marked = Class::new("Marked", OBJECT);
    marked.flags = INTERFACE;
    for number in 0..100 {
        let itself = [b"@".to_vec(), marked.annotation("Marked", b"I\0\x01")].concat();
        let default = marked.attribute("AnnotationDefault", &itself);
        marked.declare(ABSTRACT, &format!("e{number}()LMarked;"), &[default]);
    }
    let main = keeping(|class| {
        let annotations = class.annotated("Marked", b"I\0\x01");
        class.attributes.push(annotations);
        let get = class.op(INVOKEVIRTUAL, &format!("java/lang/Class.getAnnotations()[{ANY}"));
        let element = class.op(INVOKEVIRTUAL, "Marked.e7()LMarked;");
        [class.op(LDC_W, "Main"), get, vec![ICONST_0, AALOAD], element.repeat(10)].concat()
    });
    assert_keeps_one(&saved(&[main, marked.entry()]).1);
}

fn signatures_nest_without_a_limit() {
    let (mut class, keep) = main_class();
    let signature = class.signature(&format!("({}{})V", "LMain<".repeat(8000), ">;".repeat(8000)));
    let code = class.code(&[vec![ALOAD_0], keep, vec![RETURN]].concat(), &[], &[]);
    class.declare(STATIC, "take(LMain;)V", &[code, signature]);
    assert_eq!(held(&saved(&[class.entry()]).1, "out"), ["<entry Main>"]);
}

fn descriptors_nest_and_refer_to_themselves() {
    let (mut class, keep) = main_class();
    class.method(PUBLIC, "setItem(LMain;)V", &[vec![ALOAD, 1], keep, vec![RETURN]].concat());
    let beans = format!(
        r#"<beans>
          <bean id="a" parent="a" factory-bean="a" factory-method="a"/>
          <bean id="b" parent="b" class="Main"><property name="item">{}<ref bean="b"/>{}</property></bean>
        </beans>"#,
        "<list>".repeat(50_000),
        "</list>".repeat(50_000)
    );
    assert_eq!(held(&saved(&[class.entry(), text("beans.xml", &beans)]).1, "out"), ["<bean Main>"]);
}

fn a_damaged_descriptor_is_reported() {
    assert_warns(&saved(&[plain(), text("WEB-INF/web.xml", "")]).1, &["web.xml", "no valid XML"]);
    let (_folder, options) = saved(&[plain(), text("beans.xml", "<beans></beans>")]);
    claim(&options, ".xml", SIZE_AT, 3);
    assert_refused(&options, &["app.jar!/beans.xml", "as a jar"]);
}
