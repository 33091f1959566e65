//! Contracts that types, annotations and schemas declare.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use testaudit_ir::limits::{MAX_FIELD_DEPTH, MAX_TYPE_DEPTH};
use testaudit_ir::{Kind, Node, Role};

use super::comparisons::{check, decided, predicate_of};
use super::contract::add_once;
use super::rejections::Rejection;
use super::value::Signal;
use super::{Builtin, Data, Falsy, Machine, Observed, Term, Test, TypeKind, Value};

/// How sure it is that a declared error is this entry point's own to test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strength {
    /// The code, or a validator that it runs, rejects.
    Enforced,
    /// Only a doc tag, a `throws` clause, or an annotation that nothing here enforces says so.
    Documented,
    /// It only passes up the error of code that was not read.
    PassedUp,
}

/// What an input must satisfy. All but `Required` let a missing value pass.
#[derive(Clone)]
pub enum Constraint<'w> {
    AtLeast(Value<'w>),
    Above(Value<'w>),
    AtMost(Value<'w>),
    Below(Value<'w>),
    MinimumLength(Value<'w>),
    MaximumLength(Value<'w>),
    OneOf(Vec<Value<'w>>),
    /// A pattern literal or its source, found anywhere in the text.
    Matches(Value<'w>),
    /// Neither null nor missing.
    Required,
    /// Neither null, missing nor empty.
    NotBlank,
    /// Neither null, missing, `false`, empty nor only white space.
    Filled,
    /// Neither null, missing, `false` nor zero.
    NotZero,
    /// Some values are rejected, by a rule that is not modelled: an e-mail address, a UUID.
    Other,
}

impl<'w> Machine<'_, 'w> {
    /// All the values of a request or command, or the fields of a model; its members are inputs.
    pub fn inputs(&self) -> Value<'w> {
        Data::Input(Rc::new(Term::parameter(0))).into()
    }

    /// The request value, option or argument of this name.
    pub fn input(&mut self, name: &str) -> Value<'w> {
        self.input_field(&self.inputs(), name)
    }

    /// A field of an input, which is then an input itself.
    pub fn input_field(&mut self, object: &Value<'w>, name: &str) -> Value<'w> {
        let Data::Input(term) = &object.data else {
            return object.field(name).unwrap_or_else(|| Value::derived([object]));
        };
        if **term != term.whole() || term.fields.len() >= MAX_FIELD_DEPTH {
            return Value::derived([object]);
        }
        let in_class =
            self.class_of(object).and_then(|class| self.link.class_member(class, name)).and_then(Node::declared_type);
        let declared = in_class.or_else(|| self.record_type(object.declared?, 0)?.keyword(name));
        let input = self.typed_input(term.field(name), declared);
        if let Some(union) = object.declared.filter(|_| declared.is_none()) {
            self.declare_discriminator(term.field(name), union);
        }
        input
    }

    /// Where each alternative of a union fixes a field to values of its own, those are the field's members.
    fn declare_discriminator(&mut self, field: Term, written: Node<'w>) -> Option<()> {
        let union = Some(self.alias_of(written).unwrap_or(written))
            .filter(|union| union.is(Kind::Operator) && union.text() == "|")?;
        let name = field.fields.last().filter(|_| !self.contract.declarations.is_enumerated(&field))?;
        let mut members = Vec::new();
        let mut pending = vec![union];
        while let Some(alternative) = pending.pop() {
            if alternative.is(Kind::Operator) && alternative.text() == "|" {
                pending.extend(alternative.all(Role::Operand));
                continue;
            }
            let in_class =
                || self.link.class_member(self.link.type_definition(alternative).class()?, name)?.declared_type();
            let fixed = in_class().or_else(|| self.record_type(alternative, 0)?.keyword(name))?;
            let value = self.constant(fixed, |machine| machine.evaluate(fixed));
            members.push(Some(value).filter(super::comparisons::is_constant).map(|value| Observed::of(&value))?);
        }
        members.sort();
        members.dedup();
        self.contract.declarations.enumerations.extend((members.len() > 1).then_some((field, members, union.id())));
        Some(())
    }

    fn record_type(&self, written: Node<'w>, depth: usize) -> Option<Node<'w>> {
        match self.alias_of(written) {
            Some(aliased) if depth < MAX_TYPE_DEPTH => self.record_type(aliased, depth + 1),
            _ => Some(written).filter(|written| written.is(Kind::Record)),
        }
    }

    /// Gives an input its declared type: its kind, and its members if the type lists them.
    pub fn declare_type(&mut self, input: &Value<'w>, declared: Option<Node<'w>>) -> Value<'w> {
        match &input.data {
            Data::Input(term) => self.typed_input(Term::clone(term), declared),
            _ => input.clone(),
        }
    }

    /// The value that an input has where a request or command leaves it out.
    pub fn declare_default(&mut self, input: &Value<'w>, default: &Value<'w>) {
        if let (Data::Input(term), true) = (&input.data, super::comparisons::is_constant(default))
            && !term.length
        {
            self.contract.declarations.defaults.push((term.whole(), Observed::of(default)));
        }
    }

    /// Says that a value which is left out may come from elsewhere, such as the environment or a prompt.
    pub fn declare_unknown_default(&mut self, input: &Value<'w>) {
        if let Data::Input(term) = &input.data {
            let defaults = &mut self.contract.declarations.defaults;
            defaults.retain(|(known, _)| *known != term.whole());
            defaults.push((term.whole(), Observed::Unknown));
        }
    }

    /// Says that a field is also filled under another key, such as its name in JSON.
    pub fn declare_alias(&mut self, field: &Value<'w>, key: &str) {
        if let Data::Input(term) = &field.data
            && term.fields.last().is_some_and(|own| own != key)
        {
            add_once(&mut self.contract.declarations.aliases, (term.whole(), key.to_owned()));
        }
    }

    pub(super) fn typed_input(&mut self, term: Term, declared: Option<Node<'w>>) -> Value<'w> {
        let kind = declared.and_then(|declared| self.type_kind(declared));
        self.contract.declarations.add_input(&term, kind);
        let is_listed = self.contract.declarations.is_enumerated(&term);
        if let Some((members, declared)) =
            declared.filter(|_| !is_listed).and_then(|declared| Some((self.members_of_type(declared)?, declared)))
        {
            self.contract.declarations.enumerations.push((
                term.clone(),
                members.iter().map(Observed::of).collect(),
                declared.id(),
            ));
        }
        Value { declared, ..Data::Input(Rc::new(term)).into() }
    }

    /// Without a type, a default such as `0.5` declares the parameter a float.
    pub(super) fn declare_kind_by_default(&mut self, position: usize, parameter: Node<'w>) {
        let known = self
            .contract
            .declarations
            .inputs
            .iter_mut()
            .find(|(term, kind)| *term == Term::parameter(position) && kind.is_none());
        if let Some((_, kind)) =
            known.filter(|_| parameter.child(Role::Value).is_some_and(|default| default.is(Kind::Float)))
        {
            *kind = Some(TypeKind::Float);
        }
    }

    pub(super) fn declared_field(&mut self, field: Node<'w>, object: &Value<'w>) -> Value<'w> {
        let input = self.input_field(object, field.name().unwrap_or_default());
        self.declare_type(&input, field.child(Role::Type))
    }

    /// Declares that `input` is validated against `class`: each field's constraints, then the class's.
    pub fn constrain_fields(&mut self, class: Node<'w>, input: &Value<'w>) {
        // A model that holds itself ends where its fields stop being inputs.
        if !self.is_reading_contract() || matches!(input.data, Data::Derived(_)) || self.nested_types >= MAX_TYPE_DEPTH
        {
            return;
        }
        self.nested_types += 1;
        for field in self.data_fields(class) {
            let value = self.declared_field(field, input);
            if value.depends_on_input() {
                self.vocabulary.constrain_declaration(self, field, &value);
            }
        }
        self.vocabulary.constrain_class(self, class, input);
        self.nested_types -= 1;
    }

    /// Declares that values of `input` that break the constraint are rejected; `node` states it.
    pub fn constrain(&mut self, input: &Value<'w>, constraint: Constraint<'w>, node: Node<'w>, strength: Strength) {
        if !self.is_reading_contract() {
            return;
        }
        let may_be_missing = !matches!(
            constraint,
            Constraint::Required | Constraint::NotBlank | Constraint::Filled | Constraint::NotZero
        );
        let broken = Self::negation(&self.satisfies(input, constraint, node));
        if matches!(broken.data, Data::Boolean(false)) {
            return;
        }
        let is_given = may_be_missing.then(|| predicate_of(&Self::negation(&self.is_null(input))));
        let around = self.path.iter().map(|assumption| predicate_of(&assumption.condition));
        let conditions = around.chain(is_given).chain([predicate_of(&broken)]).collect();
        self.contract.rejections.push(Rejection::declared(conditions, node, strength));
    }

    /// Says that `node` constrains or reads an input in a way that no table models, so that the contract is known only
    /// in part. The evidence quotes the node.
    pub fn note_unread(&mut self, node: Node<'w>) {
        self.contract.extent.unread.get_or_insert(node.id());
    }

    /// Whether a value is more than blank.
    pub fn is_filled(&self, value: &Value<'w>) -> Value<'w> {
        truth_without(Falsy::Blank, value)
    }

    fn satisfies(&mut self, input: &Value<'w>, constraint: Constraint<'w>, node: Node<'w>) -> Value<'w> {
        let length = super::collections::length_of(input);
        let mut builtin = |builtin, operands: Vec<Value<'w>>| {
            self.builtin(builtin, Some(input), &super::Arguments::of(operands), node)
        };
        let truth = match constraint {
            Constraint::OneOf(members) => builtin(Builtin::IsIn, vec![Value::list(members)]),
            Constraint::Matches(pattern) => builtin(Builtin::Matches, vec![pattern]),
            Constraint::Required => builtin(Builtin::IsNotNull, Vec::new()),
            Constraint::NotBlank => builtin(Builtin::IsNotBlank, Vec::new()),
            Constraint::Filled => self.is_filled(input),
            Constraint::NotZero => truth_without(Falsy::Zero, input),
            Constraint::Other => Value::derived([input]),
            Constraint::AtLeast(limit) => self.ordering(">=", input, &limit),
            Constraint::Above(limit) => self.ordering(">", input, &limit),
            Constraint::AtMost(limit) => self.ordering("<=", input, &limit),
            Constraint::Below(limit) => self.ordering("<", input, &limit),
            Constraint::MinimumLength(limit) => self.ordering(">=", &length, &limit),
            Constraint::MaximumLength(limit) => self.ordering("<=", &length, &limit),
        };
        self.truth(&truth)
    }

    /// The type that a type's name stands for.
    fn alias_of(&self, written: Node<'w>) -> Option<Node<'w>> {
        let definition = self.link.follow(written).node()?;
        match definition.kind() {
            Kind::Class if definition.tag() == "alias" => definition.child(Role::Type),
            Kind::Name => definition.only_value(),
            _ => None,
        }
    }

    /// What a written type says of its values, through aliases and optional types.
    pub fn type_kind(&self, written: Node<'w>) -> Option<TypeKind> {
        let mut current = written;
        for _ in 0..MAX_TYPE_DEPTH {
            current = match current.kind() {
                Kind::Operator if current.text() == "|" || current.all(Role::Operand).count() == 1 => {
                    current.child(Role::Operand)?
                }
                Kind::Index if self.words.optional_types.contains(&current.child(Role::Object)?.name()?) => {
                    current.child(Role::Argument)?
                }
                Kind::Name | Kind::Member | Kind::Token => match self.alias_of(current) {
                    Some(aliased) => aliased,
                    None => {
                        return self
                            .words
                            .type_kind(current.text())
                            .filter(|_| self.link.follow(current).class().is_none());
                    }
                },
                _ => return None,
            };
        }
        None
    }

    /// Every value of a type that lists them. Null is no member.
    pub fn members_of_type(&mut self, written: Node<'w>) -> Option<Vec<Value<'w>>> {
        self.nested_types += 1;
        let members = if self.nested_types <= MAX_TYPE_DEPTH { self.list_members(written) } else { None };
        self.nested_types -= 1;
        members.filter(|members| members.len() > 1 || written.role() != Role::Type && !members.is_empty())
    }

    fn list_members(&mut self, written: Node<'w>) -> Option<Vec<Value<'w>>> {
        if let Some(members) = self.vocabulary.enumeration(self, written) {
            return Some(members);
        }
        match written.kind() {
            Kind::Integer | Kind::Text | Kind::Symbol | Kind::Boolean | Kind::Float => {
                Some(vec![self.evaluate(written)])
            }
            Kind::Operator if written.text() == "|" => {
                let null_types = self.words.null_types;
                let alternatives = written
                    .all(Role::Operand)
                    .filter(|alternative| !alternative.is(Kind::Null) && !null_types.contains(&alternative.text()));
                let lists: Vec<_> =
                    alternatives.map(|alternative| self.members_of_type(alternative)).collect::<Option<_>>()?;
                Some(lists.concat())
            }
            Kind::Name | Kind::Member => match self.alias_of(written) {
                Some(aliased) => self.members_of_type(aliased),
                None => self.enumerators(self.link.follow(written).class()?),
            },
            _ => None,
        }
    }
}

/// Whether a value is none of those that a library takes for false.
fn truth_without<'w>(falsy: Falsy, value: &Value<'w>) -> Value<'w> {
    match &value.data {
        Data::Input(term) => check(term, Test::Truthy(falsy), value),
        _ => decided(Observed::of(value).truth(falsy), &[value], Signal::None),
    }
}
