//! picocli's options and positional parameters, and what a command line gives to them.

use testaudit_analysis::evaluate::{CommandOption, Data, HOLE, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::annotation;
use super::models::holds_many;
use crate::annotations::Annotation;
use crate::libraries::lists;
use crate::types::Type;

pub(super) const INPUTS: &str = "picocli.CommandLine.Option picocli.CommandLine.Parameters";
const GROUPS: &str = "picocli.CommandLine.Mixin picocli.CommandLine.ArgGroup";

/// Elements under which an option's value is not the word that is written.
const CONVERSIONS: [&str; 4] = ["converter", "fallbackValue", "parameterConsumer", "preprocessor"];

/// Groups of options may hold each other, so they are followed only this far.
pub(super) const GROUP_DEPTH: usize = 3;

/// The fields and setters of a command class and its bases, or the parameters of a command method.
pub(super) fn declarations<'w>(link: &Link<'w>, command: Node<'w>) -> Vec<Node<'w>> {
    let owners = if command.is(Kind::Class) { link.classes_of(command) } else { vec![command] };
    let members = owners.into_iter().rev().flat_map(Node::children);
    let is_a_setter = |it: Node<'w>| it.is(Kind::Function) && annotation(link, it, INPUTS).is_some();
    members.filter(|member| matches!(member.kind(), Kind::Assign | Kind::Parameter) || is_a_setter(*member)).collect()
}

/// What has the name and type of an option's value: its field or parameter, or the parameter of its setter.
pub(super) fn variable_of(declaration: Node<'_>) -> Node<'_> {
    declaration.child(Role::Parameter).unwrap_or(declaration)
}

/// Setters often share the name of their parameter, so such an option goes by its setter.
pub(super) fn name_of(declaration: Node<'_>) -> String {
    let name = declaration.name().unwrap_or_default();
    match name.strip_prefix("set").filter(|_| declaration.is(Kind::Function)).and_then(|it| it.split_at_checked(1)) {
        Some((first, rest)) => first.to_lowercase() + rest,
        None => name.to_owned(),
    }
}

pub(super) fn group_class<'w>(link: &Link<'w>, declaration: Node<'w>, depth: usize) -> Option<Node<'w>> {
    annotation(link, declaration, GROUPS).filter(|_| depth > 0).and_then(|_| Type::declared(link, declaration).class())
}

/// An option or positional parameter.
struct Input<'w> {
    declaration: Node<'w>,
    mark: Option<Annotation<'w>>,
}

fn inputs<'w>(link: &Link<'w>, command: Node<'w>, depth: usize) -> Vec<Input<'w>> {
    let mut found = Vec::new();
    for declaration in declarations(link, command) {
        found.extend(group_class(link, declaration, depth).into_iter().flat_map(|it| inputs(link, it, depth - 1)));
        let mark = annotation(link, declaration, INPUTS);
        if mark.is_some() || declaration.is(Kind::Parameter) && declaration.child(Role::Annotation).is_none() {
            found.push(Input { declaration, mark });
        }
    }
    found
}

impl<'w> Input<'w> {
    fn element(&self, name: &str) -> Option<Node<'w>> {
        self.mark.as_ref()?.element(name)
    }

    fn text(&self, link: &Link<'w>, element: &str) -> Option<String> {
        self.mark.as_ref()?.text(link, element)
    }

    fn flags(&self, link: &Link<'w>) -> Vec<String> {
        let mut flags = self.mark.as_ref().and_then(|mark| mark.texts(link, "names")).unwrap_or_default();
        if self.element("negatable").is_some_and(|negatable| negatable.text() == "true") {
            let negated = flags.iter().filter_map(|flag| Some(format!("--no-{}", flag.strip_prefix("--")?)));
            flags.extend(negated.collect::<Vec<_>>());
        }
        flags
    }

    fn option(&self, link: &Link<'w>) -> CommandOption {
        let declared = Type::declared(link, variable_of(self.declaration));
        let is_a_switch = matches!(declared.path(), Some("boolean" | "java.lang.Boolean"));
        let takes_value = !is_a_switch || self.text(link, "arity").as_deref() == Some("1");
        CommandOption { name: name_of(self.declaration), flags: self.flags(link), takes_value }
    }

    /// What a command line gives to it, where that is not simply the word after its flag.
    fn special_value(&self, link: &Link<'w>, words: &[String]) -> Option<Value<'w>> {
        let (declared, flags) = (Type::declared(link, variable_of(self.declaration)), self.flags(link));
        if !flags.is_empty() && !words.iter().any(|word| flags.iter().any(|flag| word.starts_with(flag))) {
            return None;
        }
        // picocli sets a switch that is named in the negative, where a negated flag clears one.
        let is_a_denial = !self.option(link).takes_value && flags.first().is_some_and(|it| it.starts_with("--no-"));
        if is_a_denial && self.element("negatable").is_none() {
            return Some(Data::Boolean(true).into());
        }
        let is_converted = CONVERSIONS.iter().any(|name| self.element(name).is_some());
        if is_a_denial || is_converted || declared.path().is_some_and(|path| path.ends_with("Map")) {
            return Some(Value::unknown());
        }
        holds_many(link, variable_of(self.declaration)).then(|| self.list_in(link, &flags, words).unwrap_or_default())
    }

    /// The values of an option that may be repeated.
    fn list_in(&self, link: &Link<'w>, flags: &[String], words: &[String]) -> Option<Value<'w>> {
        (!flags.is_empty() && self.element("arity").is_none()).then_some(())?;
        let separator = self.element("split").map(|_| self.text(link, "split").filter(|it| lists(", ; :", it)));
        let mut values = Vec::new();
        for (position, word) in words.iter().enumerate() {
            let Some(rest) = flags.iter().filter_map(|flag| word.strip_prefix(flag)).min_by_key(|it| it.len()) else {
                continue;
            };
            let given = if rest.is_empty() { words.get(position + 1)? } else { rest.strip_prefix('=')? };
            (!given.contains(HOLE)).then_some(())?;
            match &separator {
                Some(separator) => values.extend(given.split(separator.as_deref()?).map(Value::text)),
                None => values.push(Value::text(given)),
            }
        }
        Some(Value::list(values))
    }
}

pub(super) fn of<'w>(link: &Link<'w>, command: Node<'w>) -> Vec<CommandOption> {
    let mut inputs = inputs(link, command, GROUP_DEPTH);
    let index = |input: &Input<'w>| input.text(link, "index")?.split('.').next()?.parse::<usize>().ok();
    inputs.sort_by_key(|input| index(input).unwrap_or(usize::MAX));
    inputs.iter().map(|input| input.option(link)).collect()
}

/// A record of the values in a command's own arguments that picocli gathers or converts.
pub(super) fn special_values<'w>(link: &Link<'w>, command: Node<'w>, line: &[Value<'w>]) -> Value<'w> {
    let words: Vec<_> = line.iter().map(Value::sketch).collect();
    let special = |input: Input<'w>| Some((name_of(input.declaration), input.special_value(link, &words)?));
    Value::record(inputs(link, command, GROUP_DEPTH).into_iter().filter_map(special))
}
