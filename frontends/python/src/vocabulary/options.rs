//! The options and arguments of click and typer commands.

use testaudit_analysis::evaluate::{
    Arguments, CommandOption, Constraint, Data, Form, JsonType, Machine, Strength, Value,
};
use testaudit_analysis::language::TypeKind;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::annotations::Unwrapped;
use super::models;
use crate::names::{argument, decorators, is_boolean, strings};

const TYPER_MARKERS: &[&str] = &["Option", "Argument"];

/// The keywords under which a value may come from elsewhere than the command line.
const OTHER_SOURCES: &[&str] = &["envvar", "prompt", "default_factory"];

/// The settings that give every option another source.
pub(super) const OTHER_SOURCES_OF_ALL: &[&str] = &["auto_envvar_prefix", "default_map"];

/// An option or argument, with the call or `Parameter` that declares it.
pub(super) struct Declared<'w> {
    pub option: CommandOption,
    node: Node<'w>,
    /// The call with its keywords.
    marker: Option<Node<'w>>,
    /// It gathers a value each time that it is given.
    pub is_repeated: bool,
}

/// Those among a function's decorators, or in the `params` of a command that is built as an object.
pub(super) fn of_click<'w>(link: &Link<'w>, command: Node<'w>) -> Vec<Declared<'w>> {
    let listed = command.keyword("params").into_iter().flat_map(|list| link.value_of(list).children());
    let written = decorators(command).into_iter().rev().chain(listed);
    written.filter_map(|it| click_option(link.value_of(it))).collect()
}

fn click_option(call: Node<'_>) -> Option<Declared<'_>> {
    let is_option = matches!(
        call.name().filter(|it| matches!(*it, "option" | "argument" | "Option" | "Argument"))?,
        "option" | "Option"
    );
    let words: Vec<_> = call.positional().chain(call.keyword("param_decls")).flat_map(strings).collect();
    let flags: Vec<_> =
        words.iter().flat_map(|word| word.split('/')).map(str::trim).filter(|it| it.starts_with('-')).collect();
    let name = words.iter().chain(&flags).find(|word| !word.starts_with('-'));
    let name = name.or_else(|| flags.iter().find(|flag| flag.starts_with("--"))).or(flags.first())?;
    let is_switch = words.iter().any(|word| word.contains('/'))
        || ["is_flag", "count", "flag_value"].iter().any(|it| is_set(call, it));
    let option = CommandOption {
        name: name.trim_start_matches('-').replace('-', "_").to_lowercase(),
        flags: flags.into_iter().filter(|_| is_option).map(str::to_owned).collect(),
        takes_value: !is_switch,
    };
    Some(Declared { option, node: call, marker: Some(call), is_repeated: is_set(call, "multiple") })
}

fn is_set(call: Node<'_>, keyword: &str) -> bool {
    call.keyword(keyword).is_some_and(|value| !is_boolean(value, false) && !value.is(Kind::Null))
}

fn ignores_case(call: Node<'_>) -> bool {
    call.keyword("case_sensitive").is_some_and(|value| is_boolean(value, false))
}

pub(super) fn of_typer<'w>(link: &Link<'w>, function: Node<'w>) -> Vec<Declared<'w>> {
    function.all(Role::Parameter).filter_map(|parameter| typer_option(link, parameter)).collect()
}

fn typer_option<'w>(link: &Link<'w>, parameter: Node<'w>) -> Option<Declared<'w>> {
    let unwrapped = Unwrapped::of(link, parameter);
    let (name, marker) = (parameter.name().filter(|_| unwrapped.name() != "Context")?, unwrapped.marker(TYPER_MARKERS));
    let is_option = marker.map_or(parameter.child(Role::Value).is_some(), |marker| marker.name() == Some("Option"));
    let words = marker.into_iter().flat_map(Node::positional).filter_map(Node::string).flat_map(|word| word.split('/'));
    let usual = [format!("--{}", name.replace('_', "-")), format!("--no-{}", name.replace('_', "-"))];
    let flags =
        words.filter(|word| word.starts_with('-')).map(str::to_owned).chain(usual).filter(|_| is_option).collect();
    let takes_value = unwrapped.name() != "bool" && !marker.is_some_and(|marker| is_set(marker, "count"));
    let option = CommandOption { name: name.to_owned(), flags, takes_value };
    Some(Declared {
        option,
        node: parameter,
        marker,
        is_repeated: is_option && matches!(unwrapped.name(), "list" | "List"),
    })
}

impl<'w> Declared<'w> {
    /// Declares it as an input, and gives the value that the command's function gets for it.
    pub fn declare(&self, machine: &mut Machine<'_, 'w>) -> Value<'w> {
        let input = machine.input(&self.option.name);
        let (given, default) = if self.node.is(Kind::Parameter) {
            let checked = if self.marker.is_some_and(ignores_case) { input.ignoring_case() } else { input.clone() };
            let input = machine.declare_type(&checked, self.node.child(Role::Type));
            (self.constrain_parameter(machine, &input), self.node.child(Role::Value))
        } else {
            (self.constrain_by_type(machine, &input), self.node.keyword("default"))
        };
        let is_filled_elsewhere = self.marker.is_some_and(|marker| OTHER_SOURCES.iter().any(|it| is_set(marker, it)))
            || self
                .node
                .module()
                .root()
                .subtree()
                .any(|it| it.is(Kind::Text) && OTHER_SOURCES_OF_ALL.contains(&it.text()));
        match default.map(|default| machine.evaluate(default)) {
            _ if is_filled_elsewhere => machine.declare_unknown_default(&input),
            Some(default) if !default.is_known() || matches!(default.data, Data::Function(_)) => {
                machine.declare_unknown_default(&input)
            }
            Some(default) => machine.declare_default(&input, &default),
            None if !self.option.takes_value => machine.declare_default(&input, &Data::Boolean(false).into()),
            None if self.is_required() => machine.declare_form(&input, Form::Present),
            None => {}
        }
        self.run_callback(machine, &given);
        if self.is_repeated { Value::derived([&given]) } else { given }
    }

    fn is_required(&self) -> bool {
        let is_single_argument = self.option.flags.is_empty() && self.node.keyword("nargs").is_none();
        self.node.keyword("required").map_or(is_single_argument, |required| is_boolean(required, true))
    }

    fn constrain_parameter(&self, machine: &mut Machine<'_, 'w>, input: &Value<'w>) -> Value<'w> {
        models::constrain(machine, self.node, input, Strength::Enforced);
        let Some(marker) = self.marker else { return input.clone() };
        if is_set(marker, "exists") {
            machine.constrain(input, Constraint::Other, marker, Strength::Enforced);
        }
        if is_set(marker, "parser") || is_set(marker, "click_type") {
            machine.note_unread(marker);
        }
        if is_set(marker, "clamp") { Value::derived([input]) } else { input.clone() }
    }

    fn run_callback(&self, machine: &mut Machine<'_, 'w>, value: &Value<'w>) {
        let written = self.marker.and_then(|marker| marker.keyword("callback"));
        let Some(callback) = written.and_then(|it| machine.link().follow(it).function()) else { return };
        // The value comes last, after the context and the parameter if the callback takes them.
        let leading = callback.all(Role::Parameter).skip(1).map(|_| Value::opaque());
        super::validate(machine, callback, Value::unknown(), Arguments::of(leading.chain([value.clone()])));
    }

    fn constrain_by_type(&self, machine: &mut Machine<'_, 'w>, input: &Value<'w>) -> Value<'w> {
        let link = machine.link();
        let Some(written) = self.node.keyword("type").map(|written| link.value_of(written)) else {
            let kind_of_default = self.node.keyword("default").map(Node::kind).filter(|_| self.option.takes_value);
            declare_number(
                machine,
                input,
                kind_of_default == Some(Kind::Integer),
                kind_of_default == Some(Kind::Float),
            );
            return input.clone();
        };
        let named = written.child(Role::Callee).unwrap_or(written);
        let (input, kind) = (machine.declare_type(input, Some(named)), machine.type_kind(named));
        declare_number(machine, &input, kind == Some(TypeKind::Integer), kind == Some(TypeKind::Float));
        let (constraints, is_converted) = constraints_of(machine, written);
        let takes_several =
            self.node.keyword("nargs").is_some_and(|count| count.text() != "1") || written.is(Kind::Collection);
        // Only the first of several words is an input, and the repository's own types convert by code that is not run.
        if takes_several && (!constraints.is_empty() || !self.option.flags.is_empty())
            || link.follow(named).node().is_some()
        {
            machine.note_unread(written);
        }
        let checked = if ignores_case(written) { input.ignoring_case() } else { input.clone() };
        constraints
            .into_iter()
            .for_each(|constraint| machine.constrain(&checked, constraint, written, Strength::Enforced));
        if is_converted || takes_several { Value::derived([&input]) } else { input }
    }
}

pub(super) fn declare_number<'w>(machine: &mut Machine<'_, 'w>, input: &Value<'w>, is_integer: bool, is_float: bool) {
    if is_integer || is_float {
        machine.declare_form(input, Form::Of(JsonType::Numeric));
    }
    if is_integer {
        machine.declare_form(input, Form::Whole);
    }
}

/// What a type of click demands, and whether the command then gets something else than was written.
fn constraints_of<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> (Vec<Constraint<'w>>, bool) {
    let mut value = |position, keyword| {
        argument(written, position, keyword).map(|it| machine.evaluate(it)).filter(|it| !it.is_null())
    };
    match written.name() {
        Some("IntRange" | "FloatRange") if is_set(written, "clamp") => (Vec::new(), true),
        Some("IntRange" | "FloatRange") => {
            let low =
                value(0, "min").map(if is_set(written, "min_open") { Constraint::Above } else { Constraint::AtLeast });
            let high =
                value(1, "max").map(if is_set(written, "max_open") { Constraint::Below } else { Constraint::AtMost });
            (low.into_iter().chain(high).collect(), false)
        }
        Some("Choice") => {
            let choices = value(0, "choices").and_then(|choices| machine.elements(&choices));
            // A member of an enumeration is chosen by its name.
            let name_of = |choice: &Value<'w>| super::standard::of_enumerator(choice, "name");
            let is_converted = choices.iter().flatten().any(|choice| name_of(choice).is_some());
            let words = choices.map(|all| all.into_iter().map(|choice| name_of(&choice).unwrap_or(choice)).collect());
            (vec![words.map_or(Constraint::Other, Constraint::OneOf)], is_converted)
        }
        Some("Path") if is_set(written, "exists") => (vec![Constraint::Other], false),
        _ => (Vec::new(), false),
    }
}
