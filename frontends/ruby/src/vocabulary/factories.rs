//! FactoryBot: `create(:user, :admin, name: "Ida")` builds a `User` with its factory's attributes.

use testaudit_analysis::evaluate::{Arguments, Data, LibraryCall, Machine, Value};
use testaudit_ir::link::{DeclarationSearch, Link};
use testaudit_ir::{Kind, Module, Node, Role, path};

use super::is_bare;
use super::models::attributes;
use crate::resolve::class_named;
use crate::spelling::camel_case;

const STRATEGIES: &[&str] = &["create", "build", "build_stubbed"];

/// Calls in a factory that define no attribute, and of those, the ones that may set any.
const STRUCTURE: &[&str] = &["factory", "trait", "transient", "to_create", "skip_create", "traits_for_enum"];
const CALLBACKS: &[&str] = &["after", "before", "callback", "initialize_with"];

/// Factories that inherit from each other.
const LONGEST_CHAIN: usize = 16;

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_factory_call = STRATEGIES.contains(&call.name) && (is_bare(call) || call.path.starts_with("FactoryBot."));
    let name = call.argument(0).filter(|_| is_factory_call && machine.is_running_test())?.string()?;
    let link = machine.link();
    let parent = |factory: &Node<'w>| match factory.keyword("parent") {
        Some(parent) => find(link, *factory, parent.string()?),
        None => factory.ancestors().find(|outer| is_call(*outer, "factory")),
    };
    let chain: Vec<_> = std::iter::successors(find(link, call.node, name), parent).take(LONGEST_CHAIN).collect();
    let class = match chain.iter().find_map(|factory| factory.keyword("class")) {
        Some(class) => link.follow(class).class().or_else(|| class_named(link, class, &camel_case(class.string()?))),
        None => {
            class_named(link, call.node, &camel_case(chain.last().and_then(|root| factory_name(*root)).unwrap_or(name)))
        }
    }?;
    let mut arguments = Arguments { open: chain.is_empty() || call.arguments.open, ..Arguments::default() };
    let definitions = || chain.iter().rev().flat_map(|factory| factory.child(Role::Block)).flat_map(Node::statements);
    let chosen = |name: &str| {
        definitions().find(|definition| is_call(*definition, "trait") && factory_name(*definition) == Some(name))
    };
    let traits = call.arguments.positional.iter().skip(1).filter_map(Value::string).map(chosen);
    for definition in chain.iter().rev().copied().map(Some).chain(traits) {
        match definition.and_then(|definition| definition.child(Role::Block)) {
            Some(block) => block.statements().for_each(|statement| add_attribute(machine, statement, &mut arguments)),
            None => arguments.open = true,
        }
    }
    for (name, value) in attributes(call.arguments) {
        arguments.set_keyword(&name, value);
    }
    // A class with a constructor of its own is built empty, and filled through its setters.
    let has_constructor = link.class_member(class, "initialize").is_some();
    Some(if has_constructor {
        Value::instance(class)
    } else {
        machine.call(&Data::Class(class).into(), arguments, call.node)
    })
}

fn add_attribute<'w>(machine: &mut Machine<'_, 'w>, statement: Node<'w>, arguments: &mut Arguments<'w>) {
    let name = statement.name().unwrap_or_default();
    arguments.open |= CALLBACKS.contains(&name);
    if CALLBACKS.contains(&name) || STRUCTURE.contains(&name) {
        return;
    }
    let is_indirect = matches!(name, "sequence" | "association" | "add_attribute");
    let attribute = if is_indirect { factory_name(statement).unwrap_or_default() } else { name };
    // Other expressions may read sibling attributes, which are not in scope here.
    let result = statement.child(Role::Block).and_then(|block| block.statements().last());
    let is_plain = |result: &Node<'w>| {
        result
            .subtree()
            .all(|node| !node.is(Kind::Name) || node.binding().is_some() || crate::spelling::is_constant(node.text()))
    };
    let value = match result {
        Some(result) if is_plain(&result) => machine.evaluate(result),
        None if name != "sequence" => Value::opaque(),
        _ => Value::unknown(),
    };
    arguments.set_keyword(attribute, value);
}

fn is_call(node: Node<'_>, name: &str) -> bool {
    node.is(Kind::Call) && node.name() == Some(name)
}

fn factory_name(definition: Node<'_>) -> Option<&str> {
    definition.argument(0)?.string()
}

/// The factories that a file defines, by name.
pub(crate) fn factories(module: &Module) -> impl Iterator<Item = (&str, Node<'_>)> {
    let calls = module.root().subtree().filter(|node| is_call(*node, "factory"));
    calls.filter_map(|call| Some((factory_name(call)?, call)))
}

fn find<'w>(link: &Link<'w>, user: Node<'w>, name: &str) -> Option<Node<'w>> {
    let project = link.project_of(user.path());
    let search = |folder| DeclarationSearch::below(&path::child(&project, folder), "rb", name).with_keyword("factory");
    let mut namesakes = ["spec", "test", "factories"].into_iter().flat_map(|folder| link.search(&search(folder)));
    namesakes.find(|node| is_call(*node, "factory"))
}
