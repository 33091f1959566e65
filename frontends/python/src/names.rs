//! Small questions about Python's IR that the other modules share.

use std::borrow::Cow;
use std::rc::Rc;

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

/// The dotted path of what an expression names or calls, if that lies outside the repository.
pub(crate) fn external_path<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Rc<str>> {
    let named = if node.is(Kind::Call) { node.child(Role::Callee)? } else { node };
    if let Definition::External(path) = link.follow(named) { Some(usual_path(&path).into()) } else { None }
}

/// A path by the name that the vocabulary uses. A backport is another object, but means the same.
pub(crate) fn usual_path(path: &str) -> Cow<'_, str> {
    const BACKPORTS: &[(&str, &str)] = &[("mock.", "unittest.mock."), ("typing_extensions.", "typing.")];
    let renamed = BACKPORTS.iter().find_map(|(backport, usual)| Some([usual, path.strip_prefix(backport)?].concat()));
    renamed.map_or(path.into(), Cow::Owned)
}

/// The argument of a call that is given at this position or by this keyword.
pub(crate) fn argument<'w>(call: Node<'w>, position: usize, keyword: &str) -> Option<Node<'w>> {
    call.argument(position).or_else(|| call.keyword(keyword))
}

/// The decorators of a definition, in the order in which they apply: the nearest first.
pub(crate) fn decorators(definition: Node<'_>) -> Vec<Node<'_>> {
    let mut values: Vec<_> = definition.all(Role::Annotation).filter_map(|it| it.child(Role::Value)).collect();
    values.reverse();
    values
}

/// A string literal, or those in a list of them.
pub(crate) fn strings<'w>(node: Node<'w>) -> impl Iterator<Item = &'w str> {
    node.string().into_iter().chain(node.all(Role::Element).filter_map(Node::string))
}

pub(crate) fn is_boolean(node: Node<'_>, value: bool) -> bool {
    node.is(Kind::Boolean) && (node.text() == "true") == value
}

/// The simple statements and definitions of a module or class, also those under an `if`, `try`,
/// `with` or loop.
pub(crate) fn own_statements(scope: Node<'_>) -> Vec<Node<'_>> {
    fn add<'w>(parent: Node<'w>, found: &mut Vec<Node<'w>>) {
        for child in parent.children() {
            match child.kind() {
                Kind::Block | Kind::Branch | Kind::Try | Kind::Catch | Kind::With | Kind::Loop | Kind::Error => {
                    add(child, found)
                }
                _ if matches!(child.role(), Role::Statement | Role::Member) => found.push(child),
                _ => {}
            }
        }
    }
    let mut found = Vec::new();
    add(scope, &mut found);
    found
}

/// For a use of a parameter, that parameter.
pub(crate) fn parameter_of(name: Node<'_>) -> Option<Node<'_>> {
    name.binding()?.parent().filter(|parent| parent.is(Kind::Parameter))
}

pub(crate) fn last_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

/// The paths of a class's bases that lie outside the repository.
pub(crate) fn library_bases<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Rc<str>> {
    link.lineage(class).iter().filter_map(|base| Some(base.external_path()?.into())).collect()
}

/// Where a class or one of its ancestors names a base outside the repository whose path passes a test.
pub(crate) fn library_base<'w>(link: &Link<'w>, class: Node<'w>, fits: impl Fn(&str) -> bool) -> Option<Node<'w>> {
    let path = library_bases(link, class).into_iter().find(|path| fits(path))?;
    let names_it = |base: &Node<'w>| base.subtree().any(|it| link.follow(it).external_path() == Some(&path));
    let mut bases = link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Base));
    bases.find(names_it).or(class.child(Role::Name))
}

/// The methods of a class and its bases, but for those that are overridden.
pub(crate) fn methods<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let members = link.classes_of(class).into_iter().flat_map(|class| class.all(Role::Member));
    let stands = |member: &Node<'w>| member.name().and_then(|name| link.class_member(class, name)) == Some(*member);
    members.filter(|member| member.is(Kind::Function)).filter(stands).collect()
}

/// The expression that a class or one of its bases assigns to an attribute.
pub(crate) fn attribute<'w>(link: &Link<'w>, class: Node<'w>, name: &str) -> Option<Node<'w>> {
    Some(link.value_of(link.class_member(class, name)?.initializer()?))
}
