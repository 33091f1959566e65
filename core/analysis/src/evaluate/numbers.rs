//! Library functions on numbers.

use super::{Builtin, Data, Machine, Value};

/// A float holds no more decimal places than this.
const SIGNIFICANT_DIGITS: i32 = 15;

impl<'w> Machine<'_, 'w> {
    pub(super) fn number_builtin(&mut self, builtin: Builtin, operands: &[Value<'w>]) -> Option<Value<'w>> {
        let operator = match builtin {
            Builtin::Add => "+",
            Builtin::Subtract => "-",
            Builtin::Multiply => "*",
            Builtin::Divide => "/",
            _ => return Some(operands.iter().fold(of_known_numbers(builtin, operands)?, Value::traced_to)),
        };
        Some(self.binary(operator, operands.first()?, operands.get(1)?))
    }
}

fn of_known_numbers<'w>(builtin: Builtin, operands: &[Value<'w>]) -> Option<Value<'w>> {
    let first = operands.first()?;
    let number = first.number()?;
    let other = |position: usize| operands.get(position).map_or(Some(0.0), Value::number);
    let of_same_type = |result: f64| if first.integer().is_some() { whole(result) } else { Data::Float(result) };
    let data = match builtin {
        Builtin::Absolute => match first.integer() {
            Some(integer) => Data::Integer(integer.checked_abs()?),
            None => Data::Float(number.abs()),
        },
        Builtin::Negate => of_same_type(-number),
        Builtin::Sign => Data::Integer(number.partial_cmp(&other(1)?)? as i128),
        Builtin::Clamp => of_same_type(number.max(operands.get(1)?.number()?).min(operands.get(2)?.number()?)),
        Builtin::Round => whole(rounded(number, other(1)?)?),
        Builtin::RoundToText => {
            let places = other(1)?;
            Data::Text(format!("{:.*}", places as usize, rounded(number, places)?).into())
        }
        Builtin::Floor if operands.len() == 1 => whole(number.floor()),
        Builtin::Ceiling if operands.len() == 1 => whole(number.ceil()),
        Builtin::Rescale if number.fract() == 0.0 => first.plain().data.clone(),
        Builtin::IsWhole => Data::Boolean(number.fract() == 0.0),
        Builtin::IsFinite => Data::Boolean(number.is_finite()),
        Builtin::IsInfinite => Data::Boolean(number.is_infinite()),
        _ => return None,
    };
    Some(data.into())
}

/// None at a tie, which languages break in different ways.
fn rounded(number: f64, places: f64) -> Option<f64> {
    let scale = 10_f64.powi(Some(places as i32).filter(|places| (0..=SIGNIFICANT_DIGITS).contains(places))?);
    let scaled = number * scale;
    (scaled.fract().abs() != 0.5).then(|| scaled.round() / scale)
}

/// An integer, if the number is one.
fn whole<'w>(number: f64) -> Data<'w> {
    if number.fract() == 0.0 && number.abs() < i64::MAX as f64 {
        Data::Integer(number as i128)
    } else {
        Data::Float(number)
    }
}
