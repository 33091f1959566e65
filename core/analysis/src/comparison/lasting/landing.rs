//! Whether a write reaches the variable that it is listed under.
//!
//! A list of aliases holds all that a place may ever hold, so in a large program it ties many writes to constants that
//! none of them changes. A write counts where it names the variable, or where the variable's object could take it.

use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::calls;
use crate::effects::{self, Access, Nature};
use crate::language;

/// `node` makes the write, on behalf of `part` of a test.
pub(super) fn lands_in<'w>(
    link: &Link<'w>,
    variable: Node<'w>,
    write: &Access,
    node: Node<'w>,
    part: Option<Node<'w>>,
) -> bool {
    let landing = Landing { link, variable, node };
    if node == variable || landing.is_named() || landing.is_in_its_enumeration() {
        return true;
    }
    let mut mentions =
        part.into_iter().flat_map(Node::subtree).filter(|name| landing.is_it(*name)).chain(variable.occurrences());
    landing.could_land_anywhere(write) && (landing.could_take_it() || mentions.any(|name| landing.is_handed_over(name)))
}

/// Whether the source alone shows that a write gets a variable's object.
pub(super) fn is_given_to<'w>(link: &Link<'w>, variable: Node<'w>, write: Node<'w>) -> bool {
    let landing = Landing { link, variable, node: write };
    let has_key = |entry: Node<'w>| entry.is(Kind::Entry) && entry.name().is_some_and(|key| landing.names(key));
    let method = write.enclosing(Kind::Function).filter(|it| !it.has(Flags::CONSTRUCTOR));
    let is_in_its_class = |class: Node<'w>| calls::instance_classes(link, variable).contains(&class);
    let is_own = chain(write).last().is_some_and(|start| landing.is_on_receiver(start));
    landing.is_named()
        || is_own && method.and_then(|it| link.frontend().owner(link, it)).is_some_and(is_in_its_class)
        || variable.only_value().is_some_and(|value| value.subtree().any(has_key))
        || variable.occurrences().any(|name| landing.is_handed_over(name))
}

/// Whether test code writes through a name that a provider or a hook may have given any object.
pub(super) fn is_through_a_provided_value<'w>(link: &Link<'w>, write: Node<'w>) -> bool {
    let is_own = |local: Node<'w>| {
        local.enclosing(Kind::Function) == write.enclosing(Kind::Function)
            && !local.writer().is_some_and(|it| it.is(Kind::Parameter))
    };
    let is_provided = |changed| !chain(changed).last().and_then(Node::binding).is_some_and(is_own);
    link.is_test_code(write) && effects::changed_operands(link, write).into_iter().any(is_provided)
}

/// Whether loading its file leaves a variable's collection empty. It can only be meant to be filled later.
pub(super) fn is_left_empty(link: &Link<'_>, variable: Node<'_>) -> bool {
    variable.initializer().is_some_and(is_empty)
        && !is_array(link, variable)
        && variable.occurrences().all(|name| name == variable || name.enclosing(Kind::Function).is_some())
}

fn is_empty(value: Node<'_>) -> bool {
    matches!(value.kind(), Kind::Collection | Kind::Record | Kind::Call | Kind::Construct)
        && !value.children().any(|part| matches!(part.role(), Role::Element | Role::Argument))
}

/// Whether a variable holds an array that cannot grow.
fn is_array(link: &Link<'_>, variable: Node<'_>) -> bool {
    let is_array =
        |value: Node<'_>| value.is(Kind::Collection) || value.argument(0).is_some_and(|size| size.text() == "0");
    language::of(link).semantics().fixed_size_arrays && variable.only_value().is_some_and(is_array)
}

/// An expression, and those that it is a member, an element or the result of.
fn chain(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |it| {
        it.child(Role::Object).or(it.child(Role::Callee)).or(it.child(Role::Operand))
    })
}

struct Landing<'l, 'w> {
    link: &'l Link<'w>,
    variable: Node<'w>,
    node: Node<'w>,
}

impl<'w> Landing<'_, 'w> {
    fn is_it(&self, name: Node<'w>) -> bool {
        matches!(name.kind(), Kind::Name | Kind::Member)
            && [self.link.resolve(name), self.link.follow(name)].iter().any(|it| it.node() == Some(self.variable))
    }

    fn is_named(&self) -> bool {
        effects::changed_operands(self.link, self.node)
            .into_iter()
            .any(|changed| self.is_named_by(changed, &mut Vec::new()))
    }

    /// Whether an expression starts at the variable, or at a local that is taken from it.
    fn is_named_by(&self, expression: Node<'w>, locals: &mut Vec<Node<'w>>) -> bool {
        let start = chain(expression).last().unwrap_or(expression);
        if chain(expression).any(|name| self.is_it(name)) || self.is_named_through_receiver(expression, start) {
            return true;
        }
        let local = start.binding().filter(|local| !effects::outlives_calls(*local) && !locals.contains(local));
        locals.extend(local);
        let mut sources =
            local.into_iter().flat_map(Node::writes).filter_map(|write| write.writer()?.child(Role::Value));
        sources.any(|source| !source.is(Kind::Construct) && self.is_named_by(source, locals))
    }

    /// A static method's receiver is its class, and an instance shows the variables of its class as its own.
    fn is_named_through_receiver(&self, expression: Node<'w>, start: Node<'w>) -> bool {
        if !self.variable.is(Kind::Class) {
            return start.is_receiver()
                && self.variable.owner().is_some()
                && chain(expression).any(|member| member.text() == self.variable.text());
        }
        let method = start.ancestors().find(|outer| outer.role() == Role::Member);

        method.is_some_and(|method| effects::has_class_receiver(self.link, method)) && self.is_on_receiver(start)
            || chain(expression).any(|part| effects::is_class_of_receiver(self.link, part))
    }

    fn is_on_receiver(&self, start: Node<'w>) -> bool {
        start.is_receiver()
            || self.link.resolve(start).node().is_some_and(|it| it.is(Kind::Name) && it.owner().is_some())
    }

    /// The members of an enumeration are its only objects, so its methods can only write to one of them.
    fn is_in_its_enumeration(&self) -> bool {
        let method = self.node.enclosing(Kind::Function).filter(|it| !it.has(Flags::CONSTRUCTOR));
        self.variable.writer().is_some_and(|it| it.has(Flags::ENUMERATOR))
            && method.zip(self.variable.owner()).is_some_and(|(method, class)| class.contains(method))
    }

    /// A constructor writes to a new object, and a value that cannot change can only be replaced.
    fn could_land_anywhere(&self, write: &Access) -> bool {
        let is_built = self.node.enclosing(Kind::Function).is_some_and(|it| it.has(Flags::CONSTRUCTOR))
            && chain(self.node).nth(2).is_none()
            && chain(self.node).last().is_some_and(|start| self.is_on_receiver(start));
        let is_fixed =
            || self.variable.is(Kind::Name) && Nature::of(self.link, self.variable, &[]) == Nature::Immutable;
        !is_built && (write.path.steps().is_empty() || !is_fixed())
    }

    /// Whether this mention hands the variable straight to the write: as an argument, or by a member that the write names.
    fn is_handed_over(&self, name: Node<'w>) -> bool {
        let value = name.parent().filter(|outer| matches!(outer.kind(), Kind::Operator | Kind::Entry)).unwrap_or(name);
        let Some(outer) = value.parent() else { return false };
        match (value.role(), outer.kind()) {
            (Role::Argument, _) => calls::callees(self.link, outer).functions.iter().any(|it| it.contains(self.node)),
            (Role::Value, Kind::Assign) => outer.child(Role::Target).is_some_and(|field| self.names(field.text())),
            (Role::Value | Role::Body | Role::Statement, _) => {
                let getter =
                    name.enclosing(Kind::Function).filter(|it| effects::results(*it).any(|result| result == value));
                let is_got = |part: Node<'w>| {
                    getter.is_some_and(|getter| calls::callees(self.link, part).functions.contains(&getter))
                };
                chain(self.node).any(is_got)
            }
            _ => false,
        }
    }

    fn could_take_it(&self) -> bool {
        if is_through_a_provided_value(self.link, self.node) && !self.link.is_test_code(self.variable) {
            return true;
        }
        match self.variable.kind() {
            Kind::Class | Kind::Function => false,
            Kind::Name if is_array(self.link, self.variable) => false,
            Kind::Name => self.variable.only_value().is_none_or(|value| self.has_room(value, &mut Vec::new())),
            _ => true,
        }
    }

    /// Whether a value is waiting to be filled, or has a member that the write names. Any other is a table of constants.
    fn has_room(&self, value: Node<'w>, followed: &mut Vec<Node<'w>>) -> bool {
        let value = self.link.value_of(value);
        let classes = calls::instance_classes(self.link, value);
        if !classes.is_empty() {
            return classes.into_iter().any(|class| self.knows_a_member(class, &mut Vec::new()));
        }
        let factory = value.child(Role::Callee).and_then(|callee| self.link.follow(callee).function());
        if let Some(factory) = factory.filter(|factory| !followed.contains(factory)) {
            followed.push(factory);
            return effects::results(factory).any(|result| self.has_room(result, followed));
        }
        let has_key = |entry: Node<'w>| entry.is(Kind::Entry) && entry.name().is_some_and(|key| self.names(key));
        let is_filled = || value.subtree().any(|part| part.role() == Role::Element || part.is(Kind::Text));
        value.subtree().any(has_key) || !is_filled()
    }

    /// Whether the write names a member of the class, or of one whose objects it builds for itself.
    fn knows_a_member(&self, class: Node<'w>, seen: &mut Vec<Node<'w>>) -> bool {
        if seen.contains(&class) {
            return false;
        }
        seen.push(class);
        let link = self.link;
        let members: Vec<_> =
            link.classes_of(class).into_iter().flat_map(|class| link.frontend().members(link, class)).collect();
        let is_member = |part: &Node<'w>| part.is(Kind::Member) || part.is(Kind::Name) && part.owner().is_some();
        let builders = members.iter().filter(|member| !member.is(Kind::Function) || member.has(Flags::CONSTRUCTOR));
        let built = builders.flat_map(|it| it.subtree()).filter(|it| matches!(it.kind(), Kind::Call | Kind::Construct));
        members.iter().flat_map(|member| member.subtree()).filter(is_member).any(|part| self.names(part.text()))
            || built.flat_map(|value| calls::instance_classes(link, value)).any(|part| self.knows_a_member(part, seen))
    }

    fn names(&self, member: &str) -> bool {
        let is_member = |part: &Node<'w>| part.is(Kind::Member) || part.is(Kind::Name) && self.is_on_receiver(*part);
        let mut changed = effects::changed_operands(self.link, self.node).into_iter().flat_map(chain);
        let key = |part: Node<'w>| part.argument(0).filter(|_| part.is(Kind::Index))?.string();
        changed.any(|part| is_member(&part) && part.text() == member || key(part) == Some(member))
    }
}
