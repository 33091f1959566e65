//! Test classes: which are collected, and the context that they and their bases give.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Lifetime, Phase};
use testaudit_ir::{Kind, Node, Role};

use super::definitions::{self, Defined};
use super::marks::{self, Mark};
use super::{fixtures, modules, place};
use crate::names::{external_path, is_boolean};

/// In the order in which they run. `setup` and `teardown` are nose's, which pytest ran until version 8.
const HOOKS: &[(&str, Phase, Lifetime)] = &[
    ("setup_class", Phase::Before, Lifetime::Shared),
    ("setUpClass", Phase::Before, Lifetime::Shared),
    ("setUpTestData", Phase::Before, Lifetime::Shared),
    ("__init__", Phase::Before, Lifetime::Test),
    ("setup_method", Phase::Before, Lifetime::Test),
    ("setup", Phase::Before, Lifetime::Test),
    ("setUp", Phase::Before, Lifetime::Test),
    ("asyncSetUp", Phase::Before, Lifetime::Test),
    ("asyncTearDown", Phase::After, Lifetime::Test),
    ("tearDown", Phase::After, Lifetime::Test),
    ("teardown", Phase::After, Lifetime::Test),
    ("teardown_method", Phase::After, Lifetime::Test),
    ("tearDownClass", Phase::After, Lifetime::Shared),
    ("teardown_class", Phase::After, Lifetime::Shared),
];

/// Members that the runner or the language uses without a test naming them.
const IMPLICIT: &[&str] = &[
    "run",
    "debug",
    "doCleanups",
    "failureException",
    "__call__",
    "__getattr__",
    "__getattribute__",
    "__setattr__",
    "__init_subclass__",
];

/// Bases that read nothing of a class but its hooks.
const KNOWN_BASES: &[&str] = &[
    "unittest.TestCase",
    "unittest.case.TestCase",
    "unittest.IsolatedAsyncioTestCase",
    "abc.ABC",
    "typing.Generic",
    "object",
];

pub(super) fn is_test_case<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    foreign_bases(link, class).any(|base| {
        let path = external_path(link, base);
        path.as_deref().or(base.name()).is_some_and(|name| name.ends_with("TestCase"))
    })
}

pub(super) fn is_collected<'w>(link: &Link<'w>, class: Node<'w>, is_test_case: bool, is_named: bool) -> bool {
    let attribute = link.class_member(class, "__test__").and_then(Node::initializer).map(|it| !is_boolean(it, false));
    if !definitions::test_attribute(class).or(attribute).unwrap_or(is_test_case || is_named) || is_abstract(link, class)
    {
        return false;
    }
    let is_dataclass = class.all(Role::Annotation).any(|decorator| decorator.name() == Some("dataclass"));
    is_test_case || !is_dataclass && ["__init__", "__new__"].iter().all(|name| link.class_member(class, name).is_none())
}

fn is_abstract<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let classes = link.classes_of(class);
    let mut bases = classes.iter().flat_map(|class| class.all(Role::Base));
    let is_required = |member: Node<'w>| member.all(Role::Annotation).any(|it| it.name() == Some("abstractmethod"));
    let mut required = classes.iter().flat_map(|class| class.all(Role::Member)).filter(|member| is_required(*member));
    bases.any(|base| matches!(base.child(Role::Value).unwrap_or(base).text(), "ABC" | "ABCMeta"))
        && required.any(|member| member.name().and_then(|name| link.class_member(class, name)).is_some_and(is_required))
}

/// The decorators and `pytestmark` of a class and its bases, the nearest first.
pub(super) fn marks<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Mark<'w>> {
    let own = |class| {
        marks::decorating(link, class)
            .into_iter()
            .chain(marks::assigned(link, link.own_members(class, "pytestmark").pop()))
    };
    link.classes_of(class).into_iter().flat_map(own).collect()
}

pub(super) fn context<'w>(link: &Link<'w>, class: Node<'w>, members: &[Defined<'w>]) -> Vec<Context<'w>> {
    let mut context = Vec::new();
    let mut is_opaque = false;
    for base in foreign_bases(link, class) {
        match external_path(link, base.child(Role::Object).filter(|_| base.is(Kind::Index)).unwrap_or(base)) {
            Some(path) if KNOWN_BASES.contains(&&*path) => {
                context.extend(path.ends_with("TestCase").then(|| Context::Token(path.to_string())))
            }
            _ => {
                is_opaque = true;
                context.push(Context::Modifier(base));
            }
        }
    }
    for owner in link.classes_of(class).into_iter().rev() {
        for member in owner.all(Role::Member).filter(|member| !member.is(Kind::Class)) {
            let name = member.name().unwrap_or_default();
            if !matches!(member.kind(), Kind::Function | Kind::Assign) {
                context.extend(modules::has_effect(link, member).then_some(Context::SetUp(member)));
            } else if IMPLICIT.contains(&name) || is_opaque && !name.starts_with("test") && !is_hook(name) {
                // A base that cannot be read may use any member, as Django does `fixtures`.
                context.extend([Context::Token(name.to_owned()), Context::Modifier(member)]);
            }
        }
    }
    for &(name, phase, lifetime) in HOOKS {
        let Some(member) = link.class_member(class, name) else { continue };
        match link.follow(member).function() {
            Some(code) if fixtures::decorator(link, code).is_some() => {}
            Some(code) => {
                context.push(Context::Hook { code, phase, lifetime });
                context.extend(
                    code.all(Role::Annotation).filter(|it| it.name() != Some("classmethod")).map(Context::Modifier),
                );
            }
            None => context.push(place(member)),
        }
    }
    // A base's fixtures come first, so that a subclass's override them.
    for owner in link.classes_of(class).into_iter().rev() {
        let own = members.iter().filter(|member| member.site.enclosing(Kind::Class) == Some(owner));
        context.extend(fixtures::providers(link, own));
    }
    context.extend(modules::generated_parameters(members));
    context
}

fn is_hook(name: &str) -> bool {
    HOOKS.iter().any(|(hook, ..)| *hook == name)
}

/// The bases and metaclasses, of a class and its ancestors, that are no classes of the repository.
fn foreign_bases<'w>(link: &Link<'w>, class: Node<'w>) -> impl Iterator<Item = Node<'w>> {
    let bases = link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Base));
    bases.filter(|base| link.type_definition(*base).class().is_none())
}
