//! The values of library constants.

use testaudit_analysis::evaluate::{Data, Value};

use crate::{http, names};

pub(super) fn value<'w>(path: &str) -> Option<Value<'w>> {
    let (owner, name) = names::split(path);
    let integer = |value: i64| Data::Integer(value.into());
    let data = match (owner.strip_prefix("java.lang.").unwrap_or(owner), name) {
        ("Byte", "MIN_VALUE") => integer(i8::MIN.into()),
        ("Byte", "MAX_VALUE") => integer(i8::MAX.into()),
        ("Short", "MIN_VALUE") => integer(i16::MIN.into()),
        ("Short", "MAX_VALUE") => integer(i16::MAX.into()),
        ("Integer", "MIN_VALUE") => integer(i32::MIN.into()),
        ("Integer", "MAX_VALUE") => integer(i32::MAX.into()),
        ("Long", "MIN_VALUE") => integer(i64::MIN),
        ("Long", "MAX_VALUE") => integer(i64::MAX),
        ("Byte", "SIZE") | ("Long" | "Double", "BYTES") => integer(8),
        ("Short" | "Character", "SIZE") => integer(16),
        ("Integer" | "Float", "SIZE") => integer(32),
        ("Long" | "Double", "SIZE") => integer(64),
        ("Integer" | "Float", "BYTES") => integer(4),
        ("Character", "MIN_RADIX") => integer(2),
        ("Character", "MAX_RADIX") => integer(36),
        ("Character", "MAX_CODE_POINT") => integer(0x10_ffff),
        ("Float", "MAX_VALUE") => Data::Float(f32::MAX.into()),
        ("Float", "MIN_VALUE") => Data::Float(f32::from_bits(1).into()),
        ("Double", "MAX_VALUE") => Data::Float(f64::MAX),
        ("Double", "MIN_VALUE") => Data::Float(f64::from_bits(1)),
        ("Float" | "Double", "NaN") => Data::Float(f64::NAN),
        ("Float" | "Double", "POSITIVE_INFINITY") => Data::Float(f64::INFINITY),
        ("Float" | "Double", "NEGATIVE_INFINITY") => Data::Float(f64::NEG_INFINITY),
        ("Math", "PI") => Data::Float(std::f64::consts::PI),
        ("Math", "E") => Data::Float(std::f64::consts::E),
        ("Boolean", "TRUE" | "FALSE") => Data::Boolean(name == "TRUE"),
        ("java.math.BigDecimal" | "java.math.BigInteger" | "java.time.Duration", "ZERO") => integer(0),
        ("java.math.BigDecimal" | "java.math.BigInteger", "ONE") => integer(1),
        ("java.math.BigDecimal" | "java.math.BigInteger", "TWO") => integer(2),
        ("java.math.BigDecimal" | "java.math.BigInteger", "TEN") => integer(10),
        ("org.apache.commons.lang3.StringUtils", "EMPTY") => return Some(Value::text("")),
        ("picocli.CommandLine.ExitCode", _) => {
            integer(["OK", "SOFTWARE", "USAGE"].iter().position(|code| *code == name)? as i64)
        }
        ("org.springframework.http.HttpStatus", _) => integer(http::status(name)?.into()),
        ("jakarta.servlet.http.HttpServletResponse" | "javax.servlet.http.HttpServletResponse", _) => {
            integer(http::status(name.strip_prefix("SC_")?)?.into())
        }
        _ => return None,
    };
    Some(data.into())
}
