//! Whether code that is handed a framework's test object may learn the test's name from it.

use rustc_hash::FxHashSet;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Kind, Module, Node, Role};

/// Variables, fields and helpers that hand the object on to each other. Past this, it may be read.
const DEPTH: usize = 32;

/// What a frontend knows of the object that stands for the running test.
pub struct TestObject {
    /// The members that give the test's name.
    pub name_members: &'static [&'static str],
    /// Whether a library's function or type, by its path, is known to do nothing by that name.
    pub ignores_name: fn(&str) -> bool,
    /// What a callee may be. The list is empty for a function value, which is judged where it is written.
    pub callees: for<'w> fn(&Link<'w>, Node<'w>) -> Vec<Definition<'w>>,
    /// The files that can read a field which this file sets.
    pub field_readers: for<'w> fn(&Link<'w>, &'w Module) -> Vec<&'w Module>,
}

impl TestObject {
    /// Whether this use of the object may lead to code that reads its name.
    pub fn may_read_name<'w>(&self, link: &Link<'w>, used: Node<'w>) -> bool {
        Tracer { object: self, link, seen: FxHashSet::default(), is_outermost: true }.through_use(used, DEPTH)
    }
}

struct Tracer<'a, 'w> {
    object: &'a TestObject,
    link: &'a Link<'w>,
    seen: FxHashSet<Node<'w>>,
    /// Only the outermost search shares its results, since the others may meet a cycle.
    is_outermost: bool,
}

/// What a search from a parameter or a field found.
struct ReadsName(bool);

impl<'w> Tracer<'_, 'w> {
    fn through_use(&mut self, used: Node<'w>, depth: usize) -> bool {
        let Some(user) = used.parent().filter(|_| used.writer().is_none() && self.seen.insert(used)) else {
            return false;
        };
        let Some(depth) = depth.checked_sub(1) else { return true };
        match (used.role(), user.kind()) {
            (Role::Object, _) => self.object.name_members.contains(&user.text()) || self.through_subtest(user, depth),
            (Role::Argument, Kind::Call | Kind::Construct) => self.through_call(user, used, depth),
            (Role::Value, Kind::Entry) => match user.parent().filter(|_| user.role() == Role::Argument) {
                Some(call) => self.through_call(call, user, depth),
                None => self.through_field(user.name(), user, depth),
            },
            (Role::Value, Kind::Assign) => self.through_target(user.child(Role::Target), depth),
            (Role::Operand, _) if matches!(user.text(), "==" | "!=" | "===" | "!==" | "instanceof" | "!") => false,
            (Role::Operand | Role::Element, Kind::Operator | Kind::Collection) => self.through_use(user, depth),
            (Role::Condition | Role::Statement, _) => false,
            _ => true,
        }
    }

    /// A method that takes a function hands it the object of a subtest, whose name holds this test's.
    fn through_subtest(&mut self, method: Node<'w>, depth: usize) -> bool {
        let arguments =
            method.parent().filter(|_| method.role() == Role::Callee).into_iter().flat_map(Node::positional);
        let mut parameters = arguments.filter_map(|function| function.child(Role::Parameter)?.child(Role::Target));
        parameters.any(|name| self.through_target(Some(name), depth))
    }

    /// Many tests use one helper, so the search from `start` is made once for all of them.
    fn once(&mut self, start: Node<'w>, search: impl FnOnce(&mut Tracer<'_, 'w>) -> bool) -> bool {
        if !self.is_outermost {
            return self.seen.insert(start) && search(self);
        }
        let key = format!("{}:{}", start.path(), start.key());
        let object = self.object;
        let anew = |link: &Link<'w>| {
            ReadsName(search(&mut Tracer { object, link, seen: FxHashSet::default(), is_outermost: false }))
        };
        self.link.shared(&key, anew).0
    }

    fn through_target(&mut self, target: Option<Node<'w>>, depth: usize) -> bool {
        let Some(target) = target else { return true };
        match target.kind() {
            Kind::Name if target.binding().is_some() => target.occurrences().any(|used| self.through_use(used, depth)),
            Kind::Member => self.through_field(Some(target.text()), target, depth),
            Kind::Collection => target.all(Role::Element).any(|part| self.through_target(Some(part), depth)),
            _ => true,
        }
    }

    /// Without types, any member of that name may be the field.
    fn through_field(&mut self, name: Option<&str>, written: Node<'w>, depth: usize) -> bool {
        let Some(name) = name else { return true };
        self.once(written, |tracer| tracer.through_members(name, written.module(), depth))
    }

    fn through_members(&mut self, name: &str, home: &'w Module, depth: usize) -> bool {
        let readers = (self.object.field_readers)(self.link, home);
        let nodes = readers.into_iter().flat_map(|module| module.root().subtree());
        let is_read = |node: &Node<'w>| node.is(Kind::Member) && node.text() == name;
        let is_foreign = |member: &Node<'w>| self.link.resolve(*member).external_path().is_some();
        let reads: Vec<_> = nodes.filter(is_read).filter(|member| !is_foreign(member)).collect();
        reads.into_iter().any(|member| self.through_use(member, depth))
    }

    fn through_call(&mut self, call: Node<'w>, argument: Node<'w>, depth: usize) -> bool {
        let Some(callee) = call.child(Role::Callee) else { return true };
        (self.object.callees)(self.link, callee).into_iter().any(|definition| match definition {
            Definition::External(path) => !(self.object.ignores_name)(&path),
            Definition::Node(class) if class.is(Kind::Class) => self.through_construction(class, call, argument, depth),
            Definition::Node(function) if function.child(Role::Body).is_some() => {
                self.through_parameter(function, call, argument, depth)
            }
            _ => true,
        })
    }

    fn through_parameter(&mut self, function: Node<'w>, call: Node<'w>, argument: Node<'w>, depth: usize) -> bool {
        let Some(parameter) = taker(function.all(Role::Parameter), call, argument) else { return true };
        // A parameter with no name is not used.
        let Some(name) = parameter.child(Role::Target) else { return false };
        self.once(parameter, |tracer| tracer.through_target(Some(name), depth))
    }

    fn through_construction(&mut self, class: Node<'w>, call: Node<'w>, argument: Node<'w>, depth: usize) -> bool {
        let members = self.link.frontend().members(self.link, class);
        if let Some(constructor) = members.iter().find(|member| member.has(Flags::CONSTRUCTOR)) {
            return self.through_parameter(*constructor, call, argument, depth);
        }
        let Some(field) = taker(members.iter().copied().filter(|member| member.is(Kind::Assign)), call, argument)
        else {
            return true;
        };
        // An embedded field lends its members to the object that holds it, and makes that a test object too.
        let lends_name = || {
            let mut inside = members.iter().flat_map(|member| member.subtree());
            inside.any(|node| node.is(Kind::Member) && self.object.name_members.contains(&node.text()))
        };
        field.tag() == "embedded" && lends_name() || self.through_field(field.name(), field, depth)
    }
}

/// The parameter or field that takes an argument.
fn taker<'w>(mut takers: impl Iterator<Item = Node<'w>>, call: Node<'w>, argument: Node<'w>) -> Option<Node<'w>> {
    if argument.is(Kind::Entry) {
        return takers.find(|taker| taker.name() == argument.name());
    }
    let position = call.positional().position(|other| other == argument)?;
    takers.enumerate().find(|(own, taker)| *own == position || taker.tag() == "rest").map(|(_, taker)| taker)
}
