//! One read or write of something that is defined outside a test.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use crate::comparison::read::Target;

/// Methods that change a collection by what it holds already.
const CHANGERS: &[&str] = &[
    "Handle",
    "HandleFunc",
    "add",
    "addAll",
    "append",
    "appendChild",
    "extend",
    "insert",
    "offer",
    "poll",
    "pop",
    "popitem",
    "prepend",
    "push",
    "reverse",
    "setdefault",
    "shift",
    "splice",
    "unshift",
];

/// How the functions that write a setting begin; `get` begins the one that reads it.
const SETTERS: &[&str] = &["set", "unset", "clear", "remove"];

/// A definition outside the test, and the members and keys that lead from it to a value.
#[derive(Clone)]
pub(in crate::comparison) struct Access<'w> {
    root: Target<'w>,
    steps: Vec<&'w str>,
    /// The whole expression.
    pub node: Node<'w>,
    pub reads: bool,
    pub writes: bool,
    /// It removes the value, or sets it from a variable, as a test does to clean up.
    cleans_up: bool,
}

impl<'w> Access<'w> {
    /// Those in a test's function. `is_tracked` tells the definitions whose state is judged elsewhere.
    pub fn all_in(
        link: &Link<'w>,
        test: Node<'w>,
        is_tracked: impl Fn(Node<'w>) -> bool,
    ) -> impl Iterator<Item = Access<'w>> {
        let is_local = move |name: &Node<'w>| {
            let binding = name.binding().filter(|binding| test.contains(*binding));
            name.is_receiver() || binding.and_then(Node::writer).is_some_and(|writer| !writer.is(Kind::Imported))
        };
        let names = test.subtree().filter(|node| node.is(Kind::Name) && !is_declared(*node));
        names.filter(move |name| !is_local(name)).filter_map(move |name| {
            let root = match link.resolve(name) {
                Definition::Node(definition) if is_tracked(definition) => return None,
                // Such a name may be a fixture.
                Definition::Unknown if !name.text().starts_with(char::is_uppercase) && name.writer().is_none() => {
                    return None;
                }
                definition => Target::of(definition, name),
            };
            Some(Access::from(link, root, name))
        })
    }

    fn from(link: &Link<'w>, root: Target<'w>, name: Node<'w>) -> Self {
        let (mut node, mut steps) = (name, Vec::new());
        while let Some(outer) = node.parent().filter(|outer| continues(node, *outer)) {
            match outer.kind() {
                Kind::Member => steps.push(outer.text()),
                Kind::Index => steps.push(outer.argument(0).and_then(Node::string).unwrap_or_default()),
                _ => {}
            }
            node = outer;
        }
        let mut access = Access { root, steps, node, reads: true, writes: false, cleans_up: false };
        match node.writer() {
            Some(writer) => (access.reads, access.writes) = (!writer.text().is_empty(), true),
            None if is_removed(node) => (access.reads, access.writes, access.cleans_up) = (false, true, true),
            None if node.role() == Role::Callee => access.note_call(link),
            None => {
                access.writes =
                    is_addressed(node) && !link.value_of(node).is(Kind::Construct) || is_assigned_to(link, node)
            }
        }
        access
    }

    fn note_call(&mut self, link: &Link<'w>) {
        let Some(method) = self.steps.pop() else { return };
        let setting = |verb: &str| {
            let (start, rest) = method.split_at_checked(verb.len())?;
            (start.eq_ignore_ascii_case(verb) && !rest.is_empty()).then_some(rest)
        };
        // A module's own `append` is a function, and changes only its arguments.
        let is_on_a_value = !self.steps.is_empty();
        if is_on_a_value
            && (CHANGERS.contains(&method)
                || self.node.parent().is_some_and(|call| {
                    crate::effects::row_of(link, call).contains(&crate::language::Behaviour::Overwrites)
                }))
        {
            self.writes = true;
        } else if let Some(setting) = SETTERS.iter().find_map(|verb| setting(verb)) {
            let call = self.node.parent();
            // A function that is given a variable first, or whose result is used, works on that value.
            let first = call.and_then(|call| call.argument(0)).and_then(Node::binding);
            let takes_a_variable = first.is_some_and(|variable| variable.enclosing(Kind::Function).is_some());
            self.reads = false;
            self.writes = !takes_a_variable && call.is_some_and(|call| call.role() == Role::Statement);
            self.cleans_up = takes_a_variable || !method.starts_with(['s', 'S']);
            self.steps.push(setting);
        } else if let Some(setting) = setting("get").or_else(|| setting("lookup")) {
            self.steps.push(setting);
        } else {
            self.steps.push(if is_on_a_value && matches!(method, "get" | "fetch") { "" } else { method });
        }
    }

    /// Whether either leads to the other's value or to a part of it. An empty step is any key.
    pub fn overlaps(&self, other: &Access<'w>) -> bool {
        let agree =
            |(own, theirs): (&&str, &&str)| own.is_empty() || theirs.is_empty() || own.eq_ignore_ascii_case(theirs);
        // A library or the global object as a whole stands for no one value.
        let is_whole = matches!(self.root, Target::External(_)) && self.steps.is_empty() != other.steps.is_empty();
        self.root == other.root && !is_whole && self.steps.iter().zip(&other.steps).all(agree)
    }

    /// Whether the test, whose accesses are `all`, undoes this write: it removes the value, puts back the
    /// one that it saved, or takes out the element that it added.
    pub fn is_undone(&self, all: &[Access<'w>]) -> bool {
        let saves = |variable: Node<'w>| {
            let source = variable.binding().and_then(Node::writer).and_then(|assign| assign.child(Role::Value));
            all.iter().any(|read| Some(read.node) == source && read.root == self.root)
        };
        let restores = |write: &Access<'w>| {
            let is_its_opposite = if self.cleans_up { write.writes && !write.cleans_up } else { write.cleans_up };
            write.overlaps(self) && (is_its_opposite || write.node.initializer().is_some_and(saves))
        };
        let added = self.node.parent().filter(|_| self.node.role() == Role::Callee).and_then(|call| call.argument(0));
        let mut methods = added.into_iter().flat_map(Node::occurrences).filter_map(Node::parent);
        all.iter().any(restores) || methods.any(|method| method.is(Kind::Member) && method.text() == "remove")
    }

    /// Whether it leaves a value that does not depend on the one before.
    pub fn replaces(&self) -> bool {
        self.cleans_up || (self.writes && !self.reads)
    }

    pub fn description(&self) -> String {
        let first = self.node.subtree().find(|part| part.is(Kind::Name)).map(Node::text);
        let parts: Vec<_> =
            first.into_iter().chain(self.steps.iter().copied()).filter(|part| !part.is_empty()).collect();
        format!("`{}`", parts.join("."))
    }
}

fn is_declared(name: Node<'_>) -> bool {
    name.role() == Role::Name || name.parent().is_some_and(|parent| parent.is(Kind::Imported))
}

/// Whether `outer` goes on from `inner` to a member or key. A call without brackets only reads a member.
fn continues(inner: Node<'_>, outer: Node<'_>) -> bool {
    inner.role() == Role::Object || (inner.role() == Role::Callee && outer.span() == inner.span())
}

fn is_assigned_to<'w>(link: &Link<'w>, value: Node<'w>) -> bool {
    let call = value.parent().filter(|call| call.argument(0) == Some(value) && call.is(Kind::Call));
    let callee = call.and_then(|call| call.child(Role::Callee));
    callee.is_some_and(|callee| {
        matches!(callee.text(), "assign" | "setattr") && {
            link.resolve(callee).external_path().is_some()
                && call.and_then(Node::receiver).is_none_or(|owner| owner.text() == "Object")
        }
    })
}

fn is_addressed(value: Node<'_>) -> bool {
    let takes_address = |outer: Node<'_>| outer.is(Kind::Operator) && outer.text() == "&" && outer.tag() != "class";
    value.parent().is_some_and(|outer| takes_address(outer) && outer.all(Role::Operand).count() == 1)
}

/// Whether a member or an element is deleted, alone or in a list of them.
fn is_removed(part: Node<'_>) -> bool {
    let deletion = part.ancestors().find(|outer| !outer.is(Kind::Collection));
    deletion
        .is_some_and(|outer| outer.is(Kind::Operator) && outer.text() == "delete" || outer.tag() == "delete_statement")
}
