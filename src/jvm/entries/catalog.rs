//! What the frameworks' supertypes and methods mean. Names alone are compared, so no jar is needed.
//!
//! `javax` stands for `jakarta` as well.

use std::borrow::Cow;

/// A framework's class or interface.
pub(super) struct Supertype {
    /// Whether a container creates each of its subclasses.
    pub is_endpoint: bool,
    /// The methods that the framework calls. A final `*` stands for any rest.
    pub callbacks: &'static str,
}

const SERVLET: &str = "init service destroy getServletInfo getServletConfig";
const HTTP_SERVLET: &str = "init service destroy getServletInfo getServletConfig getLastModified doGet doPost doPut \
                            doDelete doHead doOptions doTrace doPatch";
const JSP: &str = "init service destroy jspInit jspDestroy _jspInit _jspDestroy _jspService";
const SPRING_FILTER: &str = "init destroy doFilter doFilterInternal doFilterNestedErrorDispatch initFilterBean \
                             shouldNotFilter* afterPropertiesSet";

/// Types whose subclasses a container creates.
const ENDPOINTS: &[(&str, &str)] = &[
    ("javax/servlet/Servlet", SERVLET),
    ("javax/servlet/GenericServlet", SERVLET),
    ("javax/servlet/http/HttpServlet", HTTP_SERVLET),
    ("javax/servlet/jsp/HttpJspPage", JSP),
    ("org/apache/jasper/runtime/HttpJspBase", JSP),
    ("javax/servlet/Filter", "init doFilter destroy"),
    ("javax/servlet/GenericFilter", "init doFilter destroy"),
    ("javax/servlet/http/HttpFilter", "init doFilter destroy"),
    ("javax/servlet/ServletContainerInitializer", "onStartup"),
    ("javax/servlet/ServletContextListener", "contextInitialized contextDestroyed"),
    ("javax/servlet/ServletContextAttributeListener", "attribute*"),
    ("javax/servlet/ServletRequestListener", "requestInitialized requestDestroyed"),
    ("javax/servlet/ServletRequestAttributeListener", "attribute*"),
    ("javax/servlet/http/HttpSessionListener", "sessionCreated sessionDestroyed"),
    ("javax/servlet/http/HttpSessionAttributeListener", "attribute*"),
    ("javax/servlet/http/HttpSessionIdListener", "sessionIdChanged"),
    ("javax/ws/rs/core/Application", "getClasses getSingletons getProperties"),
    ("javax/validation/ConstraintValidator", "initialize isValid"),
    ("org/springframework/web/WebApplicationInitializer", "onStartup"),
    ("org/springframework/boot/web/servlet/support/SpringBootServletInitializer", "onStartup configure"),
];

/// Other types. A missing one that is not listed may declare any method.
const SUPERTYPES: &[(&str, &str)] = &[
    (JUNIT_3, "setUp tearDown runTest runBare run"),
    ("javax/ws/rs/container/ContainerRequestFilter", "filter"),
    ("javax/ws/rs/container/ContainerResponseFilter", "filter"),
    ("javax/ws/rs/ext/ExceptionMapper", "toResponse"),
    ("org/apache/jasper/runtime/JspSourceDependent", "getDependants"),
    ("org/apache/jasper/runtime/JspSourceImports", "getPackageImports getClassImports"),
    ("org/springframework/beans/factory/InitializingBean", "afterPropertiesSet"),
    ("org/springframework/beans/factory/DisposableBean", "destroy"),
    ("org/springframework/beans/factory/BeanNameAware", "setBeanName"),
    ("org/springframework/beans/factory/BeanFactoryAware", "setBeanFactory"),
    ("org/springframework/beans/factory/FactoryBean", "getObject getObjectType isSingleton"),
    ("org/springframework/beans/factory/config/BeanPostProcessor", "postProcess*"),
    ("org/springframework/boot/CommandLineRunner", "run"),
    ("org/springframework/boot/ApplicationRunner", "run"),
    ("org/springframework/context/ApplicationContextAware", "setApplicationContext"),
    ("org/springframework/context/ApplicationListener", "onApplicationEvent supportsAsyncExecution"),
    ("org/springframework/context/ApplicationEvent", ""),
    ("org/springframework/core/Ordered", "getOrder"),
    ("org/springframework/core/convert/converter/Converter", "convert"),
    ("org/springframework/validation/Validator", "supports validate"),
    ("org/springframework/web/filter/GenericFilterBean", SPRING_FILTER),
    ("org/springframework/web/filter/OncePerRequestFilter", SPRING_FILTER),
    ("org/springframework/web/servlet/HandlerInterceptor", "preHandle postHandle afterCompletion"),
];

pub(super) const JUNIT_3: &str = "junit/framework/TestCase";
pub(super) const FACTORY_BEAN: &str = "org/springframework/beans/factory/FactoryBean";
pub(super) const SPRING_DATA: &str = "org/springframework/data/";

/// What a framework's method does besides what its code, if there is any, is seen to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    StartsContainer,
    GivesBeans,
    GivesEntities,
    /// It runs the method that an advice surrounds.
    Proceeds,
    Keeps(Keeping),
}

/// What a method's arguments are kept as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeping {
    /// They are written out as JSON or by a template.
    Shown,
    Events,
    /// A request and a response that are passed on.
    Forwarded,
    TestData,
    Callbacks,
}

/// The start of a class's name, and the names of the methods.
const EFFECTS: &[(Effect, &str, &str)] = &[
    (Effect::StartsContainer, "org/springframework/boot/SpringApplication", "run from"),
    (Effect::StartsContainer, "org/springframework/boot/builder/SpringApplicationBuilder", "run"),
    (Effect::StartsContainer, "org/springframework/context/annotation/AnnotationConfigApplicationContext", "<init>"),
    (Effect::StartsContainer, "org/springframework/context/support/ClassPathXmlApplicationContext", "<init>"),
    (Effect::StartsContainer, "org/springframework/context/support/FileSystemXmlApplicationContext", "<init>"),
    (Effect::StartsContainer, "org/springframework/context/support/Generic", "<init>"),
    (Effect::StartsContainer, "org/apache/catalina/startup/Tomcat", "start"),
    (Effect::StartsContainer, "org/eclipse/jetty/server/Server", "<init>"),
    (Effect::StartsContainer, "org/glassfish/jersey/server/ResourceConfig", "<init>"),
    (Effect::StartsContainer, "io/undertow/Undertow", "start"),
    (
        Effect::GivesBeans,
        "org/springframework/context/",
        "getBean getBeansOfType getBeansWithAnnotation getBeanProvider",
    ),
    (Effect::GivesBeans, "org/springframework/web/context/", "getBean getBeansOfType getBeansWithAnnotation"),
    (Effect::GivesBeans, "org/springframework/beans/factory/BeanFactory", "getBean getBeanProvider"),
    (Effect::GivesBeans, "org/springframework/beans/factory/ListableBeanFactory", "getBean getBeansOfType"),
    (Effect::GivesEntities, "javax/persistence/", "find getReference getResult* getSingleResult*"),
    (Effect::GivesEntities, "org/hibernate/Session", "find get load"),
    (Effect::GivesEntities, "org/hibernate/query/Query", "list uniqueResult* getResult* getSingleResult*"),
    (Effect::Proceeds, "org/aspectj/lang/ProceedingJoinPoint", "proceed"),
    (Effect::Keeps(Keeping::Shown), "org/springframework/ui/", "addAttribute addAllAttributes"),
    (Effect::Keeps(Keeping::Shown), "org/springframework/web/servlet/ModelAndView", "<init> addObject addAllObjects"),
    (
        Effect::Keeps(Keeping::Shown),
        "org/springframework/web/servlet/mvc/support/RedirectAttributes",
        "addFlashAttribute",
    ),
    (Effect::Keeps(Keeping::Shown), "org/springframework/http/ResponseEntity", "<init> ok of ofNullable body"),
    (Effect::Keeps(Keeping::Shown), "org/springframework/web/context/request/async/DeferredResult", "setResult"),
    (Effect::Keeps(Keeping::Shown), "javax/ws/rs/core/Response", "ok entity accepted"),
    (Effect::Keeps(Keeping::Shown), "javax/ws/rs/container/AsyncResponse", "resume"),
    (Effect::Keeps(Keeping::Shown), "com/fasterxml/jackson/databind/Object", "writeValue*"),
    (Effect::Keeps(Keeping::Events), "org/springframework/context/", "publishEvent"),
    (Effect::Keeps(Keeping::Forwarded), "javax/servlet/FilterChain", "doFilter"),
    (Effect::Keeps(Keeping::Forwarded), "javax/servlet/RequestDispatcher", "forward include"),
    (Effect::Keeps(Keeping::TestData), "org/junit/jupiter/params/provider/Arguments", "of arguments"),
    (Effect::Keeps(Keeping::Callbacks), "org/junit/jupiter/api/DynamicTest", "dynamicTest"),
];

/// Packages whose types a framework calls, even where the inputs hold them.
const FRAMEWORK_PACKAGES: &str = "javax/ org/springframework/ org/junit/ junit/ org/aspectj/ org/aopalliance/ \
     org/hibernate/ com/fasterxml/jackson/ org/apache/jasper/";

pub(super) fn with_javax(name: &str) -> Cow<'_, str> {
    name.strip_prefix("jakarta/").map_or(name.into(), |rest| format!("javax/{rest}").into())
}

/// Whether a list of names, in which a final `*` stands for any rest, has `name`.
pub(super) fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed.strip_suffix('*').map_or(listed == name, |start| name.starts_with(start)))
}

pub(super) fn is_in_framework_package(name: &str) -> bool {
    let name = with_javax(name);
    FRAMEWORK_PACKAGES.split(' ').any(|package| name.starts_with(package))
        && !name.starts_with("org/springframework/samples/")
}

pub(super) fn is_in_package(name: &str, package: &str) -> bool {
    with_javax(name).starts_with(package)
}

pub(super) fn supertype(name: &str) -> Option<Supertype> {
    let name = with_javax(name);
    let find = |table: &[(&str, &'static str)], is_endpoint| {
        table.iter().find(|row| row.0 == name).map(|&(_, callbacks)| Supertype { is_endpoint, callbacks })
    };
    find(ENDPOINTS, true).or_else(|| find(SUPERTYPES, false))
}

pub(super) fn effect(class: &str, method: &str) -> Option<Effect> {
    let class = with_javax(class);
    EFFECTS.iter().find(|(_, start, methods)| class.starts_with(start) && lists(methods, method)).map(|row| row.0)
}
