//! What a schema demands of a value, gathered from its steps.

use testaudit_analysis::evaluate::{Constraint, Data, Form, JsonType, Machine, Nature, Value};
use testaudit_ir::Node;

use super::is_schema;
use super::steps::{self, Call, Dialect, Step};

/// A text counts as the number that these parse it to.
const PARSERS: &[&str] = &["Number", "parseInt", "parseFloat"];

#[derive(Default)]
pub(super) struct Rules<'w> {
    pub constraints: Vec<(Constraint<'w>, Node<'w>)>,
    pub fields: Vec<Field<'w>>,
    pub default: Option<Value<'w>>,
    /// Values that pass whatever the constraints say.
    pub exempt: Vec<Value<'w>>,
    /// It has bounds or members that are not among the constraints.
    pub is_partial: bool,
    /// The step that first made it partial.
    pub unread_step: Option<Node<'w>>,
    pub admits_missing: bool,
    pub admits_null: bool,
    /// The type that it is given, before any conversion.
    pub given: Option<JsonType>,
    /// It turns a value of another type into one of its own.
    converts: bool,
    refuses_empty: bool,
    is_whole: bool,
    is_sized: bool,
}

#[derive(Clone)]
pub(super) struct Field<'w> {
    pub name: String,
    pub schema: Value<'w>,
    /// Whether the object says that it may be missing, or must not be, whatever its own schema says.
    pub admits_missing: Option<bool>,
}

impl<'w> Rules<'w> {
    pub fn of(machine: &mut Machine<'_, 'w>, schema: &Value<'w>) -> Rules<'w> {
        let Some(dialect) = schema.library().and_then(|it| Dialect::of(&it.path)).filter(|_| is_schema(schema)) else {
            return Rules::unread();
        };
        let is_lenient = matches!(dialect, Dialect::Joi | Dialect::Yup);
        let mut rules = Rules { admits_missing: is_lenient, converts: is_lenient, ..Rules::default() };
        let (calls, mut is_converted) = (steps::of(schema), false);
        for call in &calls {
            match call.step {
                Some(Step::Converts) if call.first().library().is_some_and(|it| PARSERS.contains(&&*it.path)) => {
                    rules.is_sized = false
                }
                // Yup converts before it checks anything.
                Some(Step::Converts) if dialect == Dialect::Yup => rules.is_partial = true,
                Some(Step::Converts) => is_converted = true,
                Some(Step::Forgives) => rules = Rules::anything(),
                Some(step @ (Step::Admits(..) | Step::Required | Step::Default)) => rules.admit(dialect, step, call),
                Some(Step::Neutral | Step::ChangesCase | Step::Of(_)) if is_converted => {}
                Some(Step::Rule | Step::Format) if is_converted => rules.add(Constraint::Other, call),
                Some(step) if !is_converted => rules.apply(machine, dialect, step, call),
                _ => rules.is_partial = true,
            }
            rules.unread_step = rules.unread_step.or(rules.is_partial.then_some(call.node));
        }
        if let Some(call) = calls.iter().find(|call| call.step == Some(Step::ChangesCase)) {
            rules.ignore_spelling(call);
        }
        rules
    }

    /// The case of a text is changed before it is compared, so a member or a pattern admits more than it spells.
    fn ignore_spelling(&mut self, call: &Call<'w>) {
        for (constraint, _) in &mut self.constraints {
            if matches!(constraint, Constraint::OneOf(_) | Constraint::Matches(_)) {
                (*constraint, self.is_partial, self.unread_step) = (Constraint::Other, true, Some(call.node));
            }
        }
    }

    /// The elements of a collection are no inputs, so their bounds are not read.
    fn skip_elements(&mut self, machine: &mut Machine<'_, 'w>, call: &Call<'w>) {
        let positions = machine.elements(&call.first()).filter(|_| matches!(call.first().data, Data::List(_)));
        let schemas = positions.unwrap_or_else(|| call.arguments.clone());
        self.is_partial |= schemas.iter().any(|it| is_schema(it) && Rules::of(machine, it).has_bounds(machine));
    }

    fn anything() -> Rules<'w> {
        Rules { admits_missing: true, admits_null: true, ..Rules::default() }
    }

    fn unread() -> Rules<'w> {
        Rules { is_partial: true, ..Rules::anything() }
    }

    /// The forms that it demands. A value that is exempt may lack any of them.
    pub fn forms(&self) -> impl Iterator<Item = Form> {
        let given = match self.given {
            Some(JsonType::Number) if self.converts => Some(JsonType::Numeric),
            Some(JsonType::Text | JsonType::Boolean) if self.converts => None,
            given => given,
        };
        let is_exempt = |fits: fn(&Value<'w>) -> bool| self.exempt.iter().any(fits);
        let forms = [
            (!self.admits_missing).then_some(Form::Present),
            (!self.admits_null).then_some(Form::NotNull),
            (self.refuses_empty && !is_exempt(|it| it.string() == Some(""))).then_some(Form::NotEmpty),
            self.is_whole.then_some(Form::Whole),
            given.filter(|it| self.exempt.is_empty() || *it == JsonType::Text).map(Form::Of),
        ];
        forms.into_iter().flatten()
    }

    pub fn has_bounds(&self, machine: &mut Machine<'_, 'w>) -> bool {
        let is_a_bound = |(constraint, _): &(Constraint<'w>, _)| match constraint {
            Constraint::OneOf(members) => members.len() > 1,
            other => !matches!(other, Constraint::Other),
        };
        self.is_partial
            || self.constraints.iter().any(is_a_bound)
            || self.fields.iter().any(|field| Rules::of(machine, &field.schema).has_bounds(machine))
    }

    fn add(&mut self, constraint: Constraint<'w>, call: &Call<'w>) {
        self.constraints.push((constraint, call.node));
    }

    /// A step that says whether a value may be null or missing.
    fn admit(&mut self, dialect: Dialect, step: Step, call: &Call<'w>) {
        match (step, dialect) {
            (Step::Admits(missing, null), _) => {
                self.admits_missing = missing.unwrap_or(self.admits_missing);
                self.admits_null = null.unwrap_or(self.admits_null);
                self.refuses_empty &= dialect != Dialect::Yup || (missing, null) != (Some(true), Some(true));
                // Valibot takes the default as a second argument.
                let default = call.arguments.first().filter(|_| dialect == Dialect::Valibot && missing == Some(true));
                self.default = default.cloned().or(self.default.take());
            }
            (Step::Required, Dialect::Joi) => (self.admits_missing, self.default) = (false, None),
            (Step::Required, Dialect::Yup) => {
                (self.admits_missing, self.admits_null) = (false, false);
                self.refuses_empty = self.given == Some(JsonType::Text);
            }
            (Step::Required, _) => self.mark_fields(call, false),
            // Joi asks for a required value before it looks at the default.
            (_, Dialect::Joi) if !self.admits_missing => {}
            _ => (self.admits_missing, self.default) = (true, Some(call.first())),
        }
    }

    fn apply(&mut self, machine: &mut Machine<'_, 'w>, dialect: Dialect, step: Step, call: &Call<'w>) {
        match step {
            Step::Of(of) => self.start(machine, dialect, of, call),
            Step::Elements => self.skip_elements(machine, call),
            Step::OfOther(is_sized) => self.is_sized = is_sized,
            Step::Anything => (self.admits_missing, self.admits_null) = (true, dialect != Dialect::Yup),
            Step::Nothing(is_null) => {
                (self.admits_missing, self.admits_null) = (!is_null, is_null);
                self.add(Constraint::OneOf(Vec::new()), call);
            }
            Step::Whole => (self.is_whole, self.given) = (true, self.given.or(Some(JsonType::Number))),
            Step::Members => self.list_members(machine, dialect, call),
            Step::KeepsMembers(keeps) => self.narrow_members(machine, keeps, call),
            Step::Format => {
                (self.is_sized, self.given) = (true, self.given.or(Some(JsonType::Text)));
                self.add(Constraint::Other, call);
            }
            Step::Pattern if !matches!(call.arguments.get(1).map(|it| &it.data), Some(Data::Object(_))) => {
                self.add(Constraint::Matches(call.first()), call)
            }
            // Options may invert a pattern, or let the empty text pass.
            Step::Rule | Step::Pattern => self.add(Constraint::Other, call),
            Step::Fields => self.add_fields(machine, call),
            Step::KeepsFields(keeps) => match keys(machine, &call.first()) {
                Some(keys) => self.fields.retain(|field| keys.contains(&field.name) == keeps),
                None => *self = Rules::unread(),
            },
            Step::OptionalFields => self.mark_fields(call, true),
            Step::Exempts => {
                self.admits_null |= call.arguments.iter().any(Value::is_null);
                self.is_partial |= call.is_open || !call.arguments.iter().all(Value::is_known);
                self.exempt.extend(call.arguments.iter().filter(|value| !value.is_null()).cloned());
            }
            Step::Strict => self.converts &= dialect == Dialect::Zod,
            Step::Union | Step::Alternative => self.unite(machine, step, call),
            Step::Neutral | Step::ChangesCase => {}
            bound => self.bound(bound, call),
        }
    }

    fn start(&mut self, machine: &mut Machine<'_, 'w>, dialect: Dialect, of: JsonType, call: &Call<'w>) {
        // `z.number().min(1).array()` bounds the elements, which are no inputs.
        if of == JsonType::List && call.arguments.is_empty() && dialect == Dialect::Zod {
            *self = Rules { is_partial: self.has_bounds(machine), ..Rules::default() };
        }
        self.skip_elements(machine, call);
        self.is_sized = matches!(of, JsonType::Text | JsonType::List | JsonType::Object);
        // After a pipe, it is the type of the converted value.
        if self.given.is_none() {
            (self.given, self.refuses_empty) = (Some(of), dialect == Dialect::Joi && of == JsonType::Text);
            self.converts = call.coerces || self.converts && !self.refuses_empty;
            self.admits_null |= call.coerces;
            self.admits_missing |= call.coerces && of != JsonType::Number;
        }
    }

    fn bound(&mut self, step: Step, call: &Call<'w>) {
        let (first, number) = (call.first(), |number| Value::from(Data::Integer(number)));
        let constraint = match step {
            Step::Minimum if self.is_sized => {
                self.refuses_empty &= first.integer() != Some(0);
                Constraint::MinimumLength(first)
            }
            Step::Maximum if self.is_sized => Constraint::MaximumLength(first),
            Step::Minimum => Constraint::AtLeast(first),
            Step::Maximum => Constraint::AtMost(first),
            Step::Above => Constraint::Above(first),
            Step::Below => Constraint::Below(first),
            Step::Length => {
                self.add(Constraint::MinimumLength(first.clone()), call);
                Constraint::MaximumLength(first)
            }
            Step::Sign(true, true) => Constraint::AtLeast(number(0)),
            Step::Sign(true, false) => Constraint::Above(number(0)),
            Step::Sign(false, true) => Constraint::AtMost(number(0)),
            Step::Sign(false, false) => Constraint::Below(number(0)),
            _ => Constraint::MinimumLength(number(1)),
        };
        self.add(constraint, call);
    }

    fn list_members(&mut self, machine: &mut Machine<'_, 'w>, dialect: Dialect, call: &Call<'w>) {
        let Some(mut members) = listed(machine, dialect, call) else { return self.add(Constraint::Other, call) };
        self.admits_null |= dialect != Dialect::Yup && members.iter().any(Value::is_null);
        members.retain(|member| !member.is_null());
        self.refuses_empty &= dialect != Dialect::Joi;
        match self.members() {
            // Joi and Yup add to the members that were listed before.
            Some(earlier) if matches!(dialect, Dialect::Joi | Dialect::Yup) => earlier.extend(members),
            _ => self.add(Constraint::OneOf(members), call),
        }
    }

    pub fn members(&mut self) -> Option<&mut Vec<Value<'w>>> {
        self.constraints.iter_mut().find_map(|(constraint, _)| match constraint {
            Constraint::OneOf(members) => Some(members),
            _ => None,
        })
    }

    fn narrow_members(&mut self, machine: &mut Machine<'_, 'w>, keeps: bool, call: &Call<'w>) {
        match (keys(machine, &call.first()), self.members()) {
            (Some(named), Some(members)) => members.retain(|member| named.contains(&member.sketch()) == keeps),
            _ => *self = Rules::unread(),
        }
    }

    fn add_fields(&mut self, machine: &mut Machine<'_, 'w>, call: &Call<'w>) {
        (self.given, self.is_sized) = (Some(JsonType::Object), true);
        let Some(shape) = call.arguments.first() else { return };
        let added = if is_schema(shape) { Rules::of(machine, shape) } else { Rules::of_shape(shape) };
        self.is_partial |= added.is_partial;
        self.fields.retain(|field| added.fields.iter().all(|new| new.name != field.name));
        self.fields.extend(added.fields);
    }

    /// The rules of a record that holds a schema for each field.
    pub fn of_shape(shape: &Value<'w>) -> Rules<'w> {
        let is_whole = matches!(&shape.data, Data::Object(it) if it.nature == Nature::Record && !it.open.get());
        let fields = shape.fields().into_iter().map(|(name, schema)| Field { name, schema, admits_missing: None });
        Rules { fields: fields.collect(), is_partial: !is_whole, ..Rules::default() }
    }

    /// Says of the fields that a call names, or else of all, whether they may be missing.
    fn mark_fields(&mut self, call: &Call<'w>, admits_missing: bool) {
        let is_named = |name: &str| match call.arguments.first().map(|keys| (keys, &keys.data)) {
            Some((_, Data::List(keys))) => keys.items.borrow().iter().any(|key| key.string() == Some(name)),
            Some((mask, _)) => mask.field(name).is_some(),
            None => true,
        };
        self.fields.iter_mut().filter(|it| is_named(&it.name)).for_each(|it| it.admits_missing = Some(admits_missing));
    }

    /// Alternatives that only list values add those to the one other. The bounds of several others are not read.
    fn unite(&mut self, machine: &mut Machine<'_, 'w>, step: Step, call: &Call<'w>) {
        let key = call.first().string().map(str::to_owned);
        let given = call.arguments.get(usize::from(key.is_some())).cloned().unwrap_or_default();
        let schemas = if step == Step::Union { machine.elements(&given) } else { None }.unwrap_or_else(|| vec![given]);
        let mut all: Vec<_> = (step == Step::Alternative).then(|| std::mem::take(self)).into_iter().collect();
        all.extend(schemas.iter().map(|schema| Rules::of(machine, schema)));
        let (admits_missing, admits_null) =
            (all.iter().any(|it| it.admits_missing), all.iter().any(|it| it.admits_null));
        let only_lists = |it: &Rules<'w>| matches!(it.constraints[..], [(Constraint::OneOf(_), _)]) && !it.is_partial;
        let (lists, mut others): (Vec<_>, Vec<_>) = all.into_iter().partition(only_lists);
        let listed: Vec<_> = lists.into_iter().flat_map(|mut list| list.members().cloned()).flatten().collect();
        *self = match others.pop() {
            None => Rules { constraints: vec![(Constraint::OneOf(listed), call.node)], ..Rules::default() },
            Some(only) if others.is_empty() => Rules { exempt: [only.exempt.clone(), listed].concat(), ..only },
            Some(last) => {
                let is_partial = key.is_some() || others.iter().chain([&last]).any(|it| it.has_bounds(machine));
                Rules { is_partial, given: key.map(|_| JsonType::Object), ..Rules::default() }
            }
        };
        (self.admits_missing, self.admits_null) = (admits_missing, admits_null);
    }
}

/// The members in a list, in an enumeration, or given one by one.
fn listed<'w>(machine: &mut Machine<'_, 'w>, dialect: Dialect, call: &Call<'w>) -> Option<Vec<Value<'w>>> {
    let first = call.first();
    let members = match first.data {
        Data::Object(_) => first.fields().into_iter().map(|(_, value)| value).collect(),
        Data::List(_) | Data::Class(_) => machine.elements(&first)?,
        _ if dialect == Dialect::Joi => Some(call.arguments.clone()).filter(|_| !call.is_open)?,
        _ => vec![first],
    };
    members.iter().all(Value::is_known).then_some(members)
}

/// The names in a list, or the keys of a mask.
fn keys<'w>(machine: &mut Machine<'_, 'w>, named: &Value<'w>) -> Option<Vec<String>> {
    match named.data {
        Data::Object(_) => Some(named.fields().into_iter().map(|(key, _)| key).collect()),
        _ => machine.elements(named)?.iter().map(|key| key.string().map(str::to_owned)).collect(),
    }
}
