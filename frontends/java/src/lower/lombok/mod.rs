//! The members that Lombok generates, written out in the class that gains them.

mod builders;
mod code;
mod marks;

use builders::Builder;
use code::{Code, add_missing};
pub(super) use marks::Imports;
use marks::{Mark, all, child, name_of};
use testaudit_ir::{Draft, Flags, Kind, Role};
use testaudit_syntax::texts::capitalised;

/// Each annotation that adds the field `log`, with the type of that field.
const LOGGERS: [(&str, &str); 4] = [
    ("Slf4j", "org.slf4j.Logger"),
    ("Log4j2", "org.apache.logging.log4j.Logger"),
    ("CommonsLog", "org.apache.commons.logging.Log"),
    ("Log", "java.util.logging.Logger"),
];

pub(super) fn expand(imports: &Imports, class: &mut Draft<'_>) {
    let members = Class { imports, draft: class }.generated();
    let is_utility = imports.find(class, "UtilityClass").is_some();
    for member in class.children.iter_mut().filter(|member| member.role == Role::Member) {
        // A builder replaces a default, and makes the code behind it public.
        if imports.find(member, "Default").is_some() {
            member.flags = member.flags.without(Flags::FINAL);
        } else if member.kind == Kind::Function && imports.find(member, "Builder").is_some() {
            member.flags = member.flags.without(Flags::INTERNAL);
        } else if is_utility {
            member.flags = member.flags | Flags::STATIC;
        }
    }
    // A builder that is written in part is completed.
    for builder in members.iter().filter(|member| member.kind == Kind::Class) {
        let is_its_start = |own: &&mut Draft<'_>| own.kind == Kind::Class && name_of(own) == name_of(builder);
        if let Some(written) = class.children.iter_mut().find(is_its_start) {
            add_missing(written, all(builder, Role::Member).cloned().collect());
        }
    }
    add_missing(class, members);
}

struct Class<'a, 's> {
    imports: &'a Imports,
    draft: &'a Draft<'s>,
}

impl<'a, 's> Class<'a, 's> {
    fn generated(&self) -> Vec<Draft<'s>> {
        let fields = self.members(Kind::Assign).chain(all(self.draft, Role::Parameter));
        let mut members: Vec<_> =
            fields.flat_map(|field| [self.getter(field), self.setter(field), self.wither(field)]).flatten().collect();
        let declarations = std::iter::once(self.draft).chain(self.members(Kind::Function));
        members.extend(declarations.filter_map(|it| Builder::of(self, it)).flat_map(|builder| builder.members()));
        let data_mark = members.first().filter(|_| !self.changes_its_fields()).map(|first| Code(first.span));
        members.extend(self.constructors(data_mark));
        members.extend(self.logger());
        members
    }

    fn name(&self) -> &'a str {
        name_of(self.draft)
    }

    fn mark(&self, name: &str) -> Option<Mark<'a, 's>> {
        self.imports.find(self.draft, name)
    }

    fn members(&self, kind: Kind) -> impl Iterator<Item = &'a Draft<'s>> + use<'a, 's> {
        all(self.draft, Role::Member).filter(move |member| member.kind == kind)
    }

    fn is_final(&self, field: &Draft<'s>) -> bool {
        let are_all_final =
            || self.mark("Value").is_some() || self.mark("FieldDefaults").is_some_and(|it| it.is_set("makeFinal"));
        field.flags.contains(Flags::FINAL) || are_all_final() && self.imports.find(field, "NonFinal").is_none()
    }

    /// The fields that a constructor may set, or the components of a record.
    fn settable_fields(&self) -> Vec<&'a Draft<'s>> {
        let is_fixed = |field: &Draft<'s>| {
            self.is_final(field) && child(field, Role::Value).is_some() && self.imports.find(field, "Default").is_none()
        };
        let fields =
            self.members(Kind::Assign).filter(|field| !field.flags.contains(Flags::STATIC) && !is_fixed(field));
        all(self.draft, Role::Parameter).chain(fields).collect()
    }

    fn required_fields(&self) -> Vec<&'a Draft<'s>> {
        let is_required = |field: &&Draft<'s>| {
            (self.is_final(field) || self.imports.find(field, "NonNull").is_some())
                && (child(field, Role::Value).is_none() || self.imports.find(field, "Default").is_some())
        };
        self.settable_fields().into_iter().filter(is_required).collect()
    }

    /// The annotation that gives a field an accessor: its own of the first name, or else any of these on the class.
    fn asks_for(&self, field: &Draft<'s>, names: &[&str]) -> Option<Code> {
        let of_class =
            || names.iter().find_map(|name| self.mark(name)).filter(|_| !field.flags.contains(Flags::STATIC));
        let (span, access) = match self.imports.find(field, names[0]) {
            Some(own) => (own.0.span, own.element("value")),
            None => of_class().map(|mark| (mark.0.span, mark.element("value")))?,
        };
        (access != Some("NONE")).then_some(Code(span))
    }

    fn accessor_name(&self, field: &Draft<'s>, verb: &str) -> String {
        let (name, is_flag) = (name_of(field), child(field, Role::Type).is_some_and(|it| it.text == "boolean"));
        let style = self.imports.find(field, "Accessors").or(self.mark("Accessors"));
        if verb != "with" && style.is_some_and(|style| style.is_set("fluent")) {
            return name.to_owned();
        }
        let bare = name.strip_prefix("is").filter(|rest| is_flag && rest.starts_with(char::is_uppercase));
        [if is_flag && verb == "get" { "is" } else { verb }, &capitalised(bare.unwrap_or(name))].concat()
    }

    fn getter(&self, field: &Draft<'s>) -> Option<Draft<'s>> {
        let code = self.asks_for(field, &["Getter", "Data", "Value"])?;
        let (name, result) = (self.accessor_name(field, "get"), child(field, Role::Type).cloned());
        let getter = code.method(&name, &[], result, [code.give(code.field(field))]);
        Some(getter.flag_if(field.flags.contains(Flags::STATIC), Flags::STATIC))
    }

    /// Settings outside the file may let setters chain, so each gives its object.
    fn setter(&self, field: &Draft<'s>) -> Option<Draft<'s>> {
        let is_settable = !self.is_final(field) && !field.flags.contains(Flags::STATIC);
        let code = self.asks_for(field, &["Setter", "Data"]).filter(|_| is_settable)?;
        let body = [code.store(field), code.give(code.this())];
        Some(code.method(&self.accessor_name(field, "set"), &[field], Some(code.type_name(self.name())), body))
    }

    fn wither(&self, field: &Draft<'s>) -> Option<Draft<'s>> {
        let code = self.asks_for(field, &["With"])?;
        let value = |other: &Draft<'s>| {
            if std::ptr::eq(other, field) { code.name(name_of(field)) } else { code.field(other) }
        };
        let copy = code.give(code.construct(self.name(), self.settable_fields().into_iter().map(value)));
        Some(code.method(&self.accessor_name(field, "with"), &[field], Some(code.type_name(self.name())), [copy]))
    }

    /// `data_mark` stands at an accessor, if only generated code changes the class's fields.
    fn constructors(&self, data_mark: Option<Code>) -> Vec<Draft<'s>> {
        let asked = |(name, takes): (&str, Vec<&'a Draft<'s>>)| Some((self.mark(name)?, takes));
        let explicit = [
            ("NoArgsConstructor", Vec::new()),
            ("RequiredArgsConstructor", self.required_fields()),
            ("AllArgsConstructor", self.settable_fields()),
        ];
        let mut wanted: Vec<_> = explicit.into_iter().filter_map(asked).collect();
        let has_one = self.members(Kind::Function).any(|method| method.flags.contains(Flags::CONSTRUCTOR));
        if wanted.is_empty() && !has_one && self.draft.tag != "record" && self.mark("SuperBuilder").is_none() {
            let implied = [
                ("Builder", self.settable_fields()),
                ("Value", self.settable_fields()),
                ("Data", self.required_fields()),
            ];
            match implied.into_iter().find_map(asked) {
                Some(first) => wanted.push(first),
                None => return data_mark.map(|code| self.constructor(code, &[]).tag("fields")).into_iter().collect(),
            }
        }
        let mut members = Vec::new();
        for (mark, takes) in wanted {
            let (code, factory) = (Code(mark.0.span), mark.element("staticName").or(mark.element("staticConstructor")));
            let constructor = self.constructor(code, &takes);
            members.push(if data_mark.is_some() { constructor.tag("fields") } else { constructor });
            members.extend(factory.map(|name| {
                let made = code.construct(self.name(), takes.iter().map(|field| code.name(name_of(field))));
                code.method(name, &takes, Some(code.type_name(self.name())), [code.give(made)]).flag(Flags::STATIC)
            }));
        }
        members
    }

    fn constructor(&self, code: Code, takes: &[&Draft<'s>]) -> Draft<'s> {
        let of_base = child(self.draft, Role::Base).map(|_| code.call(code.node(Kind::Super, ""), []));
        let statements = of_base.into_iter().chain(takes.iter().map(|field| code.store(field)));
        code.method("<init>", takes, None, statements).flag(Flags::CONSTRUCTOR)
    }

    /// Whether a method or initialiser that is written out may assign to a field.
    fn changes_its_fields(&self) -> bool {
        let is_field = |target: &Draft<'s>| self.members(Kind::Assign).any(|field| name_of(field) == target.text);
        let methods = self.members(Kind::Function).filter(|method| !method.flags.contains(Flags::CONSTRUCTOR));
        let mut pending: Vec<_> = methods.chain(self.members(Kind::Block)).collect();
        while let Some(node) = pending.pop() {
            let assigns = node.kind == Kind::Assign && child(node, Role::Type).is_none();
            let counts = node.kind == Kind::Operator && matches!(&*node.text, "++" | "--");
            if (assigns || counts) && node.children.first().is_some_and(is_field) {
                return true;
            }
            pending.extend(&node.children);
        }
        false
    }

    fn logger(&self) -> Option<Draft<'s>> {
        let (mark, logger) = LOGGERS.iter().find_map(|(name, logger)| Some((self.mark(name)?, logger)))?;
        let code = Code(mark.0.span);
        let made = code.call(code.member(code.path(logger), "getLogger"), []);
        Some(code.declare("log", Some(code.path(logger)), made).flag(Flags::STATIC | Flags::FINAL | Flags::INTERNAL))
    }
}
