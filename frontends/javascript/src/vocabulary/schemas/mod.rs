//! Schemas that calls build: those of zod, Joi, Yup and valibot.

pub(super) mod exported;
mod rules;
mod steps;

use std::rc::Rc;

use testaudit_analysis::evaluate::{
    Arguments, Builtin, Constraint, Data, JsonType, Library, LibraryCall, Machine, Nature, Strength, Term, Value,
};
use testaudit_ir::{Kind, Node, Role};

use self::rules::Rules;
use self::steps::Dialect;
use super::package;

const THROWING: &[&str] = &["parse", "parseAsync", "validateAsync", "validateSync", "attempt", "assert"];
const REPORTING: &[&str] = &["safeParse", "safeParseAsync", "validate"];
const ANSWERING: &[&str] = &["is", "isValid", "isValidSync"];

/// The validation libraries that have no model.
const UNREAD: &[&str] =
    &["ajv", "arktype", "superstruct", "io-ts", "typia", "runtypes", "drizzle-zod", "@vinejs/vine", "@effect/schema"];

/// Whether the values that a schema is given can have a wrong type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Types {
    Any,
    /// They come from a URL.
    OnlyText,
}

impl Types {
    pub fn of_body(is_a_body: bool) -> Types {
        if is_a_body { Types::Any } else { Types::OnlyText }
    }
}

/// Where a value is parsed, and how sure it is that what the schema rejects is this entry point's to test.
#[derive(Clone, Copy)]
pub(super) struct Site<'w> {
    node: Node<'w>,
    strength: Strength,
}

impl<'w> From<Node<'w>> for Site<'w> {
    fn from(node: Node<'w>) -> Site<'w> {
        Site { node, strength: Strength::Enforced }
    }
}

/// Whether a path leads into a validator whose rules are not known.
pub(super) fn is_unread(path: &str) -> bool {
    UNREAD.contains(&package(path)) || path.starts_with("effect.Schema.") || path.contains("typebox/value.")
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if let Some(schema) = json_schema(call) {
        return Some(schema);
    }
    if is_unread(call.path) && machine.is_reading_contract() && call.arguments.values().any(holds_an_input) {
        machine.note_unread(call.node);
    }
    let dialect = Dialect::of(call.path)?;
    let throws = THROWING.contains(&call.name) || call.name == "validate" && dialect == Dialect::Yup;
    if !throws && !REPORTING.contains(&call.name) && !ANSWERING.contains(&call.name) {
        // The chain is built here because many of its steps are named like methods of strings.
        return (!call.name.ends_with("Error") || call.name == "typeError").then(|| step(dialect.package(), call));
    }
    // A function takes the schema before or after the value, and a method is called on it.
    let operands = || call.receiver.into_iter().filter(|it| is_schema(it)).chain(&call.arguments.positional).take(2);
    let (schema, only_answers) = (operands().find(|it| is_schema(it))?, ANSWERING.contains(&call.name));
    if machine.is_running_test() {
        let outcome = exported::parse(machine, call.node, schema, operands().find(|it| !is_schema(it)))?;
        return Some(if only_answers { Value::derived([&outcome]).as_failure(false) } else { outcome });
    }
    let input = operands().find(|it| holds_an_input(it))?;
    if throws {
        let strength = if is_swallowed(call.node) { Strength::PassedUp } else { Strength::Enforced };
        constrain(machine, schema, input, call.node, strength);
        return Some(input.clone());
    }
    if !only_answers && !leads_to_rejection(call.node) {
        if Rules::of(machine, schema).has_bounds(machine) {
            machine.note_unread(call.node);
        }
        return None;
    }
    if only_answers || !constrain_value(machine, schema, input, None, call.node.into()) {
        // Neither what it rejects nor how the caller reports that is known.
        machine.note_unread(call.node);
    }
    let passed = ["data", "value", "output"].map(|key| (key, input.clone()));
    (!only_answers).then(|| Value::record(passed.into_iter().chain([("success", Data::Boolean(true).into())])))
}

/// One more call in a chain that builds a description, and runs none of the functions that it is given.
pub(super) fn step<'w>(package: &str, call: &LibraryCall<'_, 'w>) -> Value<'w> {
    let (path, parent) = (format!("{package}.{}()", call.name).into(), call.receiver.cloned());
    Data::Library(Rc::new(Library { path, parent, arguments: Some(call.arguments.clone()), node: call.node })).into()
}

/// The parts that a schema offers: the schemas of its fields, and its members.
pub(super) fn member<'w>(machine: &mut Machine<'_, 'w>, schema: &Value<'w>, name: &str) -> Option<Value<'w>> {
    let is_a_part = matches!(name, "shape" | "entries" | "fields" | "options" | "enum" | "Enum");
    let mut rules = (is_a_part && is_schema(schema)).then(|| Rules::of(machine, schema)).filter(|it| !it.is_partial)?;
    match name {
        "options" => Some(Value::list(rules.members()?.clone())),
        "enum" | "Enum" => Some(Value::record(rules.members()?.iter().map(|member| (member.sketch(), member.clone())))),
        _ => Some(Value::record(rules.fields.into_iter().map(|field| (field.name, field.schema)))),
    }
}

/// Whether a value comes from an input, or is a record that the code has made of some.
fn holds_an_input(value: &Value<'_>) -> bool {
    value.depends_on_input() || value.fields().iter().any(|(_, field)| field.depends_on_input())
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
        mentions("success") && (mentions("!") || mentions("false")) || mentions("error") || mentions("issues")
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

/// Whether a handler around a call takes its error and reports none.
fn is_swallowed(call: Node<'_>) -> bool {
    let around = call.ancestors().take_while(|outer| !matches!(outer.kind(), Kind::Function | Kind::Catch));
    let mut handlers = around.flat_map(Node::children).filter(|part| part.is(Kind::Catch));
    handlers.next().is_some_and(|it| !it.subtree().any(|part| matches!(part.kind(), Kind::Throw | Kind::Call)))
}

pub(super) fn is_schema(value: &Value<'_>) -> bool {
    value.library().is_some_and(|library| Dialect::of(&library.path).is_some() && library.arguments.is_some())
}

/// The values that a schema lists.
pub(super) fn members<'w>(machine: &mut Machine<'_, 'w>, schema: &Value<'w>) -> Option<Vec<Value<'w>>> {
    Rules::of(machine, schema).members().cloned()
}

/// The schemas of an object schema's fields.
pub(super) fn fields<'w>(machine: &mut Machine<'_, 'w>, schema: &Value<'w>) -> Vec<(String, Value<'w>)> {
    Rules::of(machine, schema).fields.into_iter().map(|field| (field.name, field.schema)).collect()
}

/// Declares that `input` is parsed by `schema`. Even a schema without rules rejects the wrong type, with this strength.
pub(super) fn constrain<'w>(
    machine: &mut Machine<'_, 'w>,
    schema: &Value<'w>,
    input: &Value<'w>,
    node: Node<'w>,
    strength: Strength,
) {
    if !constrain_value(machine, schema, input, None, node.into()) {
        machine.constrain(input, Constraint::Other, node, strength);
    }
}

/// Declares that the one argument of a procedure is parsed by a schema, and gives that input.
pub(super) fn constrain_argument<'w>(machine: &mut Machine<'_, 'w>, schema: &Value<'w>, site: Site<'w>) -> Value<'w> {
    if Rules::of(machine, schema).given == Some(JsonType::Object) {
        constrain_inputs(machine, schema, site, Types::Any);
        return machine.inputs();
    }
    let input = machine.input(Term::WHOLE_INPUT);
    if !constrain_value(machine, schema, &input, None, site) {
        machine.constrain(&input, Constraint::Other, site.node, Strength::PassedUp);
    }
    input
}

/// Calls the procedure at a position among the endpoints, whose one argument `schemas` parse.
pub(super) fn send_argument<'w>(
    machine: &mut Machine<'_, 'w>,
    position: usize,
    schemas: &[Value<'w>],
    given: Option<&Value<'w>>,
) -> Value<'w> {
    let has_fields = schemas.iter().all(|schema| Rules::of(machine, schema).given == Some(JsonType::Object));
    let (given, result) = (given.cloned().unwrap_or(Data::Missing.into()), machine.request_to(position));
    machine.add_to_request(&result, &if has_fields { given } else { Value::record([(Term::WHOLE_INPUT, given)]) });
    result
}

/// Declares that the values of a request or call are parsed by a schema, or by a record that holds one for each.
pub(super) fn constrain_inputs<'w>(machine: &mut Machine<'_, 'w>, schema: &Value<'w>, site: Site<'w>, types: Types) {
    let has_rules = constrain_value(machine, schema, &machine.inputs(), Some(true), site);
    let is_empty = matches!(schema.data, Data::Object(_)) && schema.fields().is_empty();
    if types == Types::Any && !has_rules && !is_empty {
        machine.constrain(&machine.inputs(), Constraint::Other, site.node, Strength::PassedUp);
    }
}

/// Says whether there was any rule to declare. With `admits_missing`, the object around it overrules the schema.
fn constrain_value<'w>(
    machine: &mut Machine<'_, 'w>,
    schema: &Value<'w>,
    input: &Value<'w>,
    admits_missing: Option<bool>,
    site: Site<'w>,
) -> bool {
    let is_made_of_inputs = matches!(&input.data, Data::Object(object) if object.nature == Nature::Record);
    if !matches!(input.data, Data::Input(_)) && !is_made_of_inputs {
        return false;
    }
    // Joi takes a record of schemas for the schema of an object.
    let is_a_shape = matches!(schema.data, Data::Object(_));
    let mut rules = if is_a_shape { Rules::of_shape(schema) } else { Rules::of(machine, schema) };
    rules.admits_missing = admits_missing.unwrap_or(rules.admits_missing || is_a_shape);
    let has_own_rules = !is_made_of_inputs && !rules.constraints.is_empty();
    if !is_made_of_inputs {
        declare(machine, &rules, input, site.strength);
    }
    let node = schema.library().map_or(site.node, |made| made.node);
    constrain_fields(machine, &rules, input, Site { node, ..site }) || has_own_rules
}

fn constrain_fields<'w>(machine: &mut Machine<'_, 'w>, rules: &Rules<'w>, object: &Value<'w>, site: Site<'w>) -> bool {
    if rules.is_partial {
        machine.note_unread(rules.unread_step.unwrap_or(site.node));
    }
    let mut has_rules = false;
    // A field is missing too where the object that would hold it is absent.
    let may_be_absent = (rules.admits_missing || rules.admits_null)
        && matches!(&object.data, Data::Input(term) if !term.fields.is_empty());
    for field in &rules.fields {
        let input = machine.input_field(object, &field.name);
        let admits_missing = field.admits_missing.or(may_be_absent.then_some(true));
        has_rules |= constrain_value(machine, &field.schema, &input, admits_missing, site);
    }
    has_rules
}

fn declare<'w>(machine: &mut Machine<'_, 'w>, rules: &Rules<'w>, input: &Value<'w>, strength: Strength) {
    rules.forms().for_each(|form| machine.declare_form(input, form));
    match &rules.default {
        Some(default) if default.is_known() && !matches!(default.data, Data::Function(_)) => {
            machine.declare_default(input, default)
        }
        Some(_) => machine.declare_unknown_default(input),
        None => {}
    }
    let first = rules.constraints.first().filter(|_| !rules.admits_missing && !rules.admits_null);
    let required = first.map(|(_, node)| (Constraint::Required, *node));
    for (constraint, node) in required.into_iter().chain(rules.constraints.iter().cloned()) {
        let is_exempt = match rules.exempt.is_empty() || matches!(constraint, Constraint::Required) {
            true => Data::Boolean(false).into(),
            false => {
                machine.builtin(Builtin::IsIn, Some(input), &Arguments::of([Value::list(rules.exempt.clone())]), node)
            }
        };
        machine.maybe(&Machine::negation(&is_exempt), node, |machine| {
            machine.constrain(input, constraint, node, strength);
            Value::unknown()
        });
    }
}
