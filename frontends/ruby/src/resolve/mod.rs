//! What a name means. Ruby binds constants and methods globally and at run time, so their
//! definitions are found by the conventions that autoloaders and gems follow.

mod builtins;
mod classes;
mod constants;
mod homes;

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Kind, Node, Role};

pub(crate) use builtins::is_core_class;
pub(crate) use classes::{bases, main_opening, members};
pub(crate) use constants::{class_named, full_name, nesting, reopened};
pub(crate) use homes::assigned_constants;

use crate::discovery::{lies_with_tests, loaded_with};
use crate::nodes::{block_of, defines_matcher};
use crate::requires::required_by;
use crate::spelling::is_constant;

pub(crate) fn free_name<'w>(link: &Link<'w>, name: Node<'w>) -> Definition<'w> {
    let text = name.text();
    if is_constant(text) {
        return constants::resolve(link, name);
    }
    if text.starts_with('$') {
        return Definition::external(text);
    }
    let definition = matcher_method(name).or_else(|| own_method(link, name)).or_else(|| global_method(link, name));
    definition.map_or_else(|| builtins::function(text), Definition::Node)
}

/// A method that the definition of a matcher has for its own blocks.
fn matcher_method(name: Node<'_>) -> Option<Node<'_>> {
    let mut statements = block_of(name.ancestors().find(|outer| defines_matcher(*outer))?)?.statements();
    statements.find(|method| method.is(Kind::Function) && method.name() == Some(name.text()))
}

/// The method or class variable that the class around `name` has under that name.
fn own_method<'w>(link: &Link<'w>, name: Node<'w>) -> Option<Node<'w>> {
    let class = name.enclosing(Kind::Class)?;
    let member = name.ancestors().take_while(|ancestor| *ancestor != class).last().unwrap_or(name);
    let in_method = member.is(Kind::Function);
    let in_block = !in_method && name.enclosing(Kind::Function).is_some_and(|block| class.contains(block));
    if in_block && class.tag() == "module" && lies_with_tests(link, name.path()) {
        // A module around example groups lends them its constants, but not its methods.
        return None;
    }
    let wants_static = member.has(Flags::STATIC) || !in_method && !in_block;
    let lineage = link.classes_of(main_opening(link, class));
    let candidates: Vec<_> =
        lineage.into_iter().flat_map(|class| link.own_members(class, name.text()).into_iter().rev()).collect();
    let fits = |candidate: &&Node<'w>| candidate.has(Flags::STATIC) == wants_static;
    // An extended module's instance methods serve its host as static ones.
    let extended = || {
        candidates
            .iter()
            .find(|candidate| wants_static && candidate.owner().is_some_and(|owner| owner.tag() == "module"))
    };
    candidates.iter().find(fits).or_else(extended).copied()
}

/// A method defined at the top level of this file, or of one that it loads.
fn global_method<'w>(link: &Link<'w>, name: Node<'w>) -> Option<Node<'w>> {
    let defined_in = |file: &str| homes::index(link, file).methods.get(name.text()).copied();
    let found = defined_in(name.path()).or_else(|| loaded_methods(link, name.path()).methods.get(name.text()).copied());
    link.node(found?).filter(|method| method.child(Role::Extra).is_none())
}

fn loaded_methods(link: &Link<'_>, file: &str) -> std::sync::Arc<homes::Index> {
    link.shared(format!("methods loaded by {file}"), |link| {
        let mut loaded = homes::Index::default();
        for other in visible_files(link, file) {
            loaded.methods.extend(homes::index(link, &other).methods.iter().map(|(name, id)| (name.clone(), *id)));
        }
        loaded
    })
}

/// The files that are known to be loaded along with `file`, without its deeper requires.
fn visible_files(link: &Link<'_>, file: &str) -> Vec<String> {
    let support = if lies_with_tests(link, file) { loaded_with(link, file) } else { Vec::new() };
    let mut files = support.clone();
    for requiring in support.iter().map(String::as_str).chain([file]) {
        files.extend(required_by(link, requiring).iter().cloned());
    }
    files
}
