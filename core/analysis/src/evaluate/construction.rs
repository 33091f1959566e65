//! Constructing objects of the repository's classes.

use testaudit_ir::{Flags, Kind, Node, Role};

use super::machine::Purpose;
use super::production::{Callee, Passed};
use super::value::{Closure, Origins};
use super::{Arguments, Data, Machine, Nature, Observed, Value};

/// An object of a production class that is being built.
pub(super) struct Construction<'w> {
    pub class: Node<'w>,
    pub constructor: Option<Node<'w>>,
    /// It has the fields that the arguments set, if the class only holds data.
    pub instance: Value<'w>,
    pub arguments: Arguments<'w>,
    pub node: Node<'w>,
}

impl<'w> Machine<'_, 'w> {
    pub(super) fn own_constructors(&self, class: Node<'w>) -> Vec<Node<'w>> {
        let is_constructor = |member: &Node<'w>| member.has(Flags::CONSTRUCTOR) && member.child(Role::Body).is_some();
        class.all(Role::Member).filter(is_constructor).collect()
    }

    pub(super) fn construct(&mut self, class: Node<'w>, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        if matches!(class.tag(), "alias" | "enum") || class.tag() == "struct" && node.is(Kind::Call) {
            let converted = arguments.positional.into_iter().next().unwrap_or_default();
            if self.is_probing() && class.tag() == "enum" {
                return self.call_unknown(&Data::Class(class).into(), Arguments::of([converted]), node);
            }
            if let Some(members) = self.enumerators(class) {
                self.look_up_strictly(&Value::list(members), &converted, node);
            }
            return Value { declared: node.child(Role::Callee), ..converted };
        }
        let constructor = self.link.classes_of(class).into_iter().find_map(|class| self.own_constructors(class).pop());
        let constructor = constructor.map(|constructor| self.overload(constructor, None, &arguments, node));
        // A record's own components may fit where none of its constructors does.
        let takes = |taker: Node<'w>| taker.all(Role::Parameter).count() == arguments.positional.len();
        let constructor = constructor
            .filter(|constructor| takes(*constructor) || !takes(class) || class.child(Role::Parameter).is_none());
        if self.is_probing() {
            return self.probe_construction(class, constructor, arguments, node);
        }
        if self.is_replaying() {
            return self.instantiate(class, constructor, arguments, node);
        }
        let fields = self.fields_from(class, constructor, &arguments);
        let sets_fields = constructor.is_some_and(|constructor| constructor.tag() == "fields");
        let is_data = constructor.is_none() || class.child(Role::Parameter).is_some() || sets_fields;
        let nature = if sets_fields || is_data && !fields.is_empty() { Nature::Record } else { Nature::Instance };
        let is_open = !is_data || sets_fields || arguments.open;
        let instance = Value::object(nature, Some(class), if is_data { fields } else { Vec::new() }, is_open);
        if let Some(modelled) = self.vocabulary.construct(self, &instance, &arguments, node) {
            return modelled;
        }
        if let Some(constructor) = constructor.filter(|constructor| self.is_test_code(*constructor)) {
            let closure = Closure {
                function: constructor,
                frame: None,
                this: Some(instance.clone()),
                bound: Arguments::default(),
            };
            self.run(&closure, arguments, Purpose::Plain);
            return instance;
        }
        if constructor.is_none() && (self.is_test_code(class) || class.tag() == "generated") {
            return instance;
        }
        self.job.construct(self, Construction { class, constructor, instance, arguments, node })
    }

    pub(super) fn record_construction(&mut self, construction: &Construction<'w>) -> Origins {
        let Construction { class, constructor, instance, arguments, .. } = construction;
        let passed = match constructor {
            Some(constructor) => self.passed(*constructor, arguments),
            None => {
                let fields = self.with_defaults(*class, instance, arguments);
                vec![Passed::Value(Observed::of(&Value::object(Nature::Record, None, fields, arguments.open)))]
            }
        };
        self.record(Callee::Definition(constructor.unwrap_or(*class)), passed, None)
    }

    /// Records that a library is made to check a record against the constraints of `class`, and gives the outcome.
    pub fn validate_as(&mut self, class: Node<'w>, record: &Value<'w>) -> Value<'w> {
        let passed = match &record.data {
            Data::Input(term) if **term == term.whole() => Passed::Input(term.whole()),
            _ => Passed::Value(Observed::of(record)),
        };
        let origins = self.record(Callee::Definition(class), vec![passed], None);
        Value { origins, ..Value::object(Nature::Result, None, Vec::new(), true) }
    }

    /// The fields that the arguments set in a class that only holds data.
    pub(super) fn fields_from(
        &mut self,
        class: Node<'w>,
        constructor: Option<Node<'w>>,
        arguments: &Arguments<'w>,
    ) -> Vec<(Value<'w>, Value<'w>)> {
        let declared = constructor
            .map_or_else(|| self.data_fields(class), |constructor| constructor.all(Role::Parameter).collect());
        let named = |(field, value): (&Node<'w>, &Value<'w>)| Some((Value::text(field.name()?), value.clone()));
        let mut fields: Vec<_> = declared.iter().zip(&arguments.positional).filter_map(named).collect();
        if let (true, [attributes]) = (declared.is_empty(), &arguments.positional[..]) {
            fields.extend(attributes.fields().into_iter().map(|(name, value)| (Value::text(&name), value)));
        }
        fields.extend(arguments.keywords.iter().map(|(name, value)| (Value::text(name), value.clone())));
        fields
    }

    /// The components and instance fields of a class and its bases, in the order that they are given.
    pub fn data_fields(&self, class: Node<'w>) -> Vec<Node<'w>> {
        let is_field = |member: &Node<'w>| {
            let is_variable = member.is(Kind::Assign)
                && !member.has(Flags::ENUMERATOR)
                && member.child(Role::Target).is_some_and(|target| target.is(Kind::Name));
            member.is(Kind::Parameter)
                || is_variable
                    && (!member.has(Flags::STATIC) || member.child(Role::Type).is_some() && !member.has(Flags::FINAL))
        };

        let is_given = |member: &Node<'w>| !self.semantics.constructs_from_components || member.is(Kind::Parameter);
        let mut fields: Vec<Node<'w>> = Vec::new();
        for class in self.link.classes_of(class).into_iter().rev() {
            let inherited = fields.len();
            for field in class.children().filter(is_field).filter(is_given) {
                // A field that a subclass declares again keeps its place.
                match fields[..inherited]
                    .iter_mut()
                    .find(|known| known.name().is_some() && known.name() == field.name())
                {
                    Some(known) => *known = field,
                    None => fields.push(field),
                }
            }
        }
        fields
    }

    fn with_defaults(
        &mut self,
        class: Node<'w>,
        instance: &Value<'w>,
        arguments: &Arguments<'w>,
    ) -> Vec<(Value<'w>, Value<'w>)> {
        let mut fields: Vec<_> =
            instance.fields().into_iter().map(|(name, value)| (Value::text(&name), value)).collect();
        // Arguments that are out of sight may replace any default.
        for field in self.data_fields(class).into_iter().filter(|_| !arguments.open) {
            let (Some(name), Some(default)) = (field.name(), field.child(Role::Value)) else { continue };
            let default = self.constant(default, |machine| machine.evaluate(default));
            if instance.field(name).is_none() && super::comparisons::is_constant(&default) {
                fields.push((Value::text(name), default));
            }
        }
        fields
    }

    /// A literal that sets fields directly; it calls nothing.
    pub(super) fn construct_fields(&mut self, class: Node<'w>, node: Node<'w>, arguments: Arguments<'w>) -> Value<'w> {
        if class.tag() == "alias" {
            let is_map = !arguments.keywords.is_empty();
            let value = if is_map { arguments.keyword_record() } else { Value::list(arguments.positional) };
            return Value { declared: node.child(Role::Callee), ..value };
        }
        let fields = self.fields_from(class, None, &arguments);
        let value = Value::object(Nature::Record, Some(class), fields, false);
        for field in self.data_fields(class) {
            if let Some(name) = field.name().filter(|name| value.field(name).is_none()) {
                let zero = self.assigned_value(field);
                super::assign::put(&value, Value::text(name), zero);
            }
        }
        self.fresh(value)
    }
}
