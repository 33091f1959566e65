//! Fixtures, as providers of the parameters that name them.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Access, Context, Lifetime, Provider, TestRun};
use testaudit_ir::{Kind, Node, Role};

use super::definitions::{Defined, Fate, surroundings};
use super::{place, tables};
use crate::names::{decorators, external_path, is_boolean};

const DECORATORS: &[&str] =
    &["pytest.fixture", "pytest.yield_fixture", "pytest_asyncio.fixture", "pytest_cases.fixture"];

/// The decorator that makes a function a fixture.
pub(super) fn decorator<'w>(link: &Link<'w>, function: Node<'w>) -> Option<Node<'w>> {
    let values = function.all(Role::Annotation).filter_map(|annotation| annotation.child(Role::Value));
    let is_fixture = |value: &Node<'w>| external_path(link, *value).is_some_and(|path| DECORATORS.contains(&&*path));
    values.map(|value| link.value_of(value)).find(is_fixture)
}

pub(super) fn providers<'d, 'w: 'd>(
    link: &Link<'w>,
    defined: impl Iterator<Item = &'d Defined<'w>>,
) -> Vec<Context<'w>> {
    let standing = defined.filter(|defined| defined.fate == Fate::Stays);
    let mut context = Vec::new();
    for (defined, provider) in standing.filter_map(|defined| Some((defined, provider(link, defined)?))) {
        // Of two fixtures in the arms of a branch only one exists, and nobody can say which.
        if defined.site.parent().is_some_and(|parent| parent.is(Kind::Block) && !is_a_function_body(parent)) {
            context.push(place(defined.site));
        }
        context.push(Context::Provider(provider));
    }
    context
}

fn is_a_function_body(block: Node<'_>) -> bool {
    block.parent().is_some_and(|holder| holder.is(Kind::Function))
}

fn provider<'w>(link: &Link<'w>, defined: &Defined<'w>) -> Option<Provider<'w>> {
    let (function, decorator) = (defined.node, decorator(link, defined.node)?);
    let mut provider = Provider {
        name: defined.name.into(),
        code: function,
        access: Access::Parameter,
        lifetime: Lifetime::Test,
        eager: false,
        context: surroundings(defined),
    };
    for option in decorator.all(Role::Argument) {
        let value = option.child(Role::Value).map_or(option, |value| link.value_of(value));
        match (option.name(), value.string()) {
            (Some("name"), Some(name)) => provider.name = name.into(),
            (Some("autouse"), _) => provider.eager = !is_boolean(value, false),
            (Some("params"), _) => provider.context.push(tables::of_fixture(link, function, option)),
            (Some("ids"), _) | (Some("scope"), Some("function")) => {}
            _ => {
                provider.context.push(Context::Modifier(option));
                if option.name() == Some("scope") || !option.is(Kind::Entry) {
                    provider.lifetime = Lifetime::Shared;
                }
            }
        }
    }
    let others = decorators(function).into_iter().filter(|other| link.value_of(*other) != decorator);
    provider.context.extend(others.map(Context::Modifier));
    if requests_by_text(function).next().is_some() {
        provider.context.push(Context::TitleIsInput(format!("`{}` picks other fixtures while it runs", provider.name)));
    }
    Some(provider)
}

pub(super) fn in_scope<'r, 'w>(run: &'r TestRun<'w>) -> impl DoubleEndedIterator<Item = &'r Provider<'w>> {
    run.full_context()
        .filter_map(|context| if let Context::Provider(provider) = context { Some(provider) } else { None })
}

/// What a fixture that is built once leaves on the test's class, as in `request.cls.client = Client()`.
pub(super) fn class_state<'w>(link: &Link<'w>, run: &TestRun<'w>) -> Option<Context<'w>> {
    let can_change = |value: Node<'w>| !link.value_of(value).kind().is_literal();
    let is_left_on_class = |member: &Node<'w>| {
        matches!(member.child(Role::Object).and_then(Node::name), Some("cls" | "__class__" | "type"))
            && member.initializer().is_some_and(can_change)
    };
    let wide =
        in_scope(run).filter(|provider| run.class.is_some() && provider.eager && provider.lifetime == Lifetime::Shared);
    let member = wide.flat_map(|provider| provider.code.subtree()).find(is_left_on_class)?;
    Some(Context::SharedState(format!("`{}`", member.text())))
}

/// Makes the fixture of this name run for a test that has no parameter for it.
pub(super) fn request(name: &str, run: &mut TestRun<'_>) {
    let provider = in_scope(run).rfind(|provider| &*provider.name == name).cloned();
    run.context.push(match provider {
        Some(provider) => Context::Provider(Provider { eager: true, ..provider }),
        None => Context::Token(format!("uses the fixture {name}")),
    });
}

/// `request.getfixturevalue(name)` reaches the fixture that it spells out, or else any in scope.
pub(super) fn add_requests_by_text<'w>(function: Node<'w>, run: &mut TestRun<'w>) {
    for call in requests_by_text(function) {
        if let Some(name) = call.argument(0).and_then(Node::string) {
            request(name, run);
            continue;
        }
        let mut context: Vec<_> = in_scope(run).map(|provider| place(provider.code)).collect();
        if in_scope(run).any(|provider| provider.lifetime == Lifetime::Shared) {
            context.push(Context::SharedState("a fixture that is picked at run time".to_owned()));
        }
        return run.context.extend(context);
    }
}

fn requests_by_text(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    function.subtree().filter(|node| node.is(Kind::Call) && node.name() == Some("getfixturevalue"))
}
