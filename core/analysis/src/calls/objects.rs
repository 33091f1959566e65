//! The code of a class that runs for its objects although no call names it.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::members::signature;
use super::registrations::is_instance_initializer;
use crate::language::{self, Dispatch};

/// The methods that a class has or inherits, without those that it overrides.
pub fn methods_of<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let (overloads, mut owners) = (language::of(link).semantics().overloads, FxHashMap::default());
    let mut methods = Vec::new();
    for owner in link.classes_of(class) {
        let members = link.frontend().members(link, owner).into_iter();
        let with_body = members.filter(|member| member.is(Kind::Function) && member.child(Role::Body).is_some());
        methods.extend(with_body.filter(|method| {
            let key = (method.name(), method.has(Flags::STATIC), overloads.then(|| signature(*method)));
            *owners.entry(key).or_insert(owner) == owner && !method.has(Flags::CONSTRUCTOR)
        }));
    }
    methods
}

/// What runs for each new object beside its constructor: initialisers, and the bases' constructors that take nothing.
pub fn implied_code<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let of_owner = |owner: Node<'w>| {
        let is_implied =
            move |it: Node<'w>| it.has(Flags::CONSTRUCTOR) && owner != class && it.child(Role::Parameter).is_none();
        link.frontend()
            .members(link, owner)
            .into_iter()
            .filter(move |it| is_instance_initializer(*it) || is_implied(*it))
    };
    link.classes_of(class).into_iter().flat_map(of_owner).collect()
}

/// The calls in the bodies of a class and its bases. Each may declare a callback, by its name or as a block.
pub(super) fn declarations<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Node<'w>> {
    let members = link.classes_of(class).into_iter().flat_map(|owner| link.frontend().members(link, owner));
    members.filter(|member| member.is(Kind::Call)).collect()
}

/// Whether a class has a library's base that may call any of its methods that is not internal.
pub fn is_driven<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let is_passive = |path: &str| Dispatch::lists(language::of(link).dispatch_rules().passive_bases, path);
    link.lineage(class).iter().any(|base| base.class().is_none() && !base.external_path().is_some_and(is_passive))
}

/// Whether a library's annotation may have the library call this function, or build this class.
pub fn is_registered<'w>(link: &Link<'w>, definition: Node<'w>) -> bool {
    let passive = language::of(link).dispatch_rules().passive_annotations;
    definition.all(Role::Annotation).filter_map(|annotation| annotation.child(Role::Value)).any(|value| {
        let written = value.child(Role::Callee).unwrap_or(value);
        // A field that a library describes may take a method of its class, as in `@size.validator`.
        let field = written.child(Role::Object).and_then(Node::binding).filter(|it| it.owner().is_some());
        let described_by = field.and_then(Node::initializer).and_then(|call| call.child(Role::Callee));
        link.resolve(described_by.unwrap_or(written)).external_path().is_some_and(|it| !Dispatch::lists(passive, it))
    })
}

/// Whether the language or any library may call this method on an object that it is given.
pub(super) fn is_implicit<'w>(link: &Link<'w>, method: Node<'w>) -> bool {
    let dispatch = language::of(link).dispatch_rules();
    // A computed name is mostly that of a protocol, such as iteration.
    let Some(name) = method.name().filter(|name| !name.is_empty()) else { return true };
    // A class that is named is traced, and so is what it lacks.
    let is_fallback = Dispatch::lists(dispatch.fallback_methods, name) && !method.has(Flags::STATIC);
    Dispatch::lists(dispatch.implicit_methods, name) || is_fallback || is_registered(link, method)
}

/// The methods that an object of a class answers with, each with whether a library may call it.
pub fn instance_methods<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<(Node<'w>, bool)> {
    let declared = declarations(link, class).into_iter().flat_map(Node::subtree);
    let (callbacks, is_driven): (FxHashSet<_>, _) =
        (declared.filter_map(Node::string).collect(), is_driven(link, class));
    let has_internal_overrides = language::of(link).dispatch_rules().has_internal_overrides;
    let calls_bare_names = language::of(link).semantics().calls_bare_names;
    let is_called_by_library = |method: Node<'w>| {
        let is_callback = method.name().is_some_and(|name| callbacks.contains(name));
        // An internal method that nothing here names can only be there to override the library's.
        let is_a_use =
            |it: &Node<'w>| it.is(Kind::Member) || calls_bare_names && it.is(Kind::Name) && it.role() != Role::Name;
        // A call of the method that it overrides has its name too.
        let others = || method.module().root().pruned(move |node| node == method);
        let is_named = || others().filter(is_a_use).any(|it| Some(it.text()) == method.name());
        let may_override = || !method.has(Flags::INTERNAL) || has_internal_overrides && !is_named();
        is_callback || is_driven && may_override() || is_implicit(link, method)
    };
    let methods = methods_of(link, class).into_iter().filter(|it| !it.has(Flags::STATIC) || is_registered(link, *it));
    methods.map(|method| (method, is_called_by_library(method))).collect()
}
