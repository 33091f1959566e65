//! The constants of the standard library.

use testaudit_core::evaluate::{Data, Value};

use crate::find;

const SECOND: i128 = 1_000_000_000;

#[rustfmt::skip]
const TIME: &[(&str, i128)] = &[
    ("Nanosecond", 1), ("Microsecond", 1_000), ("Millisecond", 1_000_000), ("Second", SECOND), ("Minute", 60 * SECOND),
    ("Hour", 3600 * SECOND), ("January", 1), ("February", 2), ("March", 3), ("April", 4), ("May", 5), ("June", 6),
    ("July", 7), ("August", 8), ("September", 9), ("October", 10), ("November", 11), ("December", 12), ("Sunday", 0),
    ("Monday", 1), ("Tuesday", 2), ("Wednesday", 3), ("Thursday", 4), ("Friday", 5), ("Saturday", 6),
];

#[rustfmt::skip]
const STATUSES: &[(&str, i128)] = &[
    ("Continue", 100), ("SwitchingProtocols", 101), ("Processing", 102), ("EarlyHints", 103), ("OK", 200),
    ("Created", 201), ("Accepted", 202), ("NonAuthoritativeInfo", 203), ("NoContent", 204), ("ResetContent", 205),
    ("PartialContent", 206), ("MultiStatus", 207), ("AlreadyReported", 208), ("IMUsed", 226), ("MultipleChoices", 300),
    ("MovedPermanently", 301), ("Found", 302), ("SeeOther", 303), ("NotModified", 304), ("UseProxy", 305),
    ("TemporaryRedirect", 307), ("PermanentRedirect", 308), ("BadRequest", 400), ("Unauthorized", 401),
    ("PaymentRequired", 402), ("Forbidden", 403), ("NotFound", 404), ("MethodNotAllowed", 405), ("NotAcceptable", 406),
    ("ProxyAuthRequired", 407), ("RequestTimeout", 408), ("Conflict", 409), ("Gone", 410), ("LengthRequired", 411),
    ("PreconditionFailed", 412), ("RequestEntityTooLarge", 413), ("RequestURITooLong", 414),
    ("UnsupportedMediaType", 415), ("RequestedRangeNotSatisfiable", 416), ("ExpectationFailed", 417), ("Teapot", 418),
    ("MisdirectedRequest", 421), ("UnprocessableEntity", 422), ("Locked", 423), ("FailedDependency", 424),
    ("TooEarly", 425), ("UpgradeRequired", 426), ("PreconditionRequired", 428), ("TooManyRequests", 429),
    ("RequestHeaderFieldsTooLarge", 431), ("UnavailableForLegalReasons", 451), ("InternalServerError", 500),
    ("NotImplemented", 501), ("BadGateway", 502), ("ServiceUnavailable", 503), ("GatewayTimeout", 504),
    ("HTTPVersionNotSupported", 505), ("VariantAlsoNegotiates", 506), ("InsufficientStorage", 507),
    ("LoopDetected", 508), ("NotExtended", 510), ("NetworkAuthenticationRequired", 511),
];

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
        ("net/http", name) => match name.strip_prefix("Method") {
            Some(method) => Data::Text(method.to_uppercase().into()),
            None => Data::Integer(find(STATUSES, name.strip_prefix("Status")?)?),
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
