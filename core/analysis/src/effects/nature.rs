//! How far a value can be changed, judged from how it is built and declared.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::fields::Fields;
use super::library::{self, Described};
use super::memoisation::keeps_state;
use super::variables::{is_field, results};
use super::{Access, Action, Escape, Step};
use crate::calls;
use crate::language::Behaviour;

/// In the order of growing doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nature {
    /// Neither the value nor any part of it can change.
    Immutable,
    /// A built-in collection, whose methods do what the language's table says.
    Collection,
    /// Any other object, or one that is not known.
    Object,
    /// Even reading may change it: an iterator, a memoised function, an object whose getter writes.
    Volatile,
}

impl Nature {
    /// Of what `steps` lead to from an expression, or from the name that declares a variable.
    pub fn of<'w>(link: &Link<'w>, value: Node<'w>, steps: &[Step]) -> Nature {
        if value.binding() != Some(value) {
            return Nature::search(link, value, steps);
        }
        // Every access to a variable asks, and its value may be a long table.
        let variable = value.id();
        *link.shared((variable, steps), |link| {
            link.node(variable).map_or(Nature::Object, |it| Nature::search(link, it, steps))
        })
    }

    fn search<'w>(link: &Link<'w>, value: Node<'w>, steps: &[Step]) -> Nature {
        let budget = link.limits().definitions_per_value;
        Search { link, budget, following: Vec::new(), calls: 0 }.value(value, steps)
    }

    /// Of what a function or a provider gives. A closure among that may hold the function's objects.
    pub fn of_result<'w>(link: &Link<'w>, code: Node<'w>, steps: &[Step]) -> Nature {
        let mut search = Search { link, budget: link.limits().definitions_per_value, following: Vec::new(), calls: 1 };
        results(code).map(|result| search.value(result, steps)).max().unwrap_or(Nature::Immutable)
    }

    /// What an access comes to, now that the nature of each part of its object is known. `steps` lead there.
    pub fn settle(
        access: Access,
        steps: &[Step],
        mut nature: impl FnMut(&[Step]) -> Nature,
    ) -> impl Iterator<Item = Access> {
        let (action, further) = match access.action {
            Action::Escape(Escape::Address) => (access.action, None),
            Action::Escape(_) if nature(steps) == Nature::Immutable => (Action::Read, None),
            Action::Read => match nature(steps) {
                Nature::Volatile => (Action::Read, Some(Action::Update)),
                Nature::Object if access.by_name => (Action::Escape(Escape::Unknown), None),
                _ => (Action::Read, None),
            },
            _ if access.by_name && nature(&steps[..steps.len().saturating_sub(1)]) == Nature::Immutable => {
                (Action::Read, None)
            }
            other => (other, None),
        };
        [action].into_iter().chain(further).map(move |action| Access { action, by_name: false, ..access })
    }
}

pub fn is_immutable<'w>(link: &Link<'w>, value: Node<'w>) -> bool {
    Nature::of(link, value, &[]) == Nature::Immutable
}

pub fn is_immutable_type<'w>(link: &Link<'w>, written: Node<'w>) -> bool {
    library::of_type(link, written).contains(&Behaviour::Immutable)
}

struct Search<'l, 'w> {
    link: &'l Link<'w>,
    /// The definitions that may still be followed.
    budget: usize,
    following: Vec<Node<'w>>,
    /// How many of those are functions whose result is wanted.
    calls: usize,
}

impl<'w> Search<'_, 'w> {
    fn value(&mut self, value: Node<'w>, steps: &[Step]) -> Nature {
        let operands = || value.all(Role::Operand);
        match value.kind() {
            Kind::Pattern if library::row_of(self.link, value).contains(&Behaviour::Lazy) => Nature::Volatile,
            Kind::Pattern if !library::row_of(self.link, value).is_empty() => Nature::Object,
            kind if kind.is_literal() || kind == Kind::Template => Nature::Immutable,
            // A closure that a call gives may hold that call's objects.
            Kind::Function if self.calls > 0 && value.enclosing(Kind::Function).is_some() => Nature::Object,
            Kind::Function | Kind::Class | Kind::Import if steps.is_empty() => Nature::Immutable,
            Kind::Operator if is_address(value) && steps.is_empty() => Nature::Object,
            Kind::Operator if is_comparison(value) => Nature::Immutable,
            Kind::Operator => self.any_of(operands(), steps),
            Kind::Branch => self.any_of(value.all(Role::Then).chain(value.all(Role::Else)), steps),
            Kind::Block => self.any_of(value.statements().last(), steps),
            Kind::Collection | Kind::Record => self.literal(value, steps),
            Kind::Construct if value.tag() == "fields" => self.literal(value, steps),
            Kind::Call | Kind::Construct => self.result(value, steps),
            Kind::Name | Kind::Member | Kind::Index => self.reference(value, steps),
            _ => Nature::Object,
        }
    }

    /// Nothing is known of a value for which no expression was found.
    fn any_of(&mut self, values: impl IntoIterator<Item = Node<'w>>, steps: &[Step]) -> Nature {
        values.into_iter().map(|value| self.value(value, steps)).max().unwrap_or(Nature::Object)
    }

    fn follow(&mut self, definition: Node<'w>, search: impl FnOnce(&mut Self) -> Nature) -> Nature {
        if self.budget == 0 || self.following.contains(&definition) {
            return Nature::Object;
        }
        self.budget -= 1;
        self.following.push(definition);
        let nature = search(self);
        self.following.pop();
        nature
    }

    fn literal(&mut self, literal: Node<'w>, steps: &[Step]) -> Nature {
        let parts = || literal.children().filter(|part| matches!(part.role(), Role::Element | Role::Argument));
        if parts().any(|part| part.has(Flags::GETTER)) || library::row_of(self.link, literal).contains(&Behaviour::Lazy)
        {
            return Nature::Volatile;
        }
        let Some((&step, rest)) = steps.split_first() else {
            let is_method = |part: Node<'w>| part.child(Role::Value).unwrap_or(part).is(Kind::Function);
            return match literal.kind() {
                Kind::Record if parts().any(is_method) => Nature::Object,
                _ if literal.tag() == "tuple"
                    && parts().all(|part| self.part(part, Step::ANY, &[]) == Nature::Immutable) =>
                {
                    Nature::Immutable
                }
                _ => Nature::Collection,
            };
        };
        let is_reached =
            |part: &Node<'w>| !part.is(Kind::Entry) || part.name().is_none_or(|key| Step::named(key).may_be(step));
        parts().filter(is_reached).map(|part| self.part(part, step, rest)).max().unwrap_or(Nature::Object)
    }

    fn part(&mut self, part: Node<'w>, step: Step, rest: &[Step]) -> Nature {
        match part.kind() {
            Kind::Spread => self.any_of(part.child(Role::Value), &[&[step], rest].concat()),
            Kind::Entry => self.any_of(part.child(Role::Value), rest),
            _ => self.value(part, rest),
        }
    }

    fn reference(&mut self, reference: Node<'w>, steps: &[Step]) -> Nature {
        let object = reference.child(Role::Object);
        match (self.link.resolve(reference), object) {
            (Definition::Node(variable), _) if variable.is(Kind::Name) => self.variable(variable, steps),
            (Definition::Node(definition), _) => self.follow(definition, |search| search.value(definition, steps)),
            (Definition::Unknown, Some(object)) if reference.tag() == "slice" => self.value(object, steps),
            (Definition::Unknown, Some(object)) => {
                match reference.enclosing(Kind::Class).filter(|_| object.is_receiver()) {
                    Some(class) => self.member(class, step_of(reference), steps),
                    None => self.value(object, &[&[step_of(reference)], steps].concat()),
                }
            }
            (Definition::Unknown, None) => Nature::Object,
            _ => Nature::Immutable,
        }
    }

    fn variable(&mut self, variable: Node<'w>, steps: &[Step]) -> Nature {
        if variable.writer().is_some_and(|writer| writer.has(Flags::ENUMERATOR)) && steps.is_empty() {
            return Nature::Immutable;
        }
        match variable.owner().filter(|_| is_field(variable)) {
            Some(class) => self.member(class, Step::named(variable.text()), steps),
            None => {
                let nature =
                    self.written(variable.writes().chain(variable.binding().is_none().then_some(variable)), steps);
                let is_typed = variable.declared_type().is_some_and(|it| self.of_type(it, steps) == Nature::Immutable);
                let is_filled =
                    || !steps.is_empty() && !is_typed && variable.occurrences().any(|used| self.fills(used));
                if nature < Nature::Object && is_filled() { Nature::Object } else { nature }
            }
        }
    }

    /// Whether this use of a variable puts an object into it that its first value does not show.
    fn fills(&self, used: Node<'w>) -> bool {
        let links = used.accesses();
        let Some(chain) = links.skip(1).last() else { return false };
        let given: Vec<_> = match (chain.writer(), chain.parent()) {
            (Some(writer), _) => writer.all(Role::Value).collect(),
            (None, Some(call)) if chain.role() == Role::Callee => {
                let adds =
                    library::row_of(self.link, call).iter().any(|it| matches!(it, Behaviour::Adds | Behaviour::Sets));
                call.all(Role::Argument)
                    .filter(|_| adds && calls::callees(self.link, call).traced().is_empty())
                    .collect()
            }
            _ => Vec::new(),
        };
        given.iter().any(|value| !value.kind().is_literal())
    }

    /// Of a variable or field with these declarations and assignments.
    fn written(&mut self, writes: impl Iterator<Item = Node<'w>>, steps: &[Step]) -> Nature {
        let writes: Vec<_> = writes.collect();
        let Some(&first) = writes.first() else { return Nature::Object };
        let declared =
            writes.iter().find_map(|write| write.declared_type()).map(|written| self.of_type(written, steps));
        if declared == Some(Nature::Immutable) {
            return Nature::Immutable;
        }
        self.follow(first, |search| {
            let given = writes.iter().filter_map(|&write| search.given(write, declared, steps)).max();
            given.or(declared).unwrap_or(Nature::Object)
        })
    }

    /// None for a write that gives no new object.
    fn given(&mut self, write: Node<'w>, declared: Option<Nature>, steps: &[Step]) -> Option<Nature> {
        let writer = write.writer()?;
        let patterns = write.ancestors().take_while(|outer| *outer != writer);
        let mut depth = patterns.filter(|outer| matches!(outer.kind(), Kind::Collection | Kind::Record)).count();
        match writer.kind() {
            Kind::Operator => return None,
            Kind::Assign => {}
            Kind::Loop if writer.tag() == "pairs" => {}
            Kind::Loop => depth += 1,
            _ => return Some(declared.unwrap_or(Nature::Object)),
        }
        // A rest or a default in a pattern is no element of the value.
        if write.parent().is_some_and(|outer| outer != writer && matches!(outer.kind(), Kind::Spread | Kind::Assign)) {
            return Some(Nature::Object);
        }
        Some(self.value(writer.child(Role::Value)?, &[&vec![Step::ANY; depth], steps].concat()))
    }

    fn of_type(&mut self, written: Node<'w>, steps: &[Step]) -> Nature {
        let row = library::of_type(self.link, written);
        if row.contains(&Behaviour::Immutable) {
            return Nature::Immutable;
        }
        match steps.split_first() {
            _ if !row.contains(&Behaviour::Copies) => Nature::Object,
            None => Nature::Collection,
            Some((_, rest)) => {
                let elements = written.all(Role::Argument).filter(|argument| !argument.kind().is_literal());
                elements.map(|element| self.of_type(element, rest)).max().unwrap_or(Nature::Object)
            }
        }
    }

    fn result(&mut self, call: Node<'w>, steps: &[Step]) -> Nature {
        if let Some(described) = library::describe(self.link, call) {
            return self.described(call, described, steps);
        }
        match call.child(Role::Callee).and_then(|callee| self.link.type_definition(callee).node()) {
            Some(class) if class.is(Kind::Class) => self.instance(call, class, steps),
            Some(function) if function.is(Kind::Function) => {
                self.follow(function, |search| search.returned(function, steps))
            }
            _ => Nature::Object,
        }
    }

    fn returned(&mut self, function: Node<'w>, steps: &[Step]) -> Nature {
        let mut types = function.all(Role::Type).peekable();
        if types.peek().is_some() && types.all(|written| is_immutable_type(self.link, written)) {
            return Nature::Immutable;
        }
        let yields = |node: Node<'w>| node.is(Kind::Yield) && node.enclosing(Kind::Function) == Some(function);
        let gives_closure = || results(function).any(|result| self.link.value_of(result).is(Kind::Function));
        if function.subtree().any(yields) || (gives_closure() && keeps_state(self.link, function)) {
            return Nature::Volatile;
        }
        if function.child(Role::Annotation).is_some() {
            return Nature::Object;
        }
        self.calls += 1;
        let nature = self.any_of(results(function), steps);
        self.calls -= 1;
        nature
    }

    fn described(&mut self, call: Node<'w>, described: Described, steps: &[Step]) -> Nature {
        use Behaviour::*;
        let receiver = call.receiver().filter(|_| described.on_receiver);
        if described.has(Lazy) || described.has(Memoises) {
            return Nature::Volatile;
        }
        if described.by_name && self.any_of(receiver, &[]) > Nature::Collection {
            return Nature::Object;
        }
        if described.has(Immutable) {
            return Nature::Immutable;
        }
        let arguments: Vec<_> = call.all(Role::Argument).chain(call.all(Role::Block)).collect();
        let is_frozen = described.has(Freezes) && steps.is_empty();
        if is_frozen
            && (receiver.is_none() && arguments.is_empty()
                || self.described(call, described, &[Step::ANY]) == Nature::Immutable)
        {
            return Nature::Immutable;
        }
        let subject = receiver.or(arguments.first().copied());
        // What a function that is passed gives is not looked into.
        let is_plain = !described.has(CallsBack) && !arguments.iter().any(|argument| argument.is(Kind::Function));
        let of = |behaviour: &Behaviour| match (behaviour, steps.split_first()) {
            (GivesSubject, _) => Some(self.any_of(subject, steps)),
            (GivesElement, _) if is_plain && arguments.iter().all(|argument| argument.kind().is_literal()) => {
                Some(self.any_of(subject, &[&[Step::ANY], steps].concat()))
            }
            (Copies | Flattens | Pairs | Holds | Lists, None) => Some(Nature::Collection),
            (Copies, Some(_)) if is_plain => Some(self.any_of(receiver.into_iter().chain(arguments.clone()), steps)),
            (Holds | Lists, Some((&step, rest))) => {
                arguments.iter().map(|&argument| self.part(argument, step, rest)).max()
            }
            (GivesElement | Copies | Flattens | Pairs, _) => Some(Nature::Object),
            _ => None,
        };
        described.row.iter().filter_map(of).max().unwrap_or(Nature::Object)
    }

    fn instance(&mut self, call: Node<'w>, class: Node<'w>, steps: &[Step]) -> Nature {
        let classes = self.link.classes_of(class);
        if classes.iter().any(|&class| Fields::of(self.link, class).change_when_read) {
            return Nature::Volatile;
        }
        let mut arguments = call.all(Role::Argument);
        if self.is_constant_class(call, class)
            && arguments.all(|argument| self.part(argument, Step::ANY, &[]) == Nature::Immutable)
        {
            return Nature::Immutable;
        }
        steps.split_first().map_or(Nature::Object, |(&step, rest)| self.member(class, step, rest))
    }

    /// Whether a call builds a record, or an object of a class that has nowhere to keep anything.
    fn is_constant_class(&self, call: Node<'w>, class: Node<'w>) -> bool {
        let is_method = |member: &Node<'w>| member.is(Kind::Function) && !member.has(Flags::CONSTRUCTOR);
        let is_stateless = || {
            self.link.lineage(class).len() == 1
                && class.child(Role::Annotation).is_none()
                && call.child(Role::Body).is_none()
                && self.link.frontend().members(self.link, class).iter().all(is_method)
                && Fields::of(self.link, class).writes.is_empty()
        };
        class.child(Role::Parameter).is_some() || is_stateless()
    }

    fn member(&mut self, class: Node<'w>, step: Step, steps: &[Step]) -> Nature {
        let link = self.link;
        let of_class = |class| Fields::of(link, class).writes.get(&step).cloned().unwrap_or_default();
        self.written(link.classes_of(class).into_iter().flat_map(of_class).filter_map(|write| link.node(write)), steps)
    }
}

/// The step that a member or an index takes.
pub(super) fn step_of(link: Node<'_>) -> Step {
    match link.kind() {
        Kind::Index => link.argument(0).and_then(Node::string).map_or(Step::ANY, Step::named),
        _ => Step::named(link.text()),
    }
}

/// Whether an operator takes the address of its operand. A block argument and a class literal are spelt alike.
pub(super) fn is_address(operator: Node<'_>) -> bool {
    operator.text() == "&"
        && operator.tag() != "class"
        && operator.role() != Role::Block
        && operator.all(Role::Operand).count() == 1
}

fn is_comparison(operator: Node<'_>) -> bool {
    matches!(
        operator.text(),
        "!" | "==" | "!=" | "===" | "!==" | "<" | "<=" | ">" | ">=" | "in" | "instanceof" | "typeof"
    )
}
