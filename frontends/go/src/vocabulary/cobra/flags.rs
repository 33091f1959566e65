//! The flags of a command.

use testaudit_analysis::evaluate::{CommandOption, Data, Form, JsonType, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Node, Role};
use testaudit_syntax::texts::constant_text;

use super::COMMAND;
use crate::typing;
use crate::vocabulary::makers::{argument_for, function_named, maker_of, parameter_of, pointee};

const FLAG_SET: &str = "github.com/spf13/pflag.FlagSet";

/// The starts of the names of the methods that declare a flag.
const FLAG_TYPES: &[&str] = &["Bool", "Bytes", "Count", "Duration", "Float", "IP", "Int", "String", "Uint", "Var"];

/// A call such as `command.Flags().IntVarP(&keep, "keep", "k", 4, "…")`.
pub(super) struct Flag<'w> {
    pub option: CommandOption,
    pub variable: Option<Node<'w>>,
    default: Option<Node<'w>>,
    /// The type in the method's name: `Int`, `StringSlice`.
    type_name: &'w str,
}

pub(super) fn is_flag_set(maker: Node<'_>) -> bool {
    matches!(maker.name(), Some("Flags" | "PersistentFlags" | "LocalFlags")) && maker.receiver().is_some()
}

impl<'w> Flag<'w> {
    pub fn of(link: &Link<'w>, call: Node<'w>) -> Option<Flag<'w>> {
        let method = call.name().filter(|method| FLAG_TYPES.iter().any(|start| method.starts_with(start)))?;
        let set = call.receiver()?;
        (is_flag_set(maker_of(link, set)) || typing::type_of(link, set).is_external(FLAG_SET)).then_some(())?;
        let mut arguments = call.positional();
        let variable = match method.contains("Var") {
            true => arguments.next().and_then(pointee),
            false => call.parent().and_then(|assign| assign.child(Role::Target)),
        };
        let name = constant_text(link, arguments.next()?)?;
        let has_short = method.ends_with('P') && method != "IP";
        let short = has_short.then(|| constant_text(link, arguments.next()?)).flatten().filter(|it| !it.is_empty());
        let flags = [format!("--{name}")].into_iter().chain(short.map(|letter| format!("-{letter}"))).collect();
        let type_name = if has_short { &method[..method.len() - 1] } else { method }.trim_end_matches("Var");
        let takes_value = !matches!(type_name, "Bool" | "Count");
        // The last argument is the help text.
        let default = arguments.next().filter(|_| arguments.next().is_some());
        Some(Flag { option: CommandOption { name, flags, takes_value }, variable, default, type_name })
    }

    /// `settings` holds the calls of the helpers that declare the command's flags.
    pub fn declare(&self, machine: &mut Machine<'_, 'w>, settings: &[Node<'w>]) {
        let link = machine.link();
        let owner = self.variable.and_then(|variable| variable.child(Role::Object));
        let class = owner.and_then(|owner| typing::type_of(link, owner).class());
        let declaration = self.variable.and_then(|variable| match class {
            Some(class) => link.class_member(class, variable.text()),
            None => link.resolve(variable).node(),
        });
        let input = machine.input(&self.option.name);
        let input = machine.declare_type(&input, declaration.and_then(Node::declared_type));
        match self.default.map(|default| machine.evaluate(default)) {
            Some(default) if !default.is_known() => machine.declare_unknown_default(&input),
            default => machine.declare_default(&input, &default.unwrap_or_default()),
        }
        if matches!(self.type_name.trim_end_matches(char::is_numeric), "Int" | "Uint" | "Float") {
            machine.declare_form(&input, Form::Of(JsonType::Numeric));
        }
        match (self.variable, owner.zip(class)) {
            (Some(field), Some((owner, class))) => {
                let owner = as_given(link, owner, settings).unwrap_or(owner);
                let known = machine.evaluate(owner);
                let options = if matches!(known.data, Data::Object(_)) { known } else { Value::instance(class) };
                machine.set_field(&options, field.text(), input);
                machine.define(owner, options);
            }
            (Some(variable), None) => machine.define(variable, input),
            (None, _) => {}
        }
    }
}

/// The variable that a helper is given for this parameter or receiver.
fn as_given<'w>(link: &Link<'w>, name: Node<'w>, settings: &[Node<'w>]) -> Option<Node<'w>> {
    let parameter = parameter_of(name)?;
    let callee = |call: &&Node<'w>| call.child(Role::Callee).and_then(|callee| function_named(link, callee));
    let given = argument_for(parameter, *settings.iter().find(|call| callee(call) == parameter.parent())?)?;
    Some(pointee(given).unwrap_or(given))
}

/// `command.Flags().GetInt("keep")` in a handler.
pub(in crate::vocabulary) fn read<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let name =
        call.argument(0)?.string().filter(|_| call.path.starts_with(COMMAND) && call.path.contains("Flags().Get"))?;
    Some(Value::list(vec![machine.input(name), Data::Null.into()]))
}
