//! Programs that need no compiler: a few classes with annotations and signatures, and methods of random statements.

use super::assembler::*;
use crate::driver::Rng;

const TYPES: [&str; 8] =
    ["p/Base", "p/Leaf", "p/Task", "p/Gone", "[Lp/Leaf;", "java/lang/Class", "java/lang/StringBuilder", OBJECT];
const TEXTS: [&str; 5] = ["p.Leaf", "p.", "run", "item", "[Lp.Leaf;"];
const SLOTS: usize = 4;

/// Calls and fields, most of which have a model. `#` stands for a reference, `S` for a string and `C` for a class.
const MEMBERS: [(u8, &str); 28] = [
    (INVOKEVIRTUAL, "p/Task.run(#)#"),
    (INVOKESPECIAL, "p/Base.run(#)#"),
    (INVOKESTATIC, "p/Base.outside(#)#"),
    (INVOKEVIRTUAL, "p/Gone.find(C#)#"),
    (INVOKEVIRTUAL, "java/lang/Object.getClass()C"),
    (INVOKEVIRTUAL, "java/lang/Object.clone()#"),
    (INVOKESTATIC, "java/lang/Class.forName(S)C"),
    (INVOKEVIRTUAL, "java/lang/Class.newInstance()#"),
    (INVOKEVIRTUAL, "java/lang/Class.getMethod(S[C)Ljava/lang/reflect/Method;"),
    (INVOKEVIRTUAL, "java/lang/Class.getDeclaredFields()[Ljava/lang/reflect/Field;"),
    (INVOKEVIRTUAL, "java/lang/Class.getDeclaredClasses()[C"),
    (INVOKEVIRTUAL, "java/lang/Class.getAnnotation(C)#"),
    (INVOKEVIRTUAL, "java/lang/reflect/Method.invoke(#[#)#"),
    (INVOKEVIRTUAL, "java/lang/reflect/Field.get(#)#"),
    (INVOKESTATIC, "java/lang/reflect/Proxy.newProxyInstance(#[C#)#"),
    (INVOKESTATIC, "java/lang/reflect/Array.newInstance(C[I)#"),
    (INVOKEVIRTUAL, "java/lang/invoke/MethodHandles$Lookup.findVirtual(CS#)#"),
    (INVOKEVIRTUAL, "java/lang/invoke/MethodHandle.invoke(##)#"),
    (INVOKEVIRTUAL, "java/lang/String.concat(S)S"),
    (INVOKEVIRTUAL, "java/lang/StringBuilder.append(S)Ljava/lang/StringBuilder;"),
    (INVOKEVIRTUAL, "java/lang/StringBuilder.toString()S"),
    (INVOKEVIRTUAL, "java/lang/ThreadLocal.get()#"),
    (INVOKEVIRTUAL, "java/io/ObjectInputStream.readObject()#"),
    (INVOKESTATIC, "java/util/ServiceLoader.load(C)#"),
    (INVOKEVIRTUAL, "java/util/Iterator.next()#"),
    (INVOKESTATIC, "java/util/Arrays.copyOf([#C)#"),
    (GETFIELD, "p/Base.item:#"),
    (GETSTATIC, "p/Base.shared:#"),
];

/// The member in full, and how many parameters it has.
fn expand(member: &str) -> (String, usize) {
    let (name, types) = member.split_at(member.find(['(', ':']).unwrap());
    let (parameters, result) = types.split_at(types.find(')').map_or(1, |end| end + 1));
    let full =
        |types: &str| types.replace('S', "Ljava/lang/String;").replace('C', "Ljava/lang/Class;").replace('#', ANY);
    let result = if result.ends_with(';') { result.to_owned() } else { full(result) };
    (format!("{name}{}{result}", full(parameters)), parameters.matches(['#', 'S', 'C', 'I']).count())
}

/// Code that pushes one reference.
fn expression(class: &mut Class, rng: &mut Rng, depth: u8) -> Vec<u8> {
    let type_ = rng.choice(TYPES).unwrap();
    let kind = rng.u8(..if depth == 0 { 6 } else { 20 });
    let mut operands =
        |count, rng: &mut Rng| -> Vec<u8> { (0..count).flat_map(|_| expression(class, rng, depth - 1)).collect() };
    match kind {
        0 | 1 => vec![ALOAD, rng.usize(..SLOTS) as u8],
        2 => class.op(NEW, type_),
        3 => class.op(LDC_W, type_),
        4 => class.load_text(rng.choice(TEXTS).unwrap()),
        5 => vec![ACONST_NULL],
        6 => [operands(1, rng), class.op(CHECKCAST, type_)].concat(),
        7 => [operands(1, rng), vec![ICONST_0, AALOAD]].concat(),
        8 => {
            let element = operands(1, rng);
            [vec![ICONST_1], class.op(ANEWARRAY, type_), vec![DUP, ICONST_0], element, vec![AASTORE]].concat()
        }
        9 => {
            let (first, second) = (operands(1, rng), operands(1, rng));
            [maybe_skip(first.len() as isize + 3), first, jump(GOTO, second.len() as isize + 3), second].concat()
        }
        10 => {
            let (captured, run) = (operands(1, rng), class.method_type(&expand("(#)#").0));
            let target = class.static_handle(&expand(rng.choice(MEMBERS[..26].iter()).unwrap().1).0);
            let factory = "java/lang/invoke/LambdaMetafactory.metafactory()V";
            [captured, class.invoke_dynamic(&expand("run(#)Lp/Task;").0, factory, &[run, target, run])].concat()
        }
        11 => {
            let (pieces, recipe) = (operands(2, rng), [class.string("p.\u{1}\u{2}\u{1}"), class.string("Leaf")]);
            let factory = rng.choice(["java/lang/invoke/StringConcatFactory.make()V", "p/Base.link()V"]).unwrap();
            [pieces, class.invoke_dynamic(&expand("join(#S)S").0, factory, &recipe)].concat()
        }
        12 => {
            let (outside, argument) = (expand("p/Base.outside(#)#").0, class.class(type_));
            let (handle, inner) = (class.static_handle(&outside), class.dynamic("inner:J", &outside, &[argument]));
            let bootstrap = "java/lang/invoke/ConstantBootstraps.invoke()V";
            instruction(LDC_W, class.dynamic(&expand("outer:#").0, bootstrap, &[handle, inner]))
        }
        _ => {
            let (opcode, member) = rng.choice(MEMBERS).unwrap();
            let (member, parameters) = expand(member);
            let receivers = usize::from(!matches!(opcode, INVOKESTATIC | GETSTATIC));
            [operands(receivers + parameters, rng), class.op(opcode, &member)].concat()
        }
    }
}

/// A `Code` attribute whose statements leave the stack empty, so that any may follow any other.
fn code(class: &mut Class, rng: &mut Rng) -> Vec<u8> {
    let (mut code, mut starts, mut jumps) = (Vec::new(), Vec::new(), Vec::new());
    // Where a statement takes its value from the stack, as a handler or subroutine must.
    let mut receivers = Vec::new();
    for _ in 0..rng.usize(1..12) {
        starts.push(code.len());
        let kind = rng.u8(..12);
        if kind > 1 {
            code.extend(expression(class, rng, 3));
            receivers.push(code.len());
        }
        jumps.extend((kind < 4).then_some(code.len()));
        code.extend(match kind {
            0 => jump(GOTO, 0),
            1 => jump(JSR, 0),
            2 | 3 => jump(IFNULL, 0),
            4 => class.op(PUTSTATIC, &expand("p/Base.shared:#").0),
            5 => [expression(class, rng, 1), class.op(PUTFIELD, &expand("p/Base.item:#").0)].concat(),
            6 => rng.choice([vec![ATHROW], vec![ARETURN], vec![POP, RET, 1]]).unwrap(),
            _ => vec![ASTORE, rng.usize(..SLOTS) as u8],
        });
    }
    starts.push(code.len());
    receivers.push(code.len() + 2);
    code.extend([ALOAD, 1, ARETURN]);
    for at in jumps {
        let target = rng.choice(if code[at] == JSR { &receivers } else { &starts }).unwrap();
        let jump = jump(code[at], *target as isize - at as isize);
        code[at..at + 3].copy_from_slice(&jump);
    }
    let (mut handlers, mut locals, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..rng.usize(..5) {
        let mut range = [(); 2].map(|()| *rng.choice(&starts).unwrap());
        range.sort_unstable();
        let caught = if rng.bool() { class.class(rng.choice(TYPES).unwrap()) } else { [0, 0] };
        handlers.push([short(range[0]), short(range[1]), short(*rng.choice(&receivers).unwrap()), caught]);
        let (name, type_) = (class.text(rng.choice(["x", "x#2", "$0", ""]).unwrap()), class.text(ANY));
        locals.push([short(range[0]), short(range[1] - range[0]), name, type_, short(rng.usize(..SLOTS))].concat());
        lines.push([short(range[0]), short(rng.usize(..9))].concat());
    }
    let tables = [("LocalVariableTable", locals), ("LineNumberTable", lines)];
    let tables = tables.map(|(name, rows)| class.attribute(name, &table(&rows)));
    class.code(&code, &handlers, &tables)
}

/// The classes of a program, with `Main` last.
pub fn program(seed: u64) -> Vec<Entry> {
    let rng = &mut Rng::with_seed(seed);
    let run = expand("run(#)#").0;
    let mut task = Class::new("p/Task", OBJECT);
    task.flags = INTERFACE;
    let itself = [b"@".to_vec(), task.annotation("p/Task", b"I\0\x01")].concat();
    let default = task.attribute("AnnotationDefault", &itself);
    task.declare(ABSTRACT, &run, &[]);
    task.declare(ABSTRACT, "value()[Lp/Task;", &[default]);

    let (mut base, mut leaf) = (Class::new("p/Base", OBJECT), Class::new("p/Leaf", "p/Base"));
    ["p/Task", "java/io/Serializable"].into_iter().for_each(|interface| base.implement(interface));
    for (flags, member) in
        [(PUBLIC, "item:#"), (STATIC | FINAL, "shared:#"), (STATIC | NATIVE | VARARGS, "outside(#)#")]
    {
        base.declare(flags, &expand(member).0, &[]);
    }
    for class in [&mut base, &mut leaf] {
        let value = [&b"[\0\x03s"[..], &class.text("leaf"), b"c", &class.text("Lp/Leaf;"), b"@"].concat();
        let value = [value, class.annotation("p/Task", b"[\0\0")].concat();
        let mark =
            rng.choice(["p/Task", "org/springframework/stereotype/Service", "javax/persistence/Entity"]).unwrap();
        class.attributes = vec![class.annotated(mark, &value), class.signature("<T:Lp/Task;>Lp/Base<[TT;Lp/Leaf;>;")];
        let injected = [class.annotated("javax/inject/Inject", &value), class.signature("Ljava/util/List<+Lp/Task;>;")];
        class.declare(PUBLIC, "tasks:Ljava/util/List;", &injected);
        for (flags, signature) in [(PUBLIC, &*run), (PUBLIC, "<init>()V"), (STATIC, "<clinit>()V")] {
            let code = code(class, rng);
            class.declare(flags, signature, &[code]);
        }
        let handler = [
            code(class, rng),
            class.annotated("javax/ws/rs/GET", &value),
            class.signature("<U:Lp/Task;>(Lp/Base<TU;>;[[ITU;)Lp/Gone<*>.Inner<-Lp/Leaf;>;^TU;"),
        ];
        class.declare(PUBLIC, "setAll(Lp/Base;[[ILp/Task;)Lp/Gone$Inner;", &handler);
    }

    let mut main = Class::new("Main", OBJECT);
    let start = [main.op(NEW, "p/Leaf"), vec![ALOAD_0], main.op(INVOKEVIRTUAL, &format!("p/Task.{run}")), vec![RETURN]];
    main.method(STATIC, "main([Ljava/lang/String;)V", &start.concat());
    let code = code(&mut main, rng);
    main.declare(STATIC, "<clinit>()V", &[code]);
    [task, base, leaf, main].map(Class::entry).into()
}

const BEANS: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<beans xmlns:p="p" default-init-method="run">
  <context:component-scan base-package="p, q"/>
  <import resource="classpath*:beans.xml"/>
  <bean id="base" name="one two" class="p.Base" abstract="true" autowire="byType"/>
  <bean id="leaf" parent="base" class="p.Leaf" p:all-ref="made" destroy-method="setAll">
    <constructor-arg><ref bean="made"/></constructor-arg>
    <property name="all"><list><bean class="p.Base"/><value><![CDATA[text]]></value></list></property>
  </bean>
  <bean id="made" factory-bean="leaf" factory-method="run"/>
  <task:scheduled ref="leaf" method="run"/>
</beans>
"#;

const WEB: &str = "<!DOCTYPE web-app>
<web-app>
  <servlet><servlet-class>p.Leaf</servlet-class><param-value>p.Base</param-value></servlet>
  <listener><listener-class> p.Gone </listener-class></listener>
</web-app>
";

/// A program that loads a service and a class of unknown name, with each kind of file that names classes.
pub fn configured() -> Vec<Entry> {
    let mut loader = Class::new("Loader", OBJECT);
    let mut call = |opcode, member| loader.op(opcode, &expand(member).0);
    let service =
        [call(INVOKESTATIC, "java/util/ServiceLoader.load(C)#"), call(INVOKEVIRTUAL, "java/util/Iterator.next()#")];
    let named = [vec![ALOAD_0, ICONST_0, AALOAD], call(INVOKESTATIC, "java/lang/Class.forName(S)C"), vec![RETURN]];
    let code = [loader.op(LDC_W, "p/Task"), service.concat(), named.concat()].concat();
    loader.method(STATIC, "main([Ljava/lang/String;)V", &code);
    let mut entries = program(1);
    let library = jar(&[entries.remove(0)]);
    entries.extend([
        loader.entry(),
        ("WEB-INF/lib/task.jar".to_owned(), library),
        text(
            "META-INF/MANIFEST.MF",
            "Main-Class: Lo\r\n ader\r\nStart-Class: Main\nClass-Path: a%20b.jar p\nMulti-Release: true\n",
        ),
        text("META-INF/versions/11/names.properties", "task = p.Leaf\n"),
        text("META-INF/services/p.Task", "# Providers\np.Leaf\np.Gone # not there\n"),
        text("META-INF/spring.factories", "p.Task=\\\np.Base,p.Leaf\n"),
        text("WEB-INF/classpath.idx", "- \"WEB-INF/lib/task.jar\"\n"),
        text("WEB-INF/web.xml", WEB),
        text("beans.xml", BEANS),
    ]);
    entries
}
