//! What `@Builder` generates: a class that gathers values, and the methods that start it.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role};
use testaudit_syntax::texts::capitalised;

use super::Class;
use super::code::{Code, GENERATED};
use super::marks::{Mark, all, child, name_of};

pub(super) struct Builder<'a, 's> {
    class: &'a Class<'a, 's>,
    mark: Mark<'a, 's>,
    code: Code,
    /// The method that it calls in the end; without one it constructs the class.
    factory: Option<&'a Draft<'s>>,
    /// The fields or parameters that it fills.
    values: Vec<&'a Draft<'s>>,
    name: String,
}

impl<'a, 's> Builder<'a, 's> {
    /// The builder that a class, or one of its constructors or static methods, asks for.
    pub fn of(class: &'a Class<'a, 's>, declaration: &'a Draft<'s>) -> Option<Self> {
        let mark = class.imports.find(declaration, "Builder")?;
        let is_method = declaration.kind == Kind::Function && !declaration.flags.contains(Flags::CONSTRUCTOR);
        (!is_method || declaration.flags.contains(Flags::STATIC)).then_some(())?;
        let factory = is_method.then_some(declaration);
        let values = match declaration.kind {
            Kind::Class => class.settable_fields(),
            _ => all(declaration, Role::Parameter).collect(),
        };
        let result = factory.and_then(|method| child(method, Role::Type)).filter(|it| it.kind == Kind::Name);
        let usual = || format!("{}Builder", result.map_or(class.name(), |result| &result.text));
        let name = mark.element("builderClassName").map_or_else(usual, str::to_owned);
        Some(Builder { class, mark, code: Code(mark.0.span), factory, values, name })
    }

    /// The members that the class around it gains, the builder's own class among them.
    pub fn members(&self) -> Vec<Draft<'s>> {
        let Builder { code, mark, name, values, .. } = self;
        let start = |method, value| code.method(method, &[], Some(code.type_name(name)), [code.give(value)]);
        let fill = |builder, field: &&Draft<'s>| {
            code.call(code.member(builder, &self.setter_name(name_of(field))), [code.field(field)])
        };
        let empty = start(mark.element("builderMethodName").unwrap_or("builder"), code.construct(name, []));
        let filled =
            mark.is_set("toBuilder").then(|| start("toBuilder", values.iter().fold(code.construct(name, []), fill)));
        let class = (code.node(Kind::Class, "").tag(GENERATED).flag(Flags::STATIC))
            .child(Role::Name, code.name(name).declaring(Declares::InBlock))
            .children(Role::Member, values.iter().flat_map(|value| self.gatherers(value)))
            .child(Role::Member, self.build());
        [empty.flag(Flags::STATIC), class].into_iter().chain(filled).collect()
    }

    fn setter_name(&self, field: &str) -> String {
        self.mark.element("setterPrefix").map_or_else(|| field.to_owned(), |it| [it, &capitalised(field)].concat())
    }

    /// The field that holds a value, and the methods that set it.
    fn gatherers(&self, value: &Draft<'s>) -> Vec<Draft<'s>> {
        let (code, imports, name) = (self.code, self.class.imports, name_of(value));
        let setter = |method: &str, takes: &[&Draft<'s>], statement| {
            code.method(method, takes, Some(code.type_name(&self.name)), [statement, code.give(code.this())])
        };
        let declare = |initial| code.declare(name, child(value, Role::Type).cloned(), initial);
        let Some(singular) = imports.find(value, "Singular") else {
            let default = imports.find(value, "Default").and(child(value, Role::Value)).cloned();
            let field = declare(default.unwrap_or_else(|| code.zero(value)));
            return vec![field, setter(&self.setter_name(name), &[value], code.store(value))];
        };
        // The collection is empty until a method changes it. What it then holds is left unknown.
        let changed = || code.assign(code.field(value), code.node(Kind::Other, "").child(Role::Extra, code.name(name)));
        let is_map = child(value, Role::Type).is_some_and(|declared| all(declared, Role::Argument).count() == 2);
        let empty = code.call(code.path(if is_map { "java.util.Map.of" } else { "java.util.List.of" }), []);
        let one = singular.element("value").map_or_else(|| singular_of(name), str::to_owned);
        vec![
            declare(empty.clone()),
            setter(&self.setter_name(name), &[value], changed()),
            setter(&self.setter_name(&one), &[value], changed()),
            setter(&format!("clear{}", capitalised(name)), &[], code.assign(code.field(value), empty)),
        ]
    }

    fn build(&self) -> Draft<'s> {
        let (code, class) = (self.code, self.class.name());
        let arguments = self.values.iter().map(|value| code.field(value));
        let (result, built) = match self.factory {
            Some(method) => (
                child(method, Role::Type).cloned(),
                code.call(code.member(code.name(class), name_of(method)), arguments),
            ),
            None => (Some(code.type_name(class)), code.construct(class, arguments)),
        };
        code.method(self.mark.element("buildMethodName").unwrap_or("build"), &[], result, [code.give(built)])
    }
}

/// A wrong guess only leaves the result of the real method unknown.
fn singular_of(plural: &str) -> String {
    const ENDINGS: [(&str, &str); 6] =
        [("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("children", "child"), ("s", "")];
    let singular = ENDINGS.iter().find_map(|(many, one)| Some([plural.strip_suffix(many)?, one].concat()));
    singular.unwrap_or_else(|| plural.to_owned())
}
