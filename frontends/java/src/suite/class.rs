//! A test class with all that it inherits, and the context that it gives its tests.

use rustc_hash::FxHashMap;
use testaudit_analysis::effects;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::suite::{Context, Lifetime, Phase};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::markers::{self, Engine, Marker};
use super::{classes_in, has_modifier, is_concrete, sources, testng};
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::names;
use crate::project::Build;

/// External bases and class annotations that do the same wherever they stand. Any other may read
/// the class's package, name or members, so it ties the context to the class.
const PLAIN_LIBRARIES: &str = "java.* junit.framework.* org.assertj.* org.junit.* org.junitpioneer.* org.mockito.* org.jspecify.* \
    org.testng.annotations.Test org.testng.annotations.Ignore";

pub(super) type Method<'w> = (Node<'w>, Vec<Annotation<'w>>);

pub(super) struct TestClass<'w> {
    node: Node<'w>,
    /// The class and its bases in the repository, bases first.
    lineage: Vec<Node<'w>>,
    external_bases: Vec<Definition<'w>>,
    annotations: Vec<Annotation<'w>>,
    /// Every method that nothing overrides, bases first.
    pub methods: Vec<Method<'w>>,
}

impl<'w> TestClass<'w> {
    pub fn read(link: &Link<'w>, node: Node<'w>) -> Self {
        let mut lineage = link.classes_of(node);
        let mut methods = effective_methods(link, &lineage);
        testng::mark_tests_of_classes(link, &mut methods);
        lineage.reverse();
        let annotations_of = |class: &Node<'w>| {
            let mut annotations = Annotation::all_on(link, *class);
            annotations.retain(|annotation| *class == node || !lists("Disabled DisplayName", annotation.name()));
            annotations
        };
        TestClass {
            node,
            external_bases: link.lineage(node).iter().filter(|base| base.class().is_none()).cloned().collect(),
            annotations: lineage.iter().flat_map(annotations_of).collect(),
            lineage,
            methods,
        }
    }

    pub fn title(&self, link: &Link<'w>) -> String {
        markers::display_name(link, &self.annotations)
            .unwrap_or_else(|| self.node.name().unwrap_or_default().to_owned())
    }

    pub fn is_disabled(&self) -> bool {
        self.annotations.iter().any(|annotation| Marker::of(annotation) == Marker::Disabled)
    }

    fn external_paths(&self) -> impl Iterator<Item = &str> {
        self.external_bases.iter().filter_map(Definition::external_path)
    }

    /// A base from a library counts as a `TestCase` by its name, as in `AndroidTestCase`.
    fn is_junit3(&self) -> bool {
        let has_runner = self.annotations.iter().any(|annotation| annotation.is("org.junit.runner.RunWith"));
        !has_runner && self.external_paths().any(|base| base.ends_with("TestCase"))
    }

    /// What runs this method as a test, if anything does.
    pub fn engine_of(&self, method: Node<'w>, annotations: &[Annotation<'w>]) -> Option<Engine> {
        method.child(Role::Body)?;
        if annotations.iter().any(|annotation| annotation.is(testng::TEST)) {
            return method.child(Role::Type).is_none().then_some(Engine::TestNg);
        }
        if method.has(Flags::STATIC) || method.has(Flags::INTERNAL) {
            return None;
        }
        let is_factory = annotations.iter().any(|annotation| annotation.name() == "TestFactory");
        let returns_nothing = method.child(Role::Type).is_none();
        let is_named_test = method.name().is_some_and(|name| name.starts_with("test"))
            && has_modifier(method, "public")
            && method.child(Role::Parameter).is_none();
        let annotated = annotations.iter().find_map(|annotation| match Marker::of(annotation) {
            Marker::Test(engine) => Some(engine),
            _ => None,
        });
        match annotated {
            Some(Engine::Jupiter) => annotated.filter(|_| returns_nothing != is_factory),
            _ if !self.is_junit3() => annotated,
            _ if is_named_test => returns_nothing.then_some(Engine::Junit3),
            // JUnit 3's runner reads no annotations.
            _ => annotated.filter(|_| self.external_paths().all(|base| base != "junit.framework.TestCase")),
        }
    }

    pub fn nested(&self, link: &Link<'w>) -> Vec<Node<'w>> {
        let is_marked =
            |class: Node<'w>| Annotation::all_on(link, class).iter().any(|mark| Marker::of(mark) == Marker::Nested);
        let inner = self.lineage.iter().flat_map(|class| classes_in(*class));
        inner.filter(|class| is_concrete(*class) && !class.has(Flags::STATIC) && is_marked(*class)).collect()
    }

    pub fn context(&self, link: &Link<'w>, build: &Build) -> Vec<Context<'w>> {
        let is_shared = self.has_one_instance(build);
        let mut context = markers::context(link, &self.annotations);
        // What a class's `@Test` expects holds only for the methods that take that annotation.
        context.retain(|context| !matches!(context, Context::ExpectsError(_)));
        if self.is_testng() {
            context.extend(testng::class_context(link, self.node));
        }
        context.extend(is_shared.then_some(Context::SharedReceiver));
        context.extend(build.is_concurrent.then_some(Context::Concurrent));
        context.extend(build.is_ordered.then(|| Context::SharedState("the tests run in a fixed order".to_owned())));
        context.extend(self.external_paths().map(|base| Context::Token(format!("extends {base}"))));
        context.extend((self.is_read_by_library(link) || self.hides_outer_member(link)).then(|| tied_to(self.node)));
        context.extend(sources::class_tables(link, self.node, &self.annotations, &self.methods));
        let lifetime = if is_shared { Lifetime::Shared } else { Lifetime::Test };
        for class in &self.lineage {
            add_construction(link, *class, lifetime, &mut context);
        }
        context.extend(self.methods.iter().flat_map(|method| self.hook(link, method)));
        context
    }

    fn is_testng(&self) -> bool {
        self.methods.iter().flat_map(|(_, annotations)| annotations).any(|annotation| annotation.is(testng::TEST))
    }

    fn has_one_instance(&self, build: &Build) -> bool {
        let declared = self.annotations.iter().rfind(|annotation| annotation.is("org.junit.jupiter.api.TestInstance"));
        match declared.and_then(|annotation| annotation.element("value")) {
            Some(lifecycle) => lifecycle.name() != Some("PER_METHOD"),
            None => build.instance_per_class || self.is_testng(),
        }
    }

    fn is_read_by_library(&self, link: &Link<'w>) -> bool {
        let is_plain = |path: &str| lists(PLAIN_LIBRARIES, path);
        let is_plain_type = |written: Node<'w>| {
            names::external_type(link, written).is_some_and(|path| is_plain(&path) && !path.ends_with("Theories"))
        };
        let is_plain_annotation = |annotation: &Annotation<'w>| match annotation.name() {
            "RunWith" | "ExtendWith" => annotation.values("value").into_iter().all(is_plain_type),
            _ => annotation.path.is_empty() || is_plain(&annotation.path),
        };
        !self.external_bases.iter().all(|base| base.external_path().is_some_and(is_plain))
            || !self.annotations.iter().all(is_plain_annotation)
    }

    /// An inherited field or class hides one of an enclosing class, which a file's bindings cannot show.
    fn hides_outer_member(&self, link: &Link<'w>) -> bool {
        let outer: Vec<_> = self.node.ancestors().filter(|above| above.is(Kind::Class)).collect();
        let inherited = self.lineage.iter().filter(|base| **base != self.node && !outer.contains(base));
        let members = inherited.flat_map(|base| base.all(Role::Member)).filter(|member| !member.is(Kind::Function));
        members.filter_map(Node::name).any(|name| outer.iter().any(|class| !link.own_members(*class, name).is_empty()))
    }

    fn hook(&self, link: &Link<'w>, marked: &Method<'w>) -> Vec<Context<'w>> {
        let (method, annotations) = marked;
        if annotations.iter().any(|annotation| testng::is_off(link, annotation)) {
            return Vec::new();
        }
        let by_name = match method.name().filter(|_| self.is_junit3()) {
            Some("setUp" | "runTest" | "runBare") => Some(Marker::Hook(Phase::Before, Lifetime::Test)),
            Some("tearDown") => Some(Marker::Hook(Phase::After, Lifetime::Test)),
            _ => None,
        };
        let hook = |marker| match marker {
            Marker::Hook(phase, lifetime) => Some(Context::Hook { code: *method, phase, lifetime }),
            Marker::Rule => Some(Context::Hook { code: *method, phase: Phase::Before, lifetime: Lifetime::Test }),
            _ => None,
        };
        let mut context: Vec<_> = annotations.iter().map(Marker::of).chain(by_name).filter_map(hook).collect();
        if !context.is_empty() {
            let is_option = |annotation: &&Annotation<'w>| Marker::of(annotation) == Marker::Other;
            context.extend(annotations.iter().filter(is_option).map(|annotation| Context::Modifier(annotation.node)));
            context.extend(markers::parameter_context(link, *method));
            context.extend(testng::hook_context(link, marked));
        }
        context
    }
}

/// A context that only the tests of this class, and of its subclasses, share.
pub(super) fn tied_to<'w>(class: Node<'w>) -> Context<'w> {
    let nesting = std::iter::once(class).chain(class.ancestors()).filter_map(Node::name);
    Context::Token(format!("the class {} in {}", nesting.collect::<Vec<_>>().join(" in "), class.path()))
}

/// From a lineage that starts with the class itself. JUnit 4 runs an override of an annotated
/// method whether or not it repeats the annotation, as TestNG does for a test; Jupiter does not.
fn effective_methods<'w>(link: &Link<'w>, lineage: &[Node<'w>]) -> Vec<Method<'w>> {
    let mut methods: Vec<Method<'w>> = Vec::new();
    let mut by_signature = FxHashMap::default();
    for class in lineage {
        let own: Vec<_> = class.all(Role::Member).filter(|member| member.is(Kind::Function)).collect();
        for method in own.into_iter().rev().filter(|method| !method.has(Flags::CONSTRUCTOR)) {
            let types = method.all(Role::Parameter).filter_map(|parameter| parameter.child(Role::Type));
            let signature = (method.name(), types.map(names::simple_name).collect::<Vec<_>>());
            let mut annotations = Annotation::all_on(link, method);
            let index = *by_signature.entry(signature).or_insert(methods.len());
            match methods.get_mut(index) {
                Some((later, marks)) if later.owner() != Some(*class) && !method.has(Flags::INTERNAL) => {
                    annotations
                        .retain(|it| it.package() == "org.junit" && it.name() != "Ignore" || it.is(testng::TEST));
                    annotations.retain(|mark| marks.iter().all(|repeated| repeated.path != mark.path));
                    marks.extend(annotations);
                }
                _ => methods.push((method, annotations)),
            }
        }
    }
    methods.reverse();
    methods
}

/// What runs when the class is loaded and an instance is made.
fn add_construction<'w>(link: &Link<'w>, class: Node<'w>, lifetime: Lifetime, context: &mut Vec<Context<'w>>) {
    let before = |code| Context::Hook { code, phase: Phase::Before, lifetime };
    for member in class.all(Role::Member) {
        match member.kind() {
            Kind::Block if member.has(Flags::STATIC) => context.push(Context::SetUp(member)),
            Kind::Block => context.push(before(member)),
            Kind::Assign => context.extend(field_context(link, member, lifetime)),
            _ => {}
        }
    }
    // A constructor that Lombok generates only stores what is injected, and its annotation is context already.
    let is_written = |member: &Node<'w>| member.has(Flags::CONSTRUCTOR) && member.tag().is_empty();
    for constructor in class.all(Role::Member).filter(is_written) {
        context.push(before(constructor));
        context.extend(markers::parameter_context(link, constructor));
    }
    // What could not be read may have been a hook.
    let is_unseen_set_up = |member: Node<'w>| match member.kind() {
        Kind::Assign => {
            member.has(Flags::STATIC) && member.child(Role::Value).is_some_and(|value| may_have_effect(link, value))
        }
        kind => kind == Kind::Error,
    };
    context.extend(class.children().any(is_unseen_set_up).then(|| tied_to(class)));
}

fn field_context<'w>(link: &Link<'w>, field: Node<'w>, lifetime: Lifetime) -> Vec<Context<'w>> {
    let annotations = Annotation::all_on(link, field);
    let marks: Vec<_> = annotations.iter().map(Marker::of).filter(|mark| *mark != Marker::Cosmetic).collect();
    if marks.is_empty() && (field.has(Flags::STATIC) || field.child(Role::Value).is_none()) {
        return Vec::new();
    }
    let lifetime =
        if field.has(Flags::STATIC) || marks.contains(&Marker::Injected) { Lifetime::Shared } else { lifetime };
    let mut context = vec![Context::Hook { code: field, phase: Phase::Before, lifetime }];
    if marks.contains(&Marker::Rule) {
        let constructed = field.child(Role::Value).filter(|value| value.is(Kind::Construct));
        let types = field.child(Role::Type).into_iter().chain(constructed.and_then(|value| value.child(Role::Callee)));
        context.extend(types.filter_map(|rule| markers::name_reader(link, rule)));
    }
    context
}

fn may_have_effect<'w>(link: &Link<'w>, value: Node<'w>) -> bool {
    let mut calls = value.subtree().filter(|node| matches!(node.kind(), Kind::Call | Kind::Construct));
    let field = value.parent().and_then(|field| field.child(Role::Target));
    !field.is_some_and(|field| effects::is_immutable(link, field))
        && calls.any(|call| !effects::only_builds(link, call))
}
