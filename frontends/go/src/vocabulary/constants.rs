//! The constants of the standard library, and those that fiber repeats.

use testaudit_analysis::evaluate::{Data, Value};
use testaudit_syntax::http;
use testaudit_syntax::tables::find;

use super::web::FIBER;

const SECOND: i128 = 1_000_000_000;

#[rustfmt::skip]
const TIME: &[(&str, i128)] = &[
    ("Nanosecond", 1), ("Microsecond", 1_000), ("Millisecond", 1_000_000), ("Second", SECOND), ("Minute", 60 * SECOND),
    ("Hour", 3600 * SECOND), ("January", 1), ("February", 2), ("March", 3), ("April", 4), ("May", 5), ("June", 6),
    ("July", 7), ("August", 8), ("September", 9), ("October", 10), ("November", 11), ("December", 12), ("Sunday", 0),
    ("Monday", 1), ("Tuesday", 2), ("Wednesday", 3), ("Thursday", 4), ("Friday", 5), ("Saturday", 6),
];

const LOG_LEVELS: &[(&str, i128)] = &[("LevelDebug", -4), ("LevelInfo", 0), ("LevelWarn", 4), ("LevelError", 8)];

const FLOATS: &[(&str, f64)] = &[
    ("E", std::f64::consts::E),
    ("Pi", std::f64::consts::PI),
    ("MaxFloat32", f32::MAX as f64),
    ("MaxFloat64", f64::MAX),
    ("SmallestNonzeroFloat32", f32::from_bits(1) as f64),
    ("SmallestNonzeroFloat64", f64::from_bits(1)),
];

pub(super) fn value<'w>(path: &str) -> Option<Value<'w>> {
    let data = match path.rsplit_once('.')? {
        ("time", name) => Data::Integer(find(TIME, name)?),
        ("math", name) => find(FLOATS, name).map(Data::Float).or_else(|| integer_limit(name).map(Data::Integer))?,
        ("net/http", "NoBody") => Data::Null,
        ("log/slog", name) => Data::Integer(find(LOG_LEVELS, name)?),
        ("net/http" | FIBER, name) => match name.strip_prefix("Method") {
            Some(method) => Data::Text(method.to_uppercase().into()),
            None => Data::Integer(http::status(name.strip_prefix("Status")?)?.into()),
        },
        _ => return None,
    };
    Some(data.into())
}

/// `MaxInt32` and its kin. Without a width, an integer has 64 bits.
fn integer_limit(name: &str) -> Option<i128> {
    let (kind, width) = name.split_at(name.find(|letter: char| letter.is_ascii_digit()).unwrap_or(name.len()));
    let bits = if width.is_empty() { 64 } else { width.parse::<u32>().ok().filter(|bits| (8..=64).contains(bits))? };
    match kind {
        "MaxInt" => Some((1 << (bits - 1)) - 1),
        "MinInt" => Some(-(1 << (bits - 1))),
        "MaxUint" => Some((1 << bits) - 1),
        _ => None,
    }
}
