//! Classes and modules, with the calls in their bodies that declare members.

use std::mem;

use testaudit_ir::{Draft, Flags, Kind, Role};
use testaudit_syntax::{Lower, Syntax};

use super::control::as_block;
use super::functions::parameter;
use super::{Lowerer, call_of, name, operator, parts, unscoped};

/// Calls that build a class, as (receiver, method, tag).
const BUILDERS: &[(&str, &str, &str)] =
    &[("Class", "new", ""), ("Module", "new", "module"), ("Struct", "new", "struct"), ("Data", "define", "struct")];

/// Methods that Ruby itself keeps private.
const HOOKS: &[&str] = &["initialize_copy", "initialize_dup", "initialize_clone", "respond_to_missing?"];

impl<'s> Lowerer<'s> {
    pub(super) fn class(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let tag = match syntax.kind() {
            "module" => "module",
            "singleton_class" => "singleton",
            _ => "",
        };
        let mut class = Draft::new(Kind::Class, syntax.span()).tag(tag).flag(Flags::CLOSED);
        if let Some(path) = syntax.field("name") {
            let own_name = path.field("name").unwrap_or(path);
            class.push(Role::Name, unscoped(own_name.text(), own_name.span()));
            if own_name != path {
                class.push(Role::Extra, self.lower(path).flag(Flags::OUTSIDE));
            }
        }
        let object = self.lower_field(syntax, "value").map(|object| object.flag(Flags::OUTSIDE));
        let base = syntax.field("superclass").map(|superclass| self.grouped(superclass));
        class = class.children(Role::Extra, object).children(Role::Base, base);
        self.add_members(&mut class, syntax.field("body"), false);
        class
    }

    /// `Class.new(Base) { … }` and its kin. Unlike `class`, the block sees the locals around it.
    pub(super) fn class_expression(&mut self, call: Syntax<'s>) -> Option<Draft<'s>> {
        let (receiver, method) = (call.field("receiver")?, call.field("method")?.text());
        let &(_, _, tag) = BUILDERS.iter().find(|builder| builder.1 == method && builder.0 == receiver.text())?;
        let (block, arguments) = (call.field("block"), call.field("arguments").into_iter().flat_map(parts));
        let is_computed = |argument: Syntax<'s>| matches!(argument.kind(), "splat_argument" | "block_argument");
        if block.is_some_and(|block| block.field("parameters").is_some()) || arguments.clone().any(is_computed) {
            return None;
        }
        let mut class = Draft::new(Kind::Class, call.span()).tag(tag);
        if tag == "struct" {
            class.push(Role::Base, self.lower(receiver));
        }
        for argument in arguments {
            match (tag, argument.kind()) {
                ("", _) => class.push(Role::Base, self.lower(argument)),
                (_, "simple_symbol") => {
                    class.push(Role::Parameter, parameter(unscoped(&argument.text()[1..], argument.span())))
                }
                _ => class.push(Role::Extra, self.lower(argument)),
            }
        }
        let body = block.and_then(|block| block.field("body"));
        let is_sealed = tag.is_empty() && class.children.is_empty() && body.is_some_and(|body| self.is_sealed(body));
        self.add_members(&mut class, body, is_sealed);
        Some(class)
    }

    /// A concern's `class_methods do … end`, which says for its hosts what `class << self` says for a class.
    pub(super) fn class_methods(&mut self, call: Syntax<'s>) -> Option<Draft<'s>> {
        let is_bare = call.field("receiver").is_none() && call.field("arguments").is_none();
        let block = call.field("block").filter(|_| is_bare)?;
        call.field("method").filter(|method| method.text() == "class_methods")?;
        let host = Draft::new(Kind::This, call.span()).flag(Flags::OUTSIDE);
        let mut class = Draft::new(Kind::Class, call.span()).tag("singleton").child(Role::Extra, host);
        self.add_members(&mut class, block.field("body"), false);
        Some(class)
    }

    /// Whether nothing but the methods of a class can name its instance variables.
    fn is_sealed(&mut self, body: Syntax<'s>) -> bool {
        const REFLECTION: &[&str] = &["instance_variable", "instance_eval", "instance_exec", "class_eval", "inspect"];
        let reflects = || REFLECTION.iter().any(|word| body.tree().source().contains(word));
        parts(body).all(|part| part.kind() == "method") && !*self.reflects_on_variables.get_or_insert_with(reflects)
    }

    fn add_members(&mut self, class: &mut Draft<'s>, body: Option<Syntax<'s>>, is_sealed: bool) {
        let outer = mem::replace(&mut self.hides_variables, is_sealed);
        let statements = body.map(|body| as_block(self.lower(body)).children).unwrap_or_default();
        let mut section = Flags::default();
        for statement in statements {
            self.add_member(class, statement, &mut section);
        }
        if class.children.iter().any(extends_itself) {
            flag_methods(class, Flags::STATIC, |_| true);
        }
        self.hides_variables = outer;
    }

    /// `section` holds what an earlier `private` or `module_function` gives to the methods after it.
    fn add_member(&mut self, class: &mut Draft<'s>, mut statement: Draft<'s>, section: &mut Flags) {
        match (statement.kind, bare_call(&statement)) {
            (Kind::Function, _) => {
                let is_hook = method_name(&statement).is_some_and(|name| HOOKS.contains(&name));
                let in_section =
                    !statement.flags.contains(Flags::STATIC) && !statement.flags.contains(Flags::CONSTRUCTOR);
                statement = statement.flag_if(in_section, *section).flag_if(is_hook, Flags::INTERNAL);
            }
            (Kind::Class, _)
                if statement.tag == "singleton"
                    && statement.children.first().is_some_and(|of| of.kind == Kind::This) =>
            {
                class.children.extend(statement.children.into_iter().skip(1).map(|member| member.flag(Flags::STATIC)));
                return;
            }
            (Kind::Name, _) => *section = visibility(&statement.text).unwrap_or(*section),
            (_, Some(mixin @ ("include" | "prepend" | "extend"))) => {
                let modules = statement.children.into_iter().skip(1).rev();
                class.children.extend(modules.map(|module| operator(mixin, [module], statement.span).role(Role::Base)));
                return;
            }
            (_, Some(declaration @ ("attr_reader" | "attr_accessor" | "attr"))) => {
                let attributes = statement.children.iter().filter(|argument| argument.kind == Kind::Symbol);
                class.children.extend(attributes.map(|attribute| self.reader(attribute).tag(declaration)));
            }
            (Kind::Other, _) if statement.tag == "alias" => add_alias(class, &statement.children),
            (_, Some("alias_method")) => add_alias(class, &statement.children[1..]),
            // The methods that a concern defines in its host are as good as its own.
            (_, Some("included")) => {
                let block = statement.children.iter_mut().filter(|child| child.role == Role::Block);
                for body in block.flat_map(|block| &mut block.children).filter(|child| child.role == Role::Body) {
                    let is_an_instance_method =
                        |it: &mut Draft<'s>| it.kind == Kind::Function && !it.flags.contains(Flags::STATIC);
                    let methods = body.children.extract_if(.., is_an_instance_method);
                    methods.for_each(|method| self.add_member(class, method, &mut Flags::default()));
                }
            }
            (_, Some(modifier)) => {
                // `private def …` and `memoize def …` define the method, whatever else they do.
                if let Some(method) =
                    statement.children.pop_if(|last| last.kind == Kind::Function && last.role == Role::Argument)
                {
                    statement.push(
                        Role::Argument,
                        Draft::new(Kind::Symbol, method.span).text(method_name(&method).unwrap_or_default()),
                    );
                    self.add_member(class, method, section);
                }
                if let Some(flags) = visibility(modifier) {
                    flag_methods(class, flags, |name| {
                        statement.children[1..].iter().any(|argument| argument.text == name)
                    });
                }
            }
            _ => {}
        }
        class.push(Role::Member, statement);
    }

    /// The method that `attr_reader` defines. It has no logic, so it is no entry point.
    fn reader(&self, attribute: &Draft<'s>) -> Draft<'s> {
        let variable = self.instance_variable("", attribute.span).text(format!("@{}", attribute.text));
        Draft::new(Kind::Function, attribute.span)
            .role(Role::Member)
            .flag(Flags::CLOSED | Flags::RETURNS_LAST | Flags::INTERNAL)
            .child(Role::Name, unscoped("", attribute.span).text(attribute.text.clone()))
            .child(Role::Body, as_block(variable))
    }
}

fn add_alias<'s>(class: &mut Draft<'s>, names: &[Draft<'s>]) {
    let method = alias(class, names);
    class.children.extend(method);
}

/// The method that an alias defines: it hands its arguments on to the original.
fn alias<'s>(class: &Draft<'s>, names: &[Draft<'s>]) -> Option<Draft<'s>> {
    let [new, old] = names else { return None };
    let is_original = |member: &&Draft<'s>| member.kind == Kind::Function && method_name(member) == Some(&*old.text);
    let original =
        class.children.iter().rfind(is_original).filter(|_| new.kind.is_literal() && new.text != old.text)?;
    let (span, parameters) = (new.span, original.children.iter().filter(|child| child.role == Role::Parameter));
    let mut call = call_of(unscoped(method_name(original)?, span), span);
    for parameter in parameters.clone() {
        let value = name(written(parameter.children.first()?)?, span);
        let spread = Draft::new(Kind::Spread, span);
        match parameter.tag {
            "block" => call.push(Role::Block, value),
            "rest" => call.push(Role::Argument, spread.child(Role::Value, value)),
            "keywords" => call.push(Role::Argument, spread.tag("keywords").child(Role::Value, value)),
            "keyword" => {
                let key = Draft::new(Kind::Symbol, span).text(value.text.clone());
                call.push(
                    Role::Argument,
                    Draft::new(Kind::Entry, span).child(Role::Key, key).child(Role::Value, value),
                );
            }
            _ => call.push(Role::Argument, value),
        }
    }
    let function = Draft::new(Kind::Function, span).role(Role::Member).flag(original.flags.without(Flags::CONSTRUCTOR));
    let function = function.child(Role::Name, unscoped("", span).text(new.text.clone()));
    Some(function.children(Role::Parameter, parameters.cloned()).child(Role::Body, as_block(call)))
}

fn visibility(modifier: &str) -> Option<Flags> {
    match modifier {
        "private" | "protected" | "private_class_method" => Some(Flags::INTERNAL),
        "module_function" => Some(Flags::STATIC),
        "public" => Some(Flags::default()),
        _ => None,
    }
}

fn flag_methods(class: &mut Draft<'_>, flags: Flags, is_named: impl Fn(&str) -> bool) {
    for member in class.children.iter_mut().filter(|member| member.kind == Kind::Function) {
        if method_name(member).is_some_and(&is_named) {
            member.flags = member.flags | flags;
        }
    }
}

fn extends_itself(base: &Draft<'_>) -> bool {
    base.role == Role::Base && base.text == "extend" && base.children.iter().any(|module| module.kind == Kind::This)
}

/// The text of a name that stands in the source as it is.
fn written<'s>(name: &Draft<'s>) -> Option<&'s str> {
    if let (Kind::Name, std::borrow::Cow::Borrowed(text)) = (name.kind, &name.text) { Some(text) } else { None }
}

fn method_name<'s>(function: &Draft<'s>) -> Option<&'s str> {
    written(function.children.iter().find(|child| child.role == Role::Name)?)
}

/// The name of a call that has no receiver.
fn bare_call<'s>(statement: &Draft<'s>) -> Option<&'s str> {
    written(statement.children.first().filter(|_| statement.kind == Kind::Call)?)
}
