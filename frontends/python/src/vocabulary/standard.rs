//! The built-ins, the standard library, and pytest's and mock's own values.

use testaudit_analysis::evaluate::{Arguments, Builtin, Data, LibraryCall, Machine, Nature, Value};
use testaudit_ir::link::Definition;
use testaudit_ir::meaning::Check;
use testaudit_syntax::http;

use crate::names::last_name;

pub(super) fn function(path: &str) -> Option<Builtin> {
    Some(match path {
        "len" => Builtin::Length,
        "int" => Builtin::ToInteger,
        "float" | "decimal.Decimal" => Builtin::ToNumber,
        "str" => Builtin::ToText,
        "min" => Builtin::Minimum,
        "max" => Builtin::Maximum,
        "list" | "tuple" | "set" | "frozenset" | "sorted" | "reversed" | "collections.deque" => Builtin::ListFrom,
        "dict" | "collections.OrderedDict" => Builtin::RecordFrom,
        "range" => Builtin::RangeUntil,
        "enumerate" => Builtin::Enumerate,
        "zip" => Builtin::Zip,
        "map" => Builtin::Map,
        "getattr" => Builtin::MemberNamed,
        "iter" | "copy.copy" | "operator.index" | "os.fspath" | "asyncio.run" | "asyncio.wait_for" => Builtin::Same,
        "asyncio.create_task" | "asyncio.ensure_future" | "types.MappingProxyType" | "pytest.approx" => Builtin::Same,
        "pathlib.Path" | "pathlib.PurePath" => Builtin::Computed,
        "typing.cast" => Builtin::Last,
        "itertools.chain" => Builtin::Concatenate,
        "functools.partial" => Builtin::Partial,
        "asyncio.to_thread" | "anyio.run" | "trio.run" | "fixture.benchmark.Supplied()" => Builtin::Invoke,
        "math.isnan" | "numpy.isnan" => Builtin::IsNotANumber,
        "json.loads" => Builtin::ParseJson,
        "sys.exit" => Builtin::Exit,
        "re.search" => Builtin::Matches,
        "print" | "warnings.warn" => Builtin::Ignored,
        "object" | "io.StringIO" | "io.BytesIO" | "contextlib.nullcontext" | "logging.getLogger" => Builtin::Opaque,
        "open" | "input" | "json.load" | "os.getenv" | "os.urandom" | "time.time" | "uuid.uuid4" => Builtin::Unknown,
        "abs" | "math.fabs" => Builtin::Absolute,
        "repr" | "round" | "sum" | "bool" | "any" | "all" | "next" | "hash" | "type" | "hasattr" | "callable" => {
            Builtin::Computed
        }
        _ if path.starts_with("random.") || path.starts_with("secrets.") => Builtin::Unknown,
        _ if path.starts_with("unittest.mock.") || path.starts_with("fixture.mocker.") => Builtin::Opaque,
        _ => return None,
    })
}

pub(super) fn method(name: &str) -> Option<Builtin> {
    Some(match name {
        "startswith" => Builtin::StartsWith,
        "endswith" => Builtin::EndsWith,
        "upper" => Builtin::UpperCase,
        "lower" | "casefold" => Builtin::LowerCase,
        "strip" => Builtin::Trim,
        "join" => Builtin::Join,
        "split" => Builtin::Split,
        "format" => Builtin::Format,
        "encode" | "decode" => Builtin::Same,
        "keys" => Builtin::Keys,
        "values" => Builtin::Values,
        "items" => Builtin::Entries,
        "get" => Builtin::Get,
        "append" | "add" => Builtin::Push,
        "update" => Builtin::Update,
        "read_text" | "read_bytes" => Builtin::Unknown,
        _ => return None,
    })
}

pub(super) fn constant<'w>(path: &str) -> Option<Value<'w>> {
    let data = match path {
        "math.inf" | "numpy.inf" => Data::Float(f64::INFINITY),
        "math.nan" | "numpy.nan" => Data::Float(f64::NAN),
        "math.pi" => Data::Float(std::f64::consts::PI),
        "math.e" => Data::Float(std::f64::consts::E),
        "sys.float_info.max" => Data::Float(f64::MAX),
        "sys.float_info.epsilon" => Data::Float(f64::EPSILON),
        "sys.maxsize" => Data::Integer(i64::MAX.into()),
        "sys.maxunicode" => Data::Integer(0x10_ffff),
        "datetime.MINYEAR" => Data::Integer(1),
        "datetime.MAXYEAR" => Data::Integer(9999),
        "string.digits" => Data::Text("0123456789".into()),
        "string.ascii_lowercase" => Data::Text(('a'..='z').collect::<String>().into()),
        "string.ascii_uppercase" => Data::Text(('A'..='Z').collect::<String>().into()),
        "string.ascii_letters" => Data::Text(('a'..='z').chain('A'..='Z').collect::<String>().into()),
        "typing.TYPE_CHECKING" => Data::Boolean(false),
        _ => match path.strip_prefix("http.HTTPStatus.") {
            Some(name) => Data::Integer(http::status(name)?.into()),
            None => Data::Integer(path.split_once(".status.HTTP_")?.1.get(..3)?.parse().ok()?),
        },
    };
    Some(data.into())
}

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let first = call.argument(0);
    match call.path {
        "isinstance" => is_instance(machine, first?, call.argument(1)?),
        "len" | "str" | "repr" | "hash" | "iter" | "list" if machine.is_running_test() || machine.is_replaying() => {
            super::definitions::call_special_method(machine, call)
        }
        "pytest.raises" => Some(Data::Expectation(Check::Raises).into()),
        "pytest.param" if call.arguments.positional.len() == 1 => first.cloned(),
        "pytest.param" => Some(Value::list(call.arguments.positional.clone())),
        "pytest.importorskip" => {
            let module = crate::imports::module(machine.link(), call.node.path(), first?.string()?);
            Some(machine.defined(module, call.node))
        }
        "itertools.chain.from_iterable" => {
            let parts = Arguments::of(machine.elements(first?)?);
            Some(machine.builtin(Builtin::Concatenate, None, &parts, call.node))
        }
        "dataclasses.replace" | "copy.replace" | "attrs.evolve" | "attr.evolve" if machine.is_running_test() => {
            replaced(machine, call, first?)
        }
        "datetime.timedelta" => duration(call.arguments),
        "itertools.product" if call.arguments.keywords.is_empty() => {
            Some(machine.builtin(Builtin::Product, None, call.arguments, call.node))
        }
        "re.match" | "re.fullmatch" => matches(machine, call, first?, call.argument(1)?),
        "re.compile().match" | "re.compile().fullmatch" | "re.compile().search" => {
            let compiled =
                call.receiver?.library().filter(|it| it.argument(1).is_none() && it.keyword("flags").is_none())?;
            matches(machine, call, compiled.argument(0)?, first?)
        }
        "" => of_collection(machine, call),
        _ => None,
    }
}

fn of_collection<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let receiver = call.receiver?;
    let (builtin, arguments) = match (call.name, &receiver.data) {
        ("copy", Data::List(_)) => (Builtin::ListFrom, Arguments::default()),
        ("copy", Data::Object(object)) if object.nature == Nature::Record => {
            (Builtin::RecordFrom, Arguments::default())
        }
        ("extend", Data::List(_)) => (Builtin::Push, Arguments::of(machine.elements(call.argument(0)?)?)),
        _ => return None,
    };
    Some(machine.builtin(builtin, Some(receiver), &arguments, call.node))
}

fn matches<'w>(
    machine: &mut Machine<'_, 'w>,
    call: &LibraryCall<'_, 'w>,
    pattern: &Value<'w>,
    text: &Value<'w>,
) -> Option<Value<'w>> {
    // Flags change what matches, and in a test the groups of the match are wanted.
    if machine.is_running_test() || call.arguments.values().count() > 2 {
        return None;
    }
    let (start, end) = (if call.name == "search" { "" } else { "^" }, if call.name == "fullmatch" { "$" } else { "" });
    let anchored = Value::text(&format!("{start}(?:{}){end}", pattern.string()?));
    Some(machine.builtin(Builtin::Matches, Some(text), &Arguments::of([anchored]), call.node))
}

/// A `timedelta`, as its number of seconds.
fn duration<'w>(arguments: &Arguments<'w>) -> Option<Value<'w>> {
    const UNITS: [(&str, f64); 7] = [
        ("days", 86_400.0),
        ("seconds", 1.0),
        ("microseconds", 1e-6),
        ("milliseconds", 1e-3),
        ("minutes", 60.0),
        ("hours", 3_600.0),
        ("weeks", 604_800.0),
    ];
    let seconds = |(position, (unit, size)): (usize, &(&str, f64))| {
        let count = arguments.positional.get(position).or_else(|| arguments.keyword(unit));
        count.map_or(Some(0.0), |count| Some(count.number()? * size))
    };
    let total: f64 = UNITS.iter().enumerate().map(seconds).sum::<Option<f64>>().filter(|_| !arguments.open)?;
    Some(if total.fract() == 0.0 { Data::Integer(total as i128) } else { Data::Float(total) }.into())
}

/// Decides `isinstance` for a value in sight, as tables that mix results and errors need.
fn is_instance<'w>(machine: &mut Machine<'_, 'w>, value: &Value<'w>, types: &Value<'w>) -> Option<Value<'w>> {
    let types = if let Data::List(list) = &types.data { list.items.borrow().clone() } else { vec![types.clone()] };
    let names_an_error = |name: &str| name.ends_with("Error") || name.ends_with("Exception");
    let mut answers = types.iter().map(|wanted| has_type(machine, value, wanted));
    if let Some(answer) = answers.try_fold(false, |so_far, answer| Some(so_far | answer?)) {
        return Some(Value::from(Data::Boolean(answer)).traced_to(value));
    }
    let is_error = |wanted: &Value<'w>| match &wanted.data {
        Data::Class(class) => class.name().is_some_and(names_an_error),
        _ => wanted.library().is_some_and(|library| names_an_error(library.name())),
    };
    let unknown = Value::derived([value]);
    Some(if machine.is_running_test() && types.iter().all(is_error) { unknown.as_error() } else { unknown })
}

fn has_type<'w>(machine: &Machine<'_, 'w>, value: &Value<'w>, wanted: &Value<'w>) -> Option<bool> {
    const PLAIN: &[&str] = &["bool", "int", "float", "str", "list", "tuple", "set", "dict", "type"];
    // Lists, tuples and sets are one kind of value here, as are text and bytes.
    let (sure, possible): (&[&str], &[&str]) = match &value.data {
        Data::Null => (&[], &[]),
        Data::Boolean(_) => (&["bool", "int"], &[]),
        Data::Integer(_) => (&["int"], &[]),
        Data::Float(_) => (&["float"], &[]),
        Data::Text(_) => (&["str"], &[]),
        Data::List(_) => (&[], &["list", "tuple", "set"]),
        Data::Class(_) => (&["type"], &[]),
        Data::Object(object) if object.nature == Nature::Record && object.class.is_none() => (&["dict"], &[]),
        Data::Object(object) if object.nature != Nature::Result => {
            let lineage = machine.link().lineage(object.class?);
            let is_wanted = |base: &Definition<'w>| match (&wanted.data, base) {
                (Data::Class(class), _) => base.class() == Some(*class),
                (Data::Library(library), Definition::External(path)) => library.path == *path,
                _ => false,
            };
            // An object that production code made may be of a subclass.
            let is_exact = matches!(wanted.data, Data::Class(_)) && !object.open.get();
            return if lineage.iter().any(is_wanted) { Some(true) } else { is_exact.then_some(false) };
        }
        _ => return None,
    };
    let Data::Library(library) = &wanted.data else { return matches!(wanted.data, Data::Class(_)).then_some(false) };
    let name = last_name(&library.path);
    let is_decided =
        PLAIN.contains(&name) && !possible.contains(&name) || name.ends_with("Error") || name.ends_with("Exception");
    is_decided.then(|| sure.contains(&name))
}

pub(super) fn of_enumerator<'w>(object: &Value<'w>, name: &str) -> Option<Value<'w>> {
    match (&object.data, name) {
        (Data::Enumerator(member), "value") => Some(member.1.clone()),
        (Data::Enumerator(member), "name") => Some(Value::text(member.0.text())),
        _ => None,
    }
}

/// A copy with some fields replaced goes through the constructor again.
fn replaced<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>, model: &Value<'w>) -> Option<Value<'w>> {
    let class = Data::Class(machine.class_of(model)?).into();
    let kept = model.fields().into_iter().filter(|(name, _)| call.arguments.keyword(name).is_none());
    let keywords =
        kept.map(|(name, value)| (name.into(), value)).chain(call.arguments.keywords.iter().cloned()).collect();
    let open = call.arguments.open || !matches!(&model.data, Data::Object(object) if !object.open.get());
    Some(machine.call(&class, Arguments { keywords, open, ..Arguments::default() }, call.node))
}
