//! Objects that hold data: how a test makes one, and hands it to a validator.

use testaudit_analysis::evaluate::{Data, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::jackson::Keys;
use super::models::{fields_of, is_plain_data, open_record};
use super::validation::{NON_NULL, constrain_bean, is_bean};
use super::{annotation, groups, jackson};
use crate::libraries::lists;
use crate::typing;

const VALIDATORS: &str =
    "jakarta.validation.Validator javax.validation.Validator org.springframework.validation.beanvalidation.*";

/// Where a chain of calls that gives a validator starts.
const FACTORIES: &str = "jakarta.validation.Validation* javax.validation.Validation*";

/// `validator.validate(bean)` gives the bean's violations.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let validator = call.node.receiver().filter(|_| lists("validate validateProperty validateValue", call.name))?;
    let declared = typing::type_of(machine.link(), validator);
    if !declared.path().is_some_and(|path| lists(VALIDATORS, path)) && !lists(FACTORIES, call.path) {
        return None;
    }
    let bean = call.argument(0)?;
    if let (Data::Class(class), true) = (&bean.data, machine.is_running_test()) {
        let field = open_record(call.argument(1)?.string().map(str::to_owned).zip(call.argument(2).cloned()));
        return Some(Value::derived([&machine.validate_as(*class, &field)]).as_error());
    }
    match machine.class_of(bean) {
        Some(class) if machine.is_running_test() && is_filled_in_sight(machine.link(), class, bean) => {
            let fields = if call.name == "validate" {
                jackson::written(machine, bean)
            } else {
                only_field(bean, call.argument(1)?)
            };
            return Some(Value::derived([&machine.validate_as(class, &fields)]).as_error());
        }
        Some(class) if call.name == "validate" && machine.is_reading_contract() => {
            let asked: Vec<_> = call.node.positional().skip(1).collect();
            groups::within(machine, &asked, |machine| constrain_bean(machine, class, bean));
        }
        _ => {}
    }
    Some(Value::derived([bean]).as_error())
}

/// Whether a bean's values are in its fields. Those of a record, or of a class with a constructor of its own, were
/// recorded when it was constructed.
fn is_filled_in_sight<'w>(link: &Link<'w>, class: Node<'w>, bean: &Value<'w>) -> bool {
    let is_written = |member: Node<'w>| member.has(Flags::CONSTRUCTOR) && member.tag().is_empty();
    is_bean(link, class) && (is_plain_data(bean) || !class.all(Role::Member).any(is_written))
}

/// A bean with one field in sight.
fn only_field<'w>(bean: &Value<'w>, name: &Value<'w>) -> Value<'w> {
    open_record(name.string().and_then(|name| Some((name.to_owned(), bean.field(name)?))))
}

/// What a validator demands of a bean that a test hands to it.
pub(super) fn constrain_class<'w>(machine: &mut Machine<'_, 'w>, class: Node<'w>, bean: &Value<'w>) {
    if class.tag().is_empty() {
        jackson::declare_fields(machine, class, bean, Keys::Known);
        constrain_bean(machine, class, bean);
    }
}

/// Making plain data only arranges a test, unless its constructor refuses null. A bean is judged where it is validated.
pub(super) fn arranged<'w>(machine: &Machine<'_, 'w>, instance: &Value<'w>) -> Option<Value<'w>> {
    let link = machine.link();
    let class = machine.class_of(instance).filter(|class| machine.is_running_test() && !link.is_test_code(*class))?;
    let methods = class.all(Role::Member).filter(|member| member.is(Kind::Function));
    let is_generated = |method: &Node<'w>| !method.tag().is_empty();
    let (constructors, others): (Vec<_>, Vec<_>) = methods.partition(|method| method.has(Flags::CONSTRUCTOR));
    let refuses_null = || fields_of(link, class).into_iter().any(|field| annotation(link, field, NON_NULL).is_some());
    if is_plain_data(instance) {
        return (!refuses_null()).then(|| instance.clone());
    }
    let holds_data = match constructors[..] {
        [] => is_bean(link, class),
        _ => constructors.iter().all(is_generated) && others.iter().any(is_generated) && !refuses_null(),
    };
    // The constructor of a base may have guards of its own.
    let mut inherited = link.classes_of(class).into_iter().skip(1).flat_map(|base| base.all(Role::Member));
    let is_guarded = holds_data && inherited.any(|member| member.has(Flags::CONSTRUCTOR) && !is_generated(&member));
    (holds_data && !is_guarded).then(|| Value::instance(class))
}
