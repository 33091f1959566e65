//! Computing a value, such as a constant.

use testaudit_ir::Node;

use super::Job;
use crate::evaluate::machine::Purpose;
use crate::evaluate::value::Closure;
use crate::evaluate::{Arguments, Data, Machine, Reason, Value};

pub struct ComputeConstant;

impl Job for ComputeConstant {
    fn call<'w>(
        &self,
        machine: &mut Machine<'_, 'w>,
        closure: &Closure<'w>,
        arguments: Arguments<'w>,
        _: Node<'w>,
    ) -> Value<'w> {
        if machine.stack.len() >= machine.limits.constant_depth {
            return Data::Unknown(Reason::Limit).into();
        }
        machine.run(closure, arguments, Purpose::Plain)
    }
}
