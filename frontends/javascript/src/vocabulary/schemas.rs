//! Schemas built by chained calls: zod, and Joi and Yup, which have the same shape.

use std::rc::Rc;

use testaudit_analysis::evaluate::{
    Arguments, Builtin, Constraint, Data, Library, LibraryCall, Machine, Strength, Value,
};
use testaudit_ir::{Kind, Node, Role};

use super::{look_up, package};

const PACKAGES: &[&str] = &["zod", "joi", "yup", "@hono/zod-openapi"];

/// What a step of a chain does.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// Starts a schema whose bounds are on its length.
    Sized,
    Minimum,
    Maximum,
    Above,
    Below,
    Length,
    NotEmpty,
    /// A bound at zero: whether it is the lower one, and whether it holds zero itself.
    Sign(bool, bool),
    Members,
    Pattern,
    /// A rule that is not modelled.
    Rule,
    Fields,
    Pick,
    Omit,
    Optional,
    Default,
    /// What follows applies to another value.
    Converts,
    /// Parses the result by a second schema.
    Pipe,
    /// Admits whatever one of several schemas does.
    Union,
    /// Admits whatever the chain so far or another schema does.
    Alternative,
    /// Replaces what it cannot parse, or offers another way: the bounds before it reject nothing.
    Forgives,
}

const STEPS: &[(&[&str], Step)] = &[
    (&["string", "array", "set"], Step::Sized),
    (&["min", "gte"], Step::Minimum),
    (&["max", "lte"], Step::Maximum),
    (&["gt", "greater", "moreThan"], Step::Above),
    (&["lt", "less", "lessThan"], Step::Below),
    (&["length", "size"], Step::Length),
    (&["nonempty"], Step::NotEmpty),
    (&["positive"], Step::Sign(true, false)),
    (&["nonnegative"], Step::Sign(true, true)),
    (&["negative"], Step::Sign(false, false)),
    (&["nonpositive"], Step::Sign(false, true)),
    (&["enum", "nativeEnum", "oneOf", "valid"], Step::Members),
    (&["regex", "pattern", "matches"], Step::Pattern),
    (
        &["email", "url", "uri", "uuid", "guid", "cuid", "datetime", "ip", "startsWith", "endsWith", "includes"],
        Step::Rule,
    ),
    (&["refine", "superRefine", "check", "custom", "test", "multipleOf", "literal"], Step::Rule),
    (&["object", "strictObject", "looseObject", "extend", "merge", "keys", "shape"], Step::Fields),
    (&["pick"], Step::Pick),
    (&["omit"], Step::Omit),
    (&["optional", "nullable", "nullish", "partial"], Step::Optional),
    (&["default", "prefault"], Step::Default),
    (&["transform"], Step::Converts),
    (&["pipe"], Step::Pipe),
    (&["union"], Step::Union),
    (&["or"], Step::Alternative),
    (&["catch", "preprocess", "when", "allow"], Step::Forgives),
];

const PARSERS: &[&str] = &["Number", "parseInt", "parseFloat"];

const THROWING: &[&str] = &["parse", "parseAsync", "validateAsync", "validateSync"];
const REPORTING: &[&str] = &["safeParse", "safeParseAsync", "validate"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if let Some(schema) = json_schema(call) {
        return Some(schema);
    }
    let package = Some(package(call.path)).filter(|package| PACKAGES.contains(package))?;
    let throws = THROWING.contains(&call.name) || call.name == "validate" && package == "yup";
    if !throws && !REPORTING.contains(&call.name) {
        // The chain is built here because many of its steps are named like methods of strings.
        let path = format!("{package}.{}()", call.name).into();
        let step =
            Library { path, parent: call.receiver.cloned(), arguments: Some(call.arguments.clone()), node: call.node };
        return Some(Data::Library(Rc::new(step)).into()).filter(|_| !call.name.ends_with("Error"));
    }
    let (schema, input) = (call.receiver?, call.argument(0).filter(|input| input.depends_on_input())?);
    if !throws && !leads_to_rejection(call.node) {
        return None;
    }
    if throws {
        constrain(machine, schema, input, call.node);
    } else if !constrain_value(machine, schema, input, false) {
        // Neither what it rejects nor how the caller reports that is known.
        machine.note_unread_constraint();
    }
    let passed = [("success", Data::Boolean(true).into()), ("data", input.clone()), ("value", input.clone())];
    Some(if throws { input.clone() } else { Value::record(passed) })
}

/// The JSON Schema that a call of TypeBox builds.
fn json_schema<'w>(call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if !matches!(package(call.path), "@sinclair/typebox" | "typebox") {
        return None;
    }
    let options = |position| call.argument(position).cloned().unwrap_or_else(|| Value::record::<&str>([]));
    match call.name {
        "Object" => Some(Value::record([("properties", call.argument(0)?.clone())])),
        "Integer" | "Number" | "String" | "Optional" => Some(options(0)),
        "Array" => Some(options(1)),
        _ => None,
    }
}

/// Whether the outcome of a `safeParse` is returned, or tested in a way that leaves the function.
fn leads_to_rejection(call: Node<'_>) -> bool {
    let tests_failure = |condition: Node<'_>| {
        let mentions = |word| condition.subtree().any(|node| node.text() == word);
        mentions("success") && (mentions("!") || mentions("false")) || mentions("error")
    };
    let is_guard = |branch: Node<'_>| {
        let leaves =
            |then: Node<'_>| then.subtree().any(|node| matches!(node.kind(), Kind::Throw | Kind::Call | Kind::Record));
        branch.is(Kind::Branch)
            && branch.child(Role::Condition).is_some_and(tests_failure)
            && branch.child(Role::Then).is_some_and(leaves)
    };
    let is_returned = call.role() == Role::Body || call.parent().is_some_and(|parent| parent.is(Kind::Return));
    is_returned || call.enclosing(Kind::Function).is_some_and(|function| function.subtree().any(is_guard))
}

pub(super) fn is_schema(value: &Value<'_>) -> bool {
    value.library().is_some_and(|library| PACKAGES.contains(&package(&library.path)) && library.arguments.is_some())
}

/// Declares that `input` is parsed by `schema`. Even a schema without rules rejects the wrong type.
pub(super) fn constrain<'w>(machine: &mut Machine<'_, 'w>, schema: &Value<'w>, input: &Value<'w>, node: Node<'w>) {
    if !constrain_value(machine, schema, input, false) {
        machine.constrain(input, Constraint::Other, node, Strength::Enforced);
    }
}

/// The values that a schema lists.
pub(super) fn members<'w>(machine: &mut Machine<'_, 'w>, schema: &Value<'w>) -> Option<Vec<Value<'w>>> {
    Some(schema).filter(|schema| is_schema(schema))?;
    Rules::of(machine, schema).constraints.into_iter().find_map(|(constraint, _)| match constraint {
        Constraint::OneOf(members) => Some(members),
        _ => None,
    })
}

/// The schemas of an object schema's fields.
pub(super) fn fields<'w>(machine: &mut Machine<'_, 'w>, schema: &Value<'w>) -> Vec<(String, Value<'w>)> {
    Rules::of(machine, schema).fields
}

/// Says whether there was any rule to declare.
fn constrain_value<'w>(
    machine: &mut Machine<'_, 'w>,
    schema: &Value<'w>,
    input: &Value<'w>,
    may_be_missing: bool,
) -> bool {
    if !matches!(input.data, Data::Input(_)) || !is_schema(schema) {
        return false;
    }
    let rules = Rules::of(machine, schema);
    let mut declared = !rules.constraints.is_empty();
    let required = rules
        .constraints
        .first()
        .filter(|_| !rules.is_optional && !may_be_missing)
        .map(|(_, node)| (Constraint::Required, *node));
    for (constraint, node) in required.into_iter().chain(rules.constraints) {
        let is_exempt = match rules.exempt.is_empty() {
            true => Data::Boolean(false).into(),
            false => {
                machine.builtin(Builtin::IsIn, Some(input), &Arguments::of([Value::list(rules.exempt.clone())]), node)
            }
        };
        machine.maybe(&Machine::negation(&is_exempt), node, |machine| {
            machine.constrain(input, constraint, node, Strength::Enforced);
            Value::unknown()
        });
    }
    if rules.is_partial {
        machine.note_unread_constraint();
    }
    rules.default.iter().for_each(|default| machine.declare_default(input, default));
    for (name, schema) in &rules.fields {
        let field = machine.input_field(input, name);
        declared |= constrain_value(machine, schema, &field, rules.is_optional);
    }
    declared
}

#[derive(Default)]
struct Rules<'w> {
    constraints: Vec<(Constraint<'w>, Node<'w>)>,
    fields: Vec<(String, Value<'w>)>,
    is_sized: bool,
    is_optional: bool,
    default: Option<Value<'w>>,
    /// Values that pass whatever the constraints say.
    exempt: Vec<Value<'w>>,
    /// It has bounds or members that are not among the constraints.
    is_partial: bool,
}

impl<'w> Rules<'w> {
    fn of(machine: &mut Machine<'_, 'w>, schema: &Value<'w>) -> Rules<'w> {
        let calls = schema.library().map(Library::calls).unwrap_or_default();
        let is_required = |call: &Rc<Library<'w>>| call.path.contains("zod") || call.name() == "required";
        let mut rules = Rules { is_optional: !calls.iter().any(is_required), ..Rules::default() };
        for (position, call) in calls.iter().enumerate() {
            let first = call.argument(0).cloned().unwrap_or_default();
            match look_up(STEPS, call.name()) {
                // A text counts as the number that it is parsed to.
                Some(Step::Converts) if first.library().is_some_and(|it| PARSERS.contains(&&*it.path)) => {}
                Some(Step::Converts) => {
                    rules.is_partial = calls[position..].iter().any(|later| later.name() == "pipe");
                    break;
                }
                Some(Step::Pipe) => {
                    let next = Rules::of(machine, &first);
                    (rules.is_sized, rules.is_partial) = (next.is_sized, next.is_partial);
                    rules.constraints.extend(next.constraints);
                    rules.fields.extend(next.fields);
                }
                Some(Step::Alternative) if let Some(value) = literal(&first) => rules.exempt.push(value),
                Some(Step::Union)
                    if let Some(members) =
                        machine.elements(&first).and_then(|all| all.iter().map(literal).collect()) =>
                {
                    rules.constraints.push((Constraint::OneOf(members), call.node))
                }
                Some(Step::Alternative | Step::Union) => {
                    let others = machine.elements(&first).unwrap_or_else(|| vec![first]);
                    let mut all = others.iter().map(|other| Rules::of(machine, other)).chain([rules]);
                    return Rules { is_partial: all.any(|it| it.has_bounds()), ..Rules::default() };
                }
                Some(Step::Forgives) => return Rules::default(),
                Some(step) => rules.add(machine, step, call),
                None => {}
            }
        }
        rules
    }

    fn has_bounds(&self) -> bool {
        self.is_partial || self.constraints.iter().any(|(constraint, _)| !matches!(constraint, Constraint::Other))
    }

    fn add(&mut self, machine: &mut Machine<'_, 'w>, step: Step, call: &Library<'w>) {
        let (first, number) =
            (call.argument(0).cloned().unwrap_or_default(), |number| Value::from(Data::Integer(number)));
        let constraint = match step {
            Step::Minimum if self.is_sized => Constraint::MinimumLength(first),
            Step::Maximum if self.is_sized => Constraint::MaximumLength(first),
            Step::Minimum => Constraint::AtLeast(first),
            Step::Maximum => Constraint::AtMost(first),
            Step::Above => Constraint::Above(first),
            Step::Below => Constraint::Below(first),
            Step::Length => {
                self.constraints.push((Constraint::MinimumLength(first.clone()), call.node));
                Constraint::MaximumLength(first)
            }
            Step::NotEmpty => Constraint::MinimumLength(number(1)),
            Step::Sign(true, true) => Constraint::AtLeast(number(0)),
            Step::Sign(true, false) => Constraint::Above(number(0)),
            Step::Sign(false, true) => Constraint::AtMost(number(0)),
            Step::Sign(false, false) => Constraint::Below(number(0)),
            Step::Members => listed(machine, call, &first).map_or(Constraint::Other, Constraint::OneOf),
            Step::Pattern => Constraint::Matches(first),
            Step::Rule => {
                // `z.email()` starts a schema of strings.
                self.is_sized |= call.parent.as_ref().is_none_or(|parent| !is_schema(parent));
                Constraint::Other
            }
            _ => return self.reshape(machine, step, first),
        };
        self.constraints.push((constraint, call.node));
    }

    fn reshape(&mut self, machine: &mut Machine<'_, 'w>, step: Step, first: Value<'w>) {
        match step {
            // `z.number().min(1).array()` bounds the elements, which are no inputs.
            Step::Sized => *self = Rules { is_sized: true, is_optional: self.is_optional, ..Rules::default() },
            Step::Fields => {
                let added = if is_schema(&first) { fields(machine, &first) } else { first.fields() };
                self.fields.retain(|(name, _)| added.iter().all(|(replaced, _)| replaced != name));
                self.fields.extend(added);
            }
            Step::Pick | Step::Omit => {
                self.fields.retain(|(name, _)| first.field(name).is_some() == (step == Step::Pick))
            }
            Step::Default => (self.is_optional, self.default) = (true, Some(first)),
            _ => self.is_optional = true,
        }
    }
}

fn listed<'w>(machine: &mut Machine<'_, 'w>, call: &Library<'w>, first: &Value<'w>) -> Option<Vec<Value<'w>>> {
    match first.data {
        Data::Object(_) => Some(first.fields().into_iter().map(|(_, value)| value).collect()),
        Data::List(_) | Data::Class(_) => machine.elements(first),
        _ => call
            .arguments
            .as_ref()
            .filter(|given| first.is_known() && !given.open)
            .map(|given| given.positional.clone()),
    }
}

/// The one value that a schema admits, if it is a literal.
fn literal<'w>(schema: &Value<'w>) -> Option<Value<'w>> {
    schema.library().filter(|call| call.name() == "literal")?.argument(0).filter(|value| value.is_known()).cloned()
}
