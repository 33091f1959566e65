//! Built-in functions and methods that need more than a row in a table.

use serde_json::Value as Json;
use testaudit_analysis::evaluate::{Arguments, Builtin, Data, LibraryCall, Machine, Nature, Value};
use testaudit_ir::Role;

/// Longer arrays and strings than this are left unknown.
const LONGEST_BUILT: usize = 20_000;

const DEEPEST_JSON: usize = 8;

/// Methods that change an array in a way that is not modelled.
const CHANGES_LIST: &[&str] = &["pop", "shift", "splice", "sort", "reverse", "clear", "delete"];

/// What a function that is handed to these throws, it throws after the entry point has returned.
const DEFERS: &[&str] = &[
    "defineProperty",
    "defineProperties",
    "Proxy",
    "setTimeout",
    "setInterval",
    "setImmediate",
    "queueMicrotask",
    "nextTick",
    "addEventListener",
    "on",
    "once",
    "useCallback",
];

/// Members of a dependency container that give an instance of the class that they are passed.
const INJECTORS: &[&str] = &["get", "resolve", "inject"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if machine.is_reading_contract() && DEFERS.contains(&call.name) {
        return Some(Value::unknown());
    }
    match call.path {
        "Array" => array(call),
        // An executor runs at once, so its guards hold for the call's own values.
        "Promise" if machine.is_reading_contract() => {
            machine.call(call.argument(0)?, Arguments::of([Value::unknown(), Value::unknown()]), call.node);
            Some(Value::unknown())
        }
        "Array.from" => array_from(machine, call),
        "JSON.stringify" => {
            Some(Value::text(&to_json(call.argument(0)?, 0)?.to_string())).filter(|_| call.argument(1).is_none())
        }
        "Math.floor" | "Math.ceil" | "Math.trunc" | "Math.abs" | "Math.pow" => arithmetic(call),
        "Number.isInteger" | "Number.isFinite" | "Array.isArray" => type_test(call),
        _ => method(machine, call, call.receiver?),
    }
}

fn method<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>, receiver: &Value<'w>) -> Option<Value<'w>> {
    let rest = || Arguments {
        positional: call.arguments.positional.iter().skip(1).cloned().collect(),
        ..call.arguments.clone()
    };
    match (&receiver.data, call.name) {
        (Data::Function(_), "call") => Some(machine.call(receiver, rest(), call.node)),
        (Data::Function(_), "bind") => Some(machine.builtin(Builtin::Partial, Some(receiver), &rest(), call.node)),
        (Data::Function(_), "apply") => {
            let given = call.argument(1).map_or(Some(Vec::new()), |list| machine.elements(list));
            let open = given.is_none();
            Some(machine.call(receiver, Arguments { open, ..Arguments::of(given.unwrap_or_default()) }, call.node))
        }
        (Data::List(_), _) => list_method(machine, call, receiver),
        (Data::Text(text), "padStart" | "padEnd") => padded(text, call),
        (Data::Text(_) | Data::Integer(_), "toString") if call.argument(0).is_none() => {
            Some(Value::text(&receiver.sketch()))
        }
        (_, "then" | "catch") => settled(machine, call, receiver),
        (_, name) if INJECTORS.contains(&name) && machine.is_running_test() => match call.argument(0)?.data {
            Data::Class(class) if machine.class_of(receiver).is_none() => Some(Value::instance(class)),
            _ => None,
        },
        _ => None,
    }
}

fn list_method<'w>(
    machine: &mut Machine<'_, 'w>,
    call: &LibraryCall<'_, 'w>,
    receiver: &Value<'w>,
) -> Option<Value<'w>> {
    let Data::List(list) = &receiver.data else { return None };
    let given = &call.arguments.positional;
    match (call.name, &given[..]) {
        ("fill", [item]) => list.items.borrow_mut().fill(item.clone()),
        ("unshift", _) => drop(list.items.borrow_mut().splice(0..0, given.iter().cloned())),
        ("add", _) => return Some(machine.builtin(Builtin::Push, Some(receiver), call.arguments, call.node)),
        ("slice", []) => return Some(machine.builtin(Builtin::ListFrom, Some(receiver), call.arguments, call.node)),
        ("concat", _) => {
            let as_list = |part: &Value<'w>| {
                if part.is_known() && !matches!(part.data, Data::List(_)) {
                    Value::list(vec![part.clone()])
                } else {
                    part.clone()
                }
            };
            return Some(machine.builtin(
                Builtin::Concatenate,
                Some(receiver),
                &Arguments::of(given.iter().map(as_list)),
                call.node,
            ));
        }
        (name, _) if CHANGES_LIST.contains(&name) && call.node.role() == Role::Statement => {
            list.items.borrow_mut().clear();
            list.open.set(true);
        }
        _ => return None,
    }
    Some(receiver.clone())
}

/// A promise stands for its value. A handler of rejection gets what the calls behind it raised.
fn settled<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>, promise: &Value<'w>) -> Option<Value<'w>> {
    let handler = |position| call.argument(position).filter(|handler| matches!(handler.data, Data::Function(_)));
    let (on_value, on_error) = if call.name == "then" { (handler(0), handler(1)) } else { (None, handler(0)) };
    if !machine.is_running_test() || on_value.is_none() && on_error.is_none() {
        return None;
    }
    let value = on_value.map(|handler| machine.call(handler, Arguments::of([promise.clone()]), call.node));
    let error = Value::derived([promise]).as_error();
    let recovered = on_error.map(|handler| machine.call(handler, Arguments::of([error]), call.node));
    Some(value.or(recovered)?.traced_to(promise))
}

fn length(value: &Value<'_>) -> Option<usize> {
    usize::try_from(value.integer()?).ok().filter(|length| *length <= LONGEST_BUILT)
}

fn array<'w>(call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    Some(match &call.arguments.positional[..] {
        [size] => length(size)
            .map_or_else(|| Value::derived([size]), |length| Value::list(vec![Data::Missing.into(); length])),
        items => Value::list(items.to_vec()),
    })
}

/// `Array.from({ length: 3 })`, and `Array.from(source, transform)`.
fn array_from<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let source = call.argument(0)?;
    let items = match source.field("length") {
        Some(size) => length(&size)
            .map_or_else(|| Value::derived([&size]), |length| Value::list(vec![Data::Missing.into(); length])),
        None => machine.builtin(Builtin::ListFrom, Some(source), &Arguments::default(), call.node),
    };
    let Some(transform) = call.argument(1) else { return Some(items) };
    Some(machine.builtin(Builtin::Map, Some(&items), &Arguments::of([transform.clone()]), call.node))
}

fn padded<'w>(text: &str, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let missing = length(call.argument(0)?)?.saturating_sub(text.chars().count());
    let padding: String = call.argument(1).map_or(Some(" "), Value::string)?.chars().cycle().take(missing).collect();
    Some(Value::text(&if call.name == "padStart" { padding + text } else { text.to_owned() + &padding }))
}

fn arithmetic<'w>(call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let operand = call.argument(0)?.number()?;
    let result = match call.name {
        "floor" => operand.floor(),
        "ceil" => operand.ceil(),
        "trunc" => operand.trunc(),
        "abs" => operand.abs(),
        _ => operand.powf(call.argument(1)?.number()?),
    };
    let is_whole = result.fract() == 0.0 && result.abs() < i64::MAX as f64;
    Some(Value::from(if is_whole { Data::Integer(result as i128) } else { Data::Float(result) }))
}

fn type_test<'w>(call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let value = call.argument(0).filter(|value| value.is_known())?;
    let holds = match call.name {
        "isArray" => matches!(value.data, Data::List(_)),
        "isInteger" => value.number().is_some_and(|number| number.fract() == 0.0),
        _ => value.number().is_some_and(f64::is_finite),
    };
    Some(Value::from(Data::Boolean(holds)).traced_to(value))
}

/// `None` unless every part is in sight.
fn to_json(value: &Value<'_>, depth: usize) -> Option<Json> {
    let part = |part: &Value<'_>| to_json(part, depth + 1);
    Some(match &value.plain().data {
        _ if depth > DEEPEST_JSON => return None,
        Data::Null => Json::Null,
        Data::Boolean(value) => Json::Bool(*value),
        Data::Integer(value) => i64::try_from(*value).ok()?.into(),
        Data::Float(value) => (*value).into(),
        Data::Text(text) | Data::Sketch(text) => text.to_string().into(),
        Data::List(list) if !list.open.get() => list.items.borrow().iter().map(part).collect::<Option<_>>()?,
        Data::Object(object) if object.nature == Nature::Record && !object.open.get() => {
            let given = value.fields().into_iter().filter(|(_, field)| !matches!(field.data, Data::Missing));
            Json::Object(given.map(|(key, field)| Some((key, part(&field)?))).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}
