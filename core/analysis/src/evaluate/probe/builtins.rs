//! The builtins whose result in a probe differs from their usual one.

use testaudit_ir::Node;

use crate::evaluate::{Arguments, Builtin, Data, Machine, Value};

impl<'w> Machine<'_, 'w> {
    /// `None` leaves the builtin to its usual meaning.
    pub(in crate::evaluate) fn probe_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Value<'w>],
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        use Builtin::*;
        let first = operands.first();
        let is_in_sight =
            first.is_some_and(|first| matches!(first.data, Data::List(_) | Data::Object(_)) && !self.is_mock(first));
        match builtin {
            // A text that starts with no number gives the one that is not a number.
            ToInteger | ToNumber
                if self.semantics.coerces
                    && first?
                        .string()
                        .is_some_and(|text| text.starts_with(|it: char| it.is_ascii_alphabetic() && it != 'I'))
                    && operands.get(1).is_none_or(|radix| radix.integer() == Some(10)) =>
            {
                Some(Data::Float(f64::NAN).into())
            }
            ToInteger if operands.get(1).is_some_and(|radix| radix.integer() != Some(10)) => Some(Value::unknown()),
            ParseJson if first?.string().is_some_and(is_surely_no_json) => {
                self.throw_error(Value::unknown());
                Some(Value::unknown())
            }
            Between if let [value, low, high] = operands => {
                self.note_range_test(node, value, [low, high]);
                None
            }
            Contains if let [Value { data: Data::Range(range), .. }, value] = operands => {
                self.note_range_test(node, value, [&range.0, &range.1]);
                None
            }
            Push | Put | Update if !is_in_sight => {
                self.release(operands.iter().chain(arguments.values()));
                first.cloned()
            }
            Prepend | Splice | Reverse | Include | Remove | Discard | Clear | TakeFirst | TakeLast | PutOrCombine
            | Changes => {
                let known = self.aggregate_builtin(builtin, operands, arguments, node);
                known.or_else(|| {
                    self.release(operands);
                    self.probe_callbacks(arguments, node);
                    Some(Value::unknown())
                })
            }
            ListOf | ListFrom | RecordOf | RecordFrom | Merge | Appended | Concatenate | Distinct | Slice => {
                let made = self
                    .sequence_builtin(builtin, operands)
                    .or_else(|| self.collection_builtin(builtin, operands, arguments, node))?;
                Some(self.fresh(made))
            }
            Caught => {
                let function = operands.iter().chain(&arguments.block).find(|it| matches!(it.data, Data::Function(_)));
                function.into_iter().for_each(|it| {
                    drop(self.expecting(Vec::new(), |machine| machine.call(it, Default::default(), node)))
                });
                Some(Value::unknown())
            }
            MemberNamed | Send if operands.get(1)?.string().is_none() => {
                self.note_unknown_call(node);
                self.release(operands);
                Some(Value::unknown())
            }
            MemberNamed if operands.len() > 2 => {
                let found = self.member_named(first?, &operands[1], node);
                Some(if matches!(found.data, Data::Missing) { operands[2].clone() } else { found })
            }
            _ => self.control_builtin(builtin, operands, node),
        }
    }
}

/// Some parsers take more than the standard allows, such as `NaN`, but none takes a plain word or an open end.
fn is_surely_no_json(text: &str) -> bool {
    let is_a_word = text.starts_with(char::is_lowercase);
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_err_and(|error| error.is_eof() || is_a_word)
}
