//! Functions, lambdas and classes.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

use super::statements::docstring;
use super::{Lowerer, Scope, keyword, parts};

const ENUMERATIONS: &[&str] = &["Enum", "IntEnum", "StrEnum", "TextChoices", "IntegerChoices"];

impl<'s> Lowerer<'s> {
    pub(super) fn definition(&mut self, whole: Syntax<'s>) -> Draft<'s> {
        let syntax = whole.field("definition").unwrap_or(whole);
        let (Some(name), Some(body)) = (syntax.field("name"), syntax.field("body")) else { return self.keep(whole) };
        let kind = if syntax.kind() == "class_definition" { Kind::Class } else { Kind::Function };
        let is_local = self.scope == Scope::Function;
        let is_internal = is_local || name.text().starts_with('_') && !name.text().ends_with("__");
        let mut draft = Draft::new(kind, code_span(whole)).flag_if(is_internal, Flags::INTERNAL);
        for decorator in parts(whole).filter(|part| part.kind() == "decorator") {
            draft.push(Role::Annotation, self.ordered(decorator, Kind::Annotation, &[Role::Value]));
        }
        draft = draft.children(Role::Extra, self.lower_field(syntax, "type_parameters"));
        let bases = syntax.field("superclasses").into_iter().flat_map(parts);
        draft = draft.children(Role::Base, bases.map(|base| self.lower(base)));
        self.add_documentation(&mut draft, body);
        draft.push(Role::Name, self.target(name));
        if kind == Kind::Class { self.class(draft, name.text(), body) } else { self.function(draft, syntax, body) }
    }

    fn add_documentation(&mut self, draft: &mut Draft<'s>, body: Syntax<'s>) {
        let Some(statement) = docstring(body) else { return };
        // A decorator or base class may read it: click makes it help text, and pydantic a description.
        let acts = self.in_function && draft.children.iter().any(|child| child.role != Role::Extra);
        let text = self.lower(statement).text;
        if acts {
            draft.push(Role::Extra, Draft::new(Kind::Pragma, statement.span()).text(text.clone()));
        }
        draft.push(Role::Doc, Draft::new(Kind::Doc, statement.span()).text(text));
    }

    fn class(&mut self, mut class: Draft<'s>, name: &'s str, body: Syntax<'s>) -> Draft<'s> {
        let outer = (self.scope, self.class_name);
        (self.scope, self.class_name) = (Scope::Class, Some(name));
        self.add_body(&mut class, body, Role::Member);
        (self.scope, self.class_name) = outer;
        if class.children.iter().any(|base| base.role == Role::Base && ENUMERATIONS.contains(&&*base.text)) {
            class.tag = "enum";
            for member in class.children.iter_mut().filter(|member| is_enumerator(member)) {
                member.flags = member.flags | Flags::ENUMERATOR | Flags::FINAL;
            }
        }
        class.flag(Flags::HIDDEN)
    }

    fn function(&mut self, function: Draft<'s>, syntax: Syntax<'s>, body: Syntax<'s>) -> Draft<'s> {
        let is_method = self.scope == Scope::Class;
        let decorated = |names: &[&str]| {
            let decorators = function.children.iter().filter(|child| child.role == Role::Annotation);
            is_method && decorators.flat_map(|decorator| &decorator.children).any(|value| names.contains(&&*value.text))
        };
        let takes_receiver = is_method && !decorated(&["staticmethod"]);
        let (is_static, is_getter) =
            (decorated(&["staticmethod", "classmethod"]), decorated(&["property", "cached_property"]));
        let mut function = (function.tag(keyword(syntax, "async")))
            .flag_if(is_static, Flags::STATIC)
            .flag_if(is_getter, Flags::GETTER)
            .flag_if(
                is_method && syntax.field("name").is_some_and(|name| name.text() == "__init__"),
                Flags::CONSTRUCTOR,
            );
        self.add_parameters(&mut function, syntax);
        if let Some(first) = function.child_mut(Role::Parameter).filter(|first| takes_receiver && first.tag.is_empty())
        {
            first.role = Role::Receiver;
        }
        let result = syntax.field("return_type").map(|result| self.annotation(result).flag(Flags::OUTSIDE));
        function.children(Role::Type, result).child(Role::Body, self.function_body(body))
    }

    pub(super) fn lambda(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut lambda = Draft::new(Kind::Function, syntax.span()).tag("lambda");
        self.add_parameters(&mut lambda, syntax);
        lambda.children(Role::Body, syntax.field("body").map(|body| self.function_body(body)))
    }

    fn function_body(&mut self, body: Syntax<'s>) -> Draft<'s> {
        let outer = (self.scope, self.in_function);
        (self.scope, self.in_function) = (Scope::Function, true);
        let body = self.lower(body);
        (self.scope, self.in_function) = outer;
        body
    }

    fn add_parameters(&mut self, function: &mut Draft<'s>, syntax: Syntax<'s>) {
        let mut usual_tag = "";
        for part in syntax.field("parameters").into_iter().flat_map(parts) {
            match part.kind() {
                "keyword_separator" => usual_tag = "keyword",
                "positional_separator" => function.push(Role::Extra, self.leaf(part, Kind::Token)),
                _ => {
                    let parameter = self.parameter(part, usual_tag);
                    if parameter.tag == "rest" {
                        usual_tag = "keyword";
                    }
                    function.push(Role::Parameter, parameter);
                }
            }
        }
    }

    fn parameter(&mut self, syntax: Syntax<'s>, usual_tag: &'static str) -> Draft<'s> {
        let pattern = parts(syntax).next().filter(|_| syntax.kind().ends_with("_parameter")).unwrap_or(syntax);
        let (tag, name) = match pattern.kind() {
            "list_splat_pattern" => ("rest", parts(pattern).next()),
            "dictionary_splat_pattern" => ("keywords", parts(pattern).next()),
            _ => (usual_tag, Some(pattern)),
        };
        Draft::new(Kind::Parameter, syntax.span())
            .tag(tag)
            .children(Role::Target, name.map(|name| self.lower(name).declaring(Declares::InFunction)))
            .children(Role::Type, syntax.field("type").map(|declared| self.annotation(declared).flag(Flags::OUTSIDE)))
            .children(Role::Value, self.lower_field(syntax, "value").map(|default| default.flag(Flags::OUTSIDE)))
    }
}

fn is_enumerator(member: &Draft<'_>) -> bool {
    let is_public_name = |target: &Draft<'_>| target.kind == Kind::Name && !target.text.starts_with('_');
    member.kind == Kind::Assign
        && member.flags.contains(Flags::STATIC)
        && member.children.first().is_some_and(is_public_name)
}

/// The span of a definition without the comments that the grammar appends to its last block.
fn code_span(syntax: Syntax<'_>) -> Span {
    let last = std::iter::successors(Some(syntax), |node| node.children().last()).last().unwrap_or(syntax);
    Span { start: syntax.span().start, end: last.span().end }
}
