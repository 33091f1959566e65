//! The values that a variable, parameter or field may hold.

use testaudit_ir::{Flags, Kind, Node, Role};

use super::index;
use super::referents::{Referent, Referents, Tracer};

impl<'w> Tracer<'_, 'w> {
    /// `variable` is the name that declares it.
    pub(super) fn variable(&self, variable: Node<'w>) -> Referents<'w> {
        let mut writes: Vec<_> = variable.writes().collect();
        if writes.is_empty() {
            writes.push(variable);
        }
        let mut values: Referents<'w> = writes.into_iter().flat_map(|write| self.written(write)).collect();
        match (variable.owner(), variable.declared_type()) {
            (Some(class), None) => values.extend(self.assigned_to_field(class, variable.text())),
            (Some(_), Some(_)) if variable.initializer().is_none() => values.push(Referent::Unknown),
            _ => {}
        }
        let is_local = variable.owner().is_none() && variable.enclosing(Kind::Function).is_some();
        let is_fixed = is_local || variable.writer().is_some_and(|writer| writer.has(Flags::FINAL));
        if !is_fixed {
            values = values.into_iter().map(Referent::opened).collect();
        }
        // Other code gives a value to what is declared without one, or with null as a placeholder.
        let is_null = |value: Node<'w>| value.is(Kind::Null);
        let is_declared_open = !is_fixed && variable.declared_type().is_some();
        if values.is_empty() || is_declared_open || (!is_fixed && variable.initializer().is_some_and(is_null)) {
            values.push(Referent::Unknown);
        }
        self.typed(values, variable.declared_type())
    }

    /// What the methods of a class assign to a member of their receiver.
    pub(super) fn assigned_to_field(&self, class: Node<'w>, name: &str) -> Referents<'w> {
        let writes = index::receiver_writes(self.link, class, name).into_iter();
        writes.flat_map(|write| self.written(write)).map(Referent::opened).collect()
    }

    /// The value that a name, a member or a pattern gets where it is written.
    fn written(&self, target: Node<'w>) -> Referents<'w> {
        let Some(parent) = target.parent() else { return vec![Referent::Unknown] };
        match (target.role(), parent.kind()) {
            (Role::Target, Kind::Assign) if parent.has(Flags::ENUMERATOR) => self.enumerator(parent),
            (Role::Target, Kind::Assign) => {
                let from_outer = parent.writer().map(|_| self.written(parent)).unwrap_or_default();
                match parent.text() {
                    "" | "||" | "&&" | "??" => [self.union(parent.all(Role::Value)), from_outer].concat(),
                    // Any other compound assignment keeps the variable's class.
                    _ => Vec::new(),
                }
            }
            (Role::Target, Kind::Parameter) => {
                let given = self.provided(target, target.text()).unwrap_or_else(|| vec![Referent::Unknown]);
                [given, self.union(parent.all(Role::Value))].concat()
            }
            (Role::Target, Kind::Loop) if parent.tag().is_empty() => {
                self.union(parent.all(Role::Value)).iter().flat_map(|whole| self.elements(whole)).collect()
            }
            (Role::Target, Kind::Imported) => self.defined(self.link.resolve(parent)),
            (Role::Name, _) => self.referents(parent),
            (Role::Value, Kind::Entry) => self.taken_by_key(parent),
            (Role::Element, Kind::Collection) => self.taken_by_position(target, parent),
            _ => vec![Referent::Unknown],
        }
    }

    fn enumerator(&self, declaration: Node<'w>) -> Referents<'w> {
        let instance = declaration.owner().map(|class| Referent::Instance(class, super::referents::Fit::Open));
        self.union(declaration.all(Role::Value)).into_iter().chain(instance).collect()
    }

    fn taken_by_key(&self, entry: Node<'w>) -> Referents<'w> {
        let (Some(pattern), Some(key)) = (entry.parent(), entry.name()) else { return vec![Referent::Unknown] };
        if pattern.parent().is_some_and(|parent| parent.is(Kind::Parameter)) {
            return self.provided(pattern, key).unwrap_or_else(|| vec![Referent::Unknown]);
        }
        self.written(pattern).iter().flat_map(|whole| self.reflected(whole, Some(key))).collect()
    }

    fn taken_by_position(&self, target: Node<'w>, pattern: Node<'w>) -> Referents<'w> {
        let assign = pattern.parent().filter(|parent| parent.is(Kind::Assign) && pattern.role() == Role::Target);
        let position = pattern.all(Role::Element).position(|element| element == target).unwrap_or_default();
        let has_spread = |list: Node<'w>| list.children().any(|element| element.is(Kind::Spread));
        match assign.and_then(|assign| assign.child(Role::Value)) {
            Some(call) if call.is(Kind::Call) && self.semantics.spreads_results => self.call_results(call, position),
            Some(list) if list.is(Kind::Collection) && !has_spread(list) && !has_spread(pattern) => {
                let element = list.all(Role::Element).nth(position);
                element.map_or_else(|| vec![Referent::Unknown], |element| self.referents(element))
            }
            _ => vec![Referent::Unknown],
        }
    }
}
