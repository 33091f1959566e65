//! The fixtures of Vitest's `test.extend`.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Access, Context, Lifetime, Provider};
use testaudit_ir::{Kind, Node, Role};

use crate::nodes::{constant, is_true, uncast};

/// The fixtures of `extend({ name: fixture })`, or of `extend('name', options, fixture)`.
pub(super) fn of_call<'w>(link: &Link<'w>, call: Node<'w>) -> Vec<Context<'w>> {
    let Some(first) = call.argument(0) else { return Vec::new() };
    if let (Some(name), Some(code)) = (first.string(), call.positional().skip(1).last()) {
        return vec![provider(link, name, code, call.argument(1).filter(|options| *options != code))];
    }
    let fixtures = constant(link, first);
    if !fixtures.is(Kind::Record) {
        return vec![Context::Modifier(first)];
    }
    let fixture = |element: Node<'w>| {
        let Some(name) = element.name() else { return Context::Modifier(element) };
        let value = element.child(Role::Value).map_or(element, uncast);
        match with_options(value) {
            Some((code, options)) => provider(link, name, code, Some(options)),
            None => provider(link, name, value, None),
        }
    };
    fixtures.all(Role::Element).map(fixture).collect()
}

/// `[fixture, { auto: true }]`.
fn with_options(value: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let mut elements = Some(value).filter(|value| value.is(Kind::Collection))?.all(Role::Element);
    let (code, options) = (elements.next()?, elements.next()?);
    ["auto", "scope", "injected"].iter().any(|key| options.keyword(key).is_some()).then_some((code, options))
}

fn provider<'w>(link: &Link<'w>, name: &str, code: Node<'w>, options: Option<Node<'w>>) -> Context<'w> {
    let option = |key| options?.keyword(key);
    let code = link.follow(code).function().unwrap_or(code);
    // A plain value is one object, which every test gets.
    let is_rebuilt = code.is(Kind::Function) || code.kind().is_literal();
    let is_wide = option("scope").is_some_and(|scope| scope.string() != Some("test"));
    Context::Provider(Provider {
        name: name.into(),
        code,
        access: Access::Parameter,
        lifetime: if is_rebuilt && !is_wide { Lifetime::Test } else { Lifetime::Shared },
        eager: option("auto").is_some_and(is_true),
        context: options.map(Context::Modifier).into_iter().collect(),
    })
}
