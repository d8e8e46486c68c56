//! What the frameworks' annotations mean. As in the `catalog`, names alone are compared.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::{lists, with_javax};
use crate::jvm::annotations::{Annotation, Declared};
use crate::jvm::classes::{ClassId, Classes, Origin};

/// What an annotation means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::jvm) enum Mark {
    /// The class is a bean, which can be injected.
    Component,
    /// A container creates the class.
    Endpoint,
    /// A framework implements the interface.
    Implemented,
    /// Its elements name packages that hold components, or else the class's own package does.
    Scan,
    /// Its elements name more components.
    Import,
    /// Objects of the class, or of its subclasses, come from a database.
    Entity,
    Id,
    /// Objects of the class's subclasses come from a document.
    Polymorphic,
    /// The bean's properties are set from the configuration.
    Properties,
    /// The method makes a bean.
    Factory,
    /// The field, constructor, method or parameter takes beans.
    Inject,
    /// The field or parameter takes a value from outside.
    Value,
    /// Chooses a bean by name.
    Name,
    /// An annotation that has this chooses a bean.
    Qualifier,
    Primary,
    /// The bean may be absent.
    Conditional,
    /// The method prepares its object.
    SetUp,
    /// The method is called with values from outside, and its result is sent out.
    Handler,
    /// The method, or the class, is part of a JAX-RS path.
    Path,
    /// The method takes published events.
    Listener,
    Test,
    /// The method supplies a test's arguments, or names the methods that do.
    TestData,
    NestedTest,
    /// The field or method supplies an object that the test runner calls.
    Rule,
    Advice,
    Pointcut,
    /// The constructor or static method makes an object from a document.
    Creator,
    /// The field or method is a property, whatever its name.
    Property,
}

const ANNOTATIONS: &[(Mark, &str, &str)] = &[
    (Mark::Component, "org/springframework/stereotype", "Component Service Repository Controller"),
    (
        Mark::Component,
        "org/springframework/web/bind/annotation",
        "RestController ControllerAdvice RestControllerAdvice",
    ),
    (Mark::Component, "org/springframework/context/annotation", "Configuration"),
    (Mark::Component, "org/springframework/boot", "SpringBootConfiguration"),
    (Mark::Component, "org/springframework/boot/autoconfigure", "SpringBootApplication AutoConfiguration"),
    (Mark::Component, "org/springframework/boot/context/properties", "ConfigurationProperties"),
    (Mark::Component, "org/springframework/boot/jackson", "JsonComponent"),
    (Mark::Component, "org/springframework/boot/test/context", "TestConfiguration TestComponent"),
    (Mark::Component, "org/aspectj/lang/annotation", "Aspect"),
    (Mark::Component, "javax/inject", "Named Singleton"),
    (Mark::Component, "javax/annotation", "ManagedBean"),
    (Mark::Component, "javax/ejb", "Stateless Stateful Singleton MessageDriven"),
    (Mark::Component, "javax/enterprise/context", "ApplicationScoped RequestScoped SessionScoped Dependent"),
    (Mark::Endpoint, "javax/servlet/annotation", "WebServlet WebFilter WebListener"),
    (Mark::Endpoint, "javax/ws/rs", "Path ApplicationPath"),
    (Mark::Endpoint, "javax/ws/rs/ext", "Provider"),
    (Mark::Endpoint, "javax/websocket/server", "ServerEndpoint"),
    (Mark::Endpoint, "javax/persistence", "Converter"),
    (Mark::Implemented, "org/springframework/stereotype", "Repository"),
    (Mark::Implemented, "org/springframework/data/repository", "RepositoryDefinition"),
    (Mark::Implemented, "org/springframework/cloud/openfeign", "FeignClient"),
    (Mark::Implemented, "org/apache/ibatis/annotations", "Mapper"),
    (Mark::Scan, "org/springframework/context/annotation", "ComponentScan"),
    (Mark::Scan, "org/springframework/boot/autoconfigure", "SpringBootApplication"),
    (Mark::Import, "org/springframework/context/annotation", "Import"),
    (Mark::Import, "org/springframework/boot/context/properties", "EnableConfigurationProperties"),
    (Mark::Import, "org/springframework/test/context", "ContextConfiguration"),
    (Mark::Entity, "javax/persistence", "Entity MappedSuperclass Embeddable"),
    (Mark::Id, "javax/persistence", "Id EmbeddedId"),
    (Mark::Polymorphic, "com/fasterxml/jackson/annotation", "JsonTypeInfo JsonSubTypes"),
    (Mark::Polymorphic, "javax/xml/bind/annotation", "XmlSeeAlso"),
    (Mark::Properties, "org/springframework/boot/context/properties", "ConfigurationProperties"),
    (Mark::Factory, "org/springframework/context/annotation", "Bean"),
    (Mark::Factory, "javax/enterprise/inject", "Produces"),
    (Mark::Inject, "org/springframework/beans/factory/annotation", "Autowired"),
    (Mark::Inject, "org/springframework/boot/context/properties/bind", "ConstructorBinding"),
    (Mark::Inject, "javax/inject", "Inject"),
    (Mark::Inject, "javax/annotation", "Resource"),
    (Mark::Inject, "javax/ejb", "EJB"),
    (Mark::Inject, "com/google/inject", "Inject"),
    (Mark::Inject, "org/mockito", "InjectMocks Spy"),
    (Mark::Value, "org/springframework/beans/factory/annotation", "Value"),
    (Mark::Value, "org/springframework/boot/test/mock/mockito", "MockBean SpyBean"),
    (Mark::Value, "org/springframework/test/context/bean/override/mockito", "MockitoBean MockitoSpyBean"),
    (Mark::Value, "javax/persistence", "PersistenceContext PersistenceUnit"),
    (Mark::Value, "javax/ws/rs", "PathParam QueryParam HeaderParam CookieParam FormParam MatrixParam BeanParam"),
    (Mark::Value, "javax/ws/rs/core", "Context"),
    (Mark::Value, "org/junit/jupiter/api/io", "TempDir"),
    (Mark::Value, "org/junit/runners", "Parameterized$Parameter"),
    (Mark::Value, "org/mockito", "Mock Captor"),
    (Mark::Name, "org/springframework/beans/factory/annotation", "Qualifier"),
    (Mark::Name, "javax/inject", "Named"),
    (Mark::Name, "javax/annotation", "Resource"),
    (Mark::Qualifier, "org/springframework/beans/factory/annotation", "Qualifier"),
    (Mark::Qualifier, "javax/inject", "Qualifier"),
    (Mark::Primary, "org/springframework/context/annotation", "Primary"),
    (Mark::Conditional, "org/springframework/context/annotation", "Conditional Profile"),
    (Mark::Conditional, "org/springframework/boot/autoconfigure/condition", "*"),
    (Mark::SetUp, "javax/annotation", "PostConstruct PreDestroy"),
    (Mark::SetUp, "org/junit", "Before After BeforeClass AfterClass"),
    (Mark::SetUp, "org/junit/jupiter/api", "BeforeEach AfterEach BeforeAll AfterAll"),
    (Mark::SetUp, "org/testng/annotations", "BeforeMethod AfterMethod BeforeClass AfterClass BeforeSuite AfterSuite"),
    (
        Mark::Handler,
        "org/springframework/web/bind/annotation",
        "RequestMapping GetMapping PostMapping PutMapping DeleteMapping PatchMapping ExceptionHandler ModelAttribute \
         InitBinder",
    ),
    (Mark::Handler, "org/springframework/web/service/annotation", "*"),
    (Mark::Handler, "org/springframework/messaging/handler/annotation", "MessageMapping MessageExceptionHandler"),
    (Mark::Handler, "org/springframework/graphql/data/method/annotation", "*"),
    (Mark::Handler, "org/springframework/scheduling/annotation", "Scheduled Schedules"),
    (Mark::Handler, "org/springframework/boot/actuate/endpoint/annotation", "*"),
    (Mark::Handler, "org/springframework/jmx/export/annotation", "ManagedOperation ManagedAttribute"),
    (Mark::Handler, "org/springframework/jms/annotation", "JmsListener"),
    (Mark::Handler, "org/springframework/kafka/annotation", "KafkaListener KafkaHandler"),
    (Mark::Handler, "org/springframework/amqp/rabbit/annotation", "RabbitListener RabbitHandler"),
    (Mark::Handler, "javax/ws/rs", "HttpMethod GET POST PUT DELETE PATCH HEAD OPTIONS Path"),
    (Mark::Handler, "javax/websocket", "OnOpen OnMessage OnClose OnError"),
    (Mark::Handler, "javax/ejb", "Schedule Schedules Timeout"),
    (Mark::Handler, "javax/persistence", "PrePersist PostPersist PreUpdate PostUpdate PreRemove PostRemove PostLoad"),
    (Mark::Path, "javax/ws/rs", "HttpMethod GET POST PUT DELETE PATCH HEAD OPTIONS Path"),
    (Mark::Listener, "org/springframework/context/event", "EventListener"),
    (Mark::Listener, "org/springframework/transaction/event", "TransactionalEventListener"),
    (Mark::Test, "org/junit", "Test"),
    (Mark::Test, "org/junit/experimental/theories", "Theory"),
    (Mark::Test, "org/junit/jupiter/api", "Test RepeatedTest TestFactory TestTemplate"),
    (Mark::Test, "org/junit/jupiter/params", "ParameterizedTest"),
    (Mark::Test, "org/testng/annotations", "Test"),
    (Mark::TestData, "org/junit/runners", "Parameterized$Parameters"),
    (Mark::TestData, "org/junit/experimental/theories", "DataPoint DataPoints"),
    (Mark::TestData, "org/junit/jupiter/params/provider", "MethodSource"),
    (Mark::TestData, "org/testng/annotations", "DataProvider"),
    (Mark::NestedTest, "org/junit/jupiter/api", "Nested"),
    (Mark::Rule, "org/junit", "Rule ClassRule"),
    (Mark::Rule, "org/junit/jupiter/api/extension", "RegisterExtension"),
    (Mark::Advice, "org/aspectj/lang/annotation", "Around Before After AfterReturning AfterThrowing"),
    (Mark::Pointcut, "org/aspectj/lang/annotation", "Pointcut"),
    (Mark::Creator, "com/fasterxml/jackson/annotation", "JsonCreator"),
    (Mark::Creator, "org/springframework/data/annotation", "PersistenceCreator PersistenceConstructor"),
    (Mark::Creator, "javax/json/bind/annotation", "JsonbCreator"),
    (
        Mark::Property,
        "com/fasterxml/jackson/annotation",
        "JsonProperty JsonGetter JsonSetter JsonValue JsonAnyGetter JsonAnySetter",
    ),
    (Mark::Property, "javax/xml/bind/annotation", "XmlElement XmlAttribute XmlValue"),
    (Mark::Property, "javax/validation/constraints", "*"),
];

fn marks_of(name: &str) -> impl Iterator<Item = Mark> {
    type ByPackage = FxHashMap<&'static str, Vec<(Mark, &'static str)>>;
    static BY_PACKAGE: LazyLock<ByPackage> = LazyLock::new(|| {
        let mut by_package = ByPackage::default();
        ANNOTATIONS
            .iter()
            .for_each(|&(mark, package, names)| by_package.entry(package).or_default().push((mark, names)));
        by_package
    });
    let (package, name) = name.rsplit_once('/').unwrap_or_default();
    BY_PACKAGE.get(&*with_javax(package)).into_iter().flatten().filter(|row| lists(row.1, name)).map(|row| row.0)
}

/// The annotations of something, with what they mean themselves or through their own annotations.
#[derive(Clone, Default)]
pub(in crate::jvm) struct Marks {
    /// Those that are written there come first.
    annotations: Vec<Annotation>,
    written: usize,
    marks: Vec<(Mark, usize)>,
}

impl Marks {
    pub fn of(classes: &Classes, declared: impl Into<Declared>) -> Marks {
        Marks::new(classes, classes.annotations(declared))
    }

    pub fn new(classes: &Classes, mut annotations: Vec<Annotation>) -> Marks {
        let (written, mut marks, mut visited) = (annotations.len(), Vec::new(), 0);
        let mut followed = FxHashSet::default();
        while let Some(class) = annotations.get(visited).map(|annotation| annotation.class) {
            marks.extend(marks_of(classes.internal_name(class)).map(|mark| (mark, visited)));
            if classes.origin(class) != Origin::Jdk && followed.insert(class) {
                annotations.extend(classes.annotations(class));
            }
            visited += 1;
        }
        Marks { annotations, written, marks }
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.with(mark).next().is_some()
    }

    pub fn with(&self, mark: Mark) -> impl Iterator<Item = &Annotation> {
        self.marks.iter().filter(move |found| found.0 == mark).map(|&(_, position)| &self.annotations[position])
    }

    /// The class of each annotation, written or not.
    pub fn classes(&self) -> impl Iterator<Item = ClassId> {
        self.annotations.iter().map(|annotation| annotation.class)
    }

    pub fn written(&self) -> &[Annotation] {
        &self.annotations[..self.written]
    }

    /// The texts that are not empty in some elements of the annotations with a mark.
    pub fn texts<'a>(&'a self, mark: Mark, elements: &'a [&str]) -> impl Iterator<Item = &'a str> {
        let texts = self.with(mark).flat_map(|annotation| elements.iter().flat_map(|name| annotation.texts(name)));
        texts.filter(|text| !text.is_empty())
    }

    /// The classes that any element of an annotation names.
    pub fn named_classes(&self) -> impl Iterator<Item = ClassId> {
        self.annotations.iter().flat_map(Annotation::all_classes)
    }
}
