//! Ruby's core library, with what ActiveSupport and RSpec's doubles add to it.

use testaudit_analysis::evaluate::{Arguments, Builtin, Data, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Role};

use super::is_bare;

/// The most elements that `Array.new(size)` is followed for.
const LONGEST_ARRAY: i128 = 10_000;

pub(super) fn function(path: &str) -> Option<Builtin> {
    Some(match path {
        "Integer" => Builtin::ToInteger,
        "Float" | "BigDecimal" => Builtin::ToNumber,
        "Array" | "Set" => Builtin::ListFrom,
        "Hash" | "HashWithIndifferentAccess" | "ActiveSupport.HashWithIndifferentAccess" => Builtin::RecordFrom,
        "ActionController.Parameters" | "String" => Builtin::Same,
        "JSON.generate" | "JSON.dump" => Builtin::Same,
        "JSON.parse" => Builtin::ParseJson,
        "format" | "Kernel.format" => Builtin::Format,
        "Range" => Builtin::RangeThrough,
        "abort" | "Kernel.abort" | "exit" | "exit!" | "Kernel.exit" => Builtin::Exit,
        "puts" | "print" | "warn" | "sleep" | "require" | "stub_const" | "hide_const" => Builtin::Ignored,
        "double" | "spy" | "instance_double" | "instance_spy" | "class_double" | "class_spy" | "object_double" => {
            Builtin::Opaque
        }
        "Object" | "Minitest.Mock" | "StringIO" | "Logger" | "Tempfile" | "Mutex" | "Queue" => Builtin::Opaque,
        "rand" | "gets" | "File.read" | "File.readlines" | "File.binread" | "IO.read" | "ENV.fetch" => Builtin::Unknown,
        _ if ["SecureRandom.", "Random.", "Faker.", "FFaker.", "YAML.", "CSV."]
            .iter()
            .any(|library| path.starts_with(library)) =>
        {
            Builtin::Unknown
        }
        _ => return None,
    })
}

pub(super) fn method(name: &str) -> Option<Builtin> {
    Some(match name {
        "freeze" | "itself" | "b" | "force_encoding" | "encode" | "to_json" | "presence" | "lazy" => Builtin::Same,
        "with_indifferent_access" | "symbolize_keys" | "deep_symbolize_keys" | "stringify_keys" | "to_unsafe_h" => {
            Builtin::Same
        }
        "size" | "length" | "bytesize" => Builtin::Length,
        "empty?" => Builtin::IsEmpty,
        "nil?" => Builtin::IsNull,
        "blank?" => Builtin::IsBlank,
        "present?" => Builtin::IsNotBlank,
        "positive?" => Builtin::IsPositive,
        "negative?" => Builtin::IsNegative,
        "zero?" => Builtin::IsZero,
        "abs" => Builtin::Absolute,
        "nan?" => Builtin::IsNotANumber,
        "eql?" | "equal?" => Builtin::Equals,
        "between?" => Builtin::Between,
        "include?" | "cover?" | "member?" | "key?" | "has_key?" => Builtin::Contains,
        "in?" => Builtin::IsIn,
        "start_with?" => Builtin::StartsWith,
        "end_with?" => Builtin::EndsWith,
        "match?" | "=~" => Builtin::Matches,
        "to_i" => Builtin::ToInteger,
        "to_f" | "to_d" | "to_r" => Builtin::ToNumber,
        "to_s" | "to_str" => Builtin::ToText,
        "to_sym" => Builtin::ToSymbol,
        "upcase" => Builtin::UpperCase,
        "downcase" => Builtin::LowerCase,
        "strip" => Builtin::Trim,
        "join" => Builtin::Join,
        "split" => Builtin::Split,
        "to_a" | "to_set" | "chars" => Builtin::ListFrom,
        "merge" => Builtin::Merge,
        "merge!" => Builtin::Update,
        "keys" => Builtin::Keys,
        "values" => Builtin::Values,
        "zip" => Builtin::Zip,
        "product" => Builtin::Product,
        "fetch" => Builtin::Get,
        "store" => Builtin::Put,
        "push" | "append" => Builtin::Push,
        "each" | "each_pair" | "reverse_each" | "times" => Builtin::Each,
        "each_with_index" => Builtin::EachWithPosition,
        "map" | "collect" => Builtin::Map,
        "tap" => Builtin::Tap,
        "send" | "__send__" | "public_send" | "try" => Builtin::Send,
        "method" | "const_get" => Builtin::MemberNamed,
        _ => return None,
    })
}

pub(super) fn constant<'w>(path: &str) -> Option<Value<'w>> {
    let number = match path {
        "Float.INFINITY" => f64::INFINITY,
        "Float.NAN" => f64::NAN,
        "Float.MAX" => f64::MAX,
        "Float.MIN" => f64::MIN_POSITIVE,
        "Float.EPSILON" => f64::EPSILON,
        "Math.PI" => std::f64::consts::PI,
        "Math.E" => std::f64::consts::E,
        _ => return None,
    };
    Some(Data::Float(number).into())
}

/// The calls whose meaning depends on their receiver, arguments or block.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let (arguments, node) = (call.arguments, call.node);
    let Some(receiver) =
        call.receiver.filter(|receiver| receiver.library().is_none_or(|library| library.arguments.is_some()))
    else {
        return function_call(machine, call);
    };
    let has_arguments = arguments.values().next().is_some();
    let mut apply = |builtin| machine.builtin(builtin, Some(receiver), arguments, node);
    Some(match (call.name, &receiver.data) {
        ("call" | "yield", Data::Function(_)) => apply(Builtin::Invoke),
        ("===", Data::Range(_)) => apply(Builtin::Contains),
        ("===", Data::Pattern(_)) => apply(Builtin::Matches),
        ("count", Data::List(_) | Data::Input(_)) if !has_arguments => apply(Builtin::Length),
        ("any?", Data::List(_) | Data::Input(_)) if !has_arguments => apply(Builtin::IsNotEmpty),
        ("first", Data::List(_)) if !has_arguments => apply(Builtin::First),
        ("last", Data::List(_)) if !has_arguments => apply(Builtin::LastElement),
        ("dup" | "clone", Data::List(_)) => apply(Builtin::ListFrom),
        ("dup" | "clone", _) | ("to_h", Data::Input(_)) => receiver.clone(),
        ("min" | "begin" | "first", Data::Range(range)) if !has_arguments => range.0.clone(),
        ("max" | "end" | "last", Data::Range(range)) if !has_arguments && (range.2 || call.name != "max") => {
            range.1.clone()
        }
        ("min" | "max", Data::List(_)) if !has_arguments => {
            let elements = Arguments::of(machine.elements(receiver)?);
            machine.builtin(if call.name == "min" { Builtin::Minimum } else { Builtin::Maximum }, None, &elements, node)
        }
        ("succ" | "next", Data::Integer(number)) => Data::Integer(number.checked_add(1)?).into(),
        ("pred", Data::Integer(number)) => Data::Integer(number.checked_sub(1)?).into(),
        ("upto", Data::Integer(_)) => {
            let range = apply(Builtin::RangeThrough);
            each(machine, &range, call)
        }
        ("each_key" | "each_value", Data::Object(_)) => {
            let part = if call.name == "each_key" { Builtin::Keys } else { Builtin::Values };
            let items = machine.builtin(part, Some(receiver), &Arguments::default(), node);
            each(machine, &items, call)
        }
        ("present?", Data::Input(_)) => machine.is_filled(receiver),
        ("blank?", Data::Input(_)) => Machine::negation(&machine.is_filled(receiver)),
        ("then" | "yield_self", _) => machine.call(arguments.block.as_ref()?, Arguments::of([receiver.clone()]), node),
        ("class", _) => Value::from(Data::Class(machine.class_of(receiver)?)).traced_to(receiver),
        ("allocate" | "instance", Data::Class(class)) => Value::instance(*class),
        ("fetch", Data::Object(_)) if raises_in_block(call) => {
            let key = Arguments::of([call.argument(0)?.clone()]);
            let is_there = machine.builtin(Builtin::Contains, Some(receiver), &key, node);
            machine.require(&is_there, node);
            machine.builtin(Builtin::Get, Some(receiver), &key, node)
        }
        _ => return None,
    })
}

fn function_call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let builds = call.node.is(Kind::Construct);
    match call.path {
        "lambda" | "proc" | "Proc" => call.arguments.block.clone(),
        "exit" | "Kernel.exit" if call.argument(0).is_none_or(|status| matches!(status.data, Data::Boolean(true))) => {
            Some(machine.builtin(Builtin::Exit, None, &Arguments::of([Data::Integer(0).into()]), call.node))
        }
        "Array" if builds => {
            let size =
                call.argument(0).map_or(Some(0), Value::integer).filter(|size| (0..=LONGEST_ARRAY).contains(size));
            let fill = if call.arguments.block.is_some() {
                Value::unknown()
            } else {
                call.argument(1).cloned().unwrap_or(Data::Null.into())
            };
            Some(
                size.map_or_else(
                    || Value::derived(call.arguments.values()),
                    |size| Value::list(vec![fill; size as usize]),
                ),
            )
        }
        "Hash" if builds => Some(Value::record::<&str>([])),
        "String" if builds && call.argument(0).is_none() => Some(Value::text("")),
        "send" | "public_send" if is_bare(call) && !machine.is_running_test() => {
            Some(machine.builtin(Builtin::Send, Some(&machine.this()), call.arguments, call.node))
        }
        _ => None,
    }
}

fn each<'w>(machine: &mut Machine<'_, 'w>, items: &Value<'w>, call: &LibraryCall<'_, 'w>) -> Value<'w> {
    let block = Arguments { block: call.arguments.block.clone(), ..Arguments::default() };
    if block.block.is_some() { machine.builtin(Builtin::Each, Some(items), &block, call.node) } else { items.clone() }
}

fn raises_in_block(call: &LibraryCall<'_, '_>) -> bool {
    call.node.child(Role::Block).and_then(|block| block.statements().last()).is_some_and(|last| last.is(Kind::Throw))
}
