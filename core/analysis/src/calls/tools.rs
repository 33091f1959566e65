//! Functions that a library's decorator offers under a name, and the calls that ask for one by that name.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId, Role, path};

use crate::language;

/// The tools of a project, each with its name.
struct Tools(Vec<(String, NodeId)>);

/// Whether a decorator offers its function as a tool.
pub(crate) fn offers_a_tool<'w>(link: &Link<'w>, decorator: Node<'w>) -> bool {
    let written = decorator.child(Role::Callee).unwrap_or(decorator);
    written.is(Kind::Member) && language::of(link).words().tool_decorators.contains(&written.text())
}

fn decorator_of<'w>(link: &Link<'w>, function: Node<'w>) -> Option<Node<'w>> {
    function.all(Role::Annotation).filter_map(|it| it.child(Role::Value)).find(|it| offers_a_tool(link, *it))
}

/// For a function that a decorator offers as a tool, its name and the server. The name is empty if it is computed.
pub fn offered_tool<'w>(link: &Link<'w>, function: Node<'w>) -> Option<(&'w str, Node<'w>)> {
    let decorator = decorator_of(link, function)?;
    let name = match decorator.keyword("name").or(decorator.argument(0)) {
        Some(given) => link.value_of(given).string().unwrap_or_default(),
        None => function.name()?,
    };
    Some((name, decorator.child(Role::Callee).unwrap_or(decorator).child(Role::Object)?))
}

/// A tool runs only where some call asks for it, however many servers have it.
pub(crate) fn is_tool<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    function.is(Kind::Function) && !link.is_test_code(function) && decorator_of(link, function).is_some()
}

/// Whether a call asks a server for the tool that its first argument names.
pub(crate) fn asks_for_a_tool<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let calls = language::of(link).words().tool_calls;
    call.is(Kind::Call) && call.receiver().and(call.name()).is_some_and(|name| calls.contains(&name))
}

/// The tools that code may get at without asking for one by its name.
pub(crate) fn taken_by<'w>(link: &Link<'w>, code: Node<'w>) -> Vec<Node<'w>> {
    let ways = language::of(link).words().tool_handles;
    let takes_one = |part: Node<'w>| {
        matches!(part.kind(), Kind::Member | Kind::Text) && ways.contains(&part.text()) && part.writer().is_none()
    };
    let is_of_a_named_tool =
        |part: &Node<'w>| part.child(Role::Object).is_some_and(|it| link.follow(it).function().is_some());
    let takes_any = code.subtree().filter(|part| takes_one(*part)).any(|part| !is_of_a_named_tool(&part));
    if takes_any { named(link, code, None) } else { Vec::new() }
}

/// The tools that a name may stand for, or all of them. A server may put a prefix before each name.
pub(crate) fn named<'w>(link: &Link<'w>, site: Node<'w>, name: Option<&str>) -> Vec<Node<'w>> {
    let (project, extension) = (link.project_of(site.path()), path::extension(site.path()));
    let tools = link.shared((&project, extension), |link| of_project(link, &project, extension));
    let fitting = tools.0.iter().filter(|(own, _)| name.is_none_or(|name| name.ends_with(own.as_str())));
    let longest = fitting.clone().map(|(own, _)| own.len()).max().filter(|_| name.is_some());
    fitting.filter(|(own, _)| longest.is_none_or(|it| it == own.len())).filter_map(|(_, id)| link.node(*id)).collect()
}

fn of_project(link: &Link<'_>, project: &str, extension: &str) -> Tools {
    let words: Vec<_> = language::of(link).words().tool_decorators.iter().map(|name| format!(".{name}")).collect();
    let files = link.files_containing(project, extension, &words.iter().map(String::as_str).collect::<Vec<_>>());
    let nodes = files.into_iter().filter_map(|file| link.module(file)).flat_map(|module| module.root().subtree());
    let with_name = |function| Some((offered_tool(link, function)?.0.to_owned(), function.id()));
    Tools(nodes.filter(|node| is_tool(link, *node)).filter_map(with_name).collect())
}
