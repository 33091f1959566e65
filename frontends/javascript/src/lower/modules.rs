//! Imports and exports, in ES modules and CommonJS.
//!
//! An exported declaration has [`Flags::EXPORTED`], and so has a re-export, which is an `Import`
//! that binds no name. Any other export is an `Entry` below a node tagged [`EXPORT`].

use std::borrow::Cow;

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

use super::{Lowerer, entry, has_token, literals, unscoped};

pub(crate) const EXPORT: &str = "export";
/// Tags of an `Import`; a plain ES import has none.
pub(crate) const REQUIRE: &str = "require";
pub(crate) const DYNAMIC: &str = "dynamic";
pub(crate) const TYPE_ONLY: &str = "type";
pub(crate) const MOCKED: &str = "mocked";

/// The methods of `vi` and `jest` that take a module's specifier first.
const MODULE_METHODS: &[&str] = &[
    "mock",
    "unmock",
    "doMock",
    "doUnmock",
    "dontMock",
    "deepUnmock",
    "setMock",
    "importActual",
    "importMock",
    "requireActual",
    "requireMock",
    "createMockFromModule",
    "unstable_mockModule",
    "unstable_unmockModule",
];

impl<'s> Lowerer<'s> {
    pub(super) fn import(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let required = syntax.child_of_kind("import_require_clause");
        let Some(source) = required.unwrap_or(syntax).field("source") else { return self.keep(syntax) };
        let is_type = has_token(syntax, "type") || has_token(syntax, "typeof");
        let tag = if is_type { TYPE_ONLY } else { required.map_or("", |_| REQUIRE) };
        let mut import = Draft::new(Kind::Import, syntax.span()).text(literals::string(source).text).tag(tag);
        let clause = required.or_else(|| syntax.child_of_kind("import_clause"));
        for part in clause.into_iter().flat_map(Syntax::named_children) {
            let local =
                |name: Syntax<'s>| Draft::new(Kind::Name, name.span()).text(name.text()).declaring(Declares::InBlock);
            match part.kind() {
                "identifier" => import.push(Role::Element, imported(required.map_or("default", |_| ""), local(part))),
                "namespace_import" => {
                    import =
                        import.children(Role::Element, part.named_children().map(|name| imported("", local(name))));
                }
                "named_imports" => {
                    let names = part.named_children().filter_map(name_and_alias);
                    import = import
                        .children(Role::Element, names.map(|(name, alias)| imported(spelling(name), local(alias))));
                }
                _ => {}
            }
        }
        import.children(Role::Extra, syntax.child_of_kind("import_attribute").map(|attribute| self.keep(attribute)))
    }

    pub(super) fn add_export(&mut self, block: &mut Draft<'s>, syntax: Syntax<'s>) {
        if let Some(source) = syntax.field("source") {
            return block.push(Role::Statement, re_export(syntax, source));
        }
        let mut export = Draft::new(Kind::Other, syntax.span()).tag(EXPORT);
        let key = |text: Cow<'s, str>| Draft::new(Kind::Text, syntax.span()).text(text);
        if let Some(declaration) = syntax.field("declaration") {
            let first = block.children.len();
            self.add_statement(block, declaration);
            let is_default = has_token(syntax, "default");
            for declared in &mut block.children[first..] {
                self.add_export_decorations(declared, syntax);
                declared.flags = if is_default { declared.flags } else { declared.flags | Flags::EXPORTED };
            }
            let Some(name) = declaration.field("name").filter(|_| is_default) else { return };
            export.push(Role::Element, entry(key("default".into()), self.leaf(name, Kind::Name)));
        } else if let Some(clause) = syntax.child_of_kind("export_clause") {
            for (name, alias) in clause.named_children().filter_map(name_and_alias) {
                export.push(Role::Element, entry(key(spelling(alias)), self.leaf(name, Kind::Name)));
            }
        } else if let Some(value) = syntax.named_children().last() {
            let mut value = self.lower(value);
            self.add_export_decorations(&mut value, syntax);
            // TypeScript's `export = value` replaces the module itself.
            export.push(Role::Element, entry(key(if has_token(syntax, "=") { "" } else { "default" }.into()), value));
        }
        block.push(Role::Statement, export);
    }

    /// Decorators and documentation stand before the `export` keyword.
    fn add_export_decorations(&mut self, definition: &mut Draft<'s>, export: Syntax<'s>) {
        for decorator in export.fields("decorator") {
            definition.span = decorator.span().to(definition.span);
            definition.push(Role::Annotation, self.lower(decorator));
        }
        self.add_doc(definition, export);
    }

    /// Turns `const { a, b: c } = require('x')` and its kin into the import that they are.
    pub(super) fn import_if_loaded(&mut self, declaration: Draft<'s>, syntax: Syntax<'s>) -> Draft<'s> {
        let [target, value] = &declaration.children[..] else { return declaration };
        // In a production file, Vitest offers what its package does under `import.meta.vitest`.
        let is_of_vitest = value.text == "vitest" && value.children.first().is_some_and(|it| it.text == "import.meta");
        let vitest = is_of_vitest.then(|| Draft::new(Kind::Import, value.span).text("vitest").tag(REQUIRE));
        let Some((module, member)) = loaded(vitest.as_ref().unwrap_or(value)) else { return declaration };
        let elements: Option<Vec<_>> = match target.kind {
            Kind::Name => Some(vec![imported(member.unwrap_or_default(), target.clone())]),
            Kind::Record if member.is_none() => target.children.iter().map(imported_entry).collect(),
            _ => None,
        };
        let Some(elements) = elements else { return declaration };
        let mut locals = elements.iter().flat_map(|element| &element.children);
        if declaration.tag != "const" && locals.any(|local| self.is_reassigned(&local.text, syntax)) {
            return declaration;
        }
        Draft { span: declaration.span, ..module.clone() }.children(Role::Element, elements)
    }

    fn is_reassigned(&mut self, name: &str, syntax: Syntax<'s>) -> bool {
        let reassigned = self.reassigned.get_or_insert_with(|| {
            let assignments =
                syntax.tree().root().subtree().filter(|node| node.kind().ends_with("assignment_expression"));
            let targets = assignments.filter_map(|assignment| assignment.field("left"));
            let variables = targets.filter(|target| !target.kind().ends_with("_expression"));
            variables.flat_map(Syntax::subtree).filter(|node| node.is_leaf()).map(Syntax::text).collect()
        });
        reassigned.contains(name)
    }
}

fn re_export<'s>(syntax: Syntax<'s>, source: Syntax<'s>) -> Draft<'s> {
    let import = Draft::new(Kind::Import, syntax.span()).text(literals::string(source).text).flag(Flags::EXPORTED);
    let offered = |alias: Syntax<'s>| unscoped("", alias.span()).text(spelling(alias));
    if let Some(clause) = syntax.child_of_kind("export_clause") {
        let names = clause.named_children().filter_map(name_and_alias);
        return import.children(Role::Element, names.map(|(name, alias)| imported(spelling(name), offered(alias))));
    }
    match syntax.child_of_kind("namespace_export").and_then(|namespace| namespace.children().last()) {
        Some(alias) => import.child(Role::Element, imported("", offered(alias))),
        None => import.child(Role::Element, Draft::new(Kind::Imported, syntax.span()).text("*")),
    }
}

fn imported<'s>(name: impl Into<Cow<'s, str>>, local: Draft<'s>) -> Draft<'s> {
    Draft::new(Kind::Imported, local.span).text(name).child(Role::Target, local)
}

fn imported_entry<'s>(entry: &Draft<'s>) -> Option<Draft<'s>> {
    let [key, local] = &entry.children[..] else { return None };
    (key.kind == Kind::Text && local.kind == Kind::Name).then(|| imported(key.text.clone(), local.clone()))
}

fn name_and_alias(specifier: Syntax<'_>) -> Option<(Syntax<'_>, Syntax<'_>)> {
    let name = specifier.field("name")?;
    Some((name, specifier.field("alias").unwrap_or(name)))
}

fn spelling(name: Syntax<'_>) -> Cow<'_, str> {
    if name.kind() == "string" { literals::string(name).text } else { name.text().into() }
}

/// The import in `require('x')`, `await import('x')` or one member of either.
fn loaded<'d, 's>(value: &'d Draft<'s>) -> Option<(&'d Draft<'s>, Option<Cow<'s, str>>)> {
    match (value.kind, &value.children[..]) {
        (Kind::Import, []) if value.tag == REQUIRE => Some((value, None)),
        (Kind::Operator, [import]) if value.text == "await" && import.tag == DYNAMIC => Some((import, None)),
        (Kind::Member, [object]) if object.kind != Kind::Member => Some((loaded(object)?.0, Some(value.text.clone()))),
        _ => None,
    }
}

/// `require('x')` or `import('x')`, with a literal specifier.
pub(super) fn loaded_module(call: Syntax<'_>) -> Option<Draft<'_>> {
    let tag = match call.field("function")?.text() {
        "require" => REQUIRE,
        "import" => DYNAMIC,
        _ => return None,
    };
    let mut arguments = call.field("arguments")?.named_children();
    let is_literal = |argument: &Syntax<'_>| {
        matches!(argument.kind(), "string" | "template_string")
            && argument.child_of_kind("template_substitution").is_none()
    };
    let specifier = arguments.next().filter(is_literal).filter(|_| arguments.next().is_none())?;
    Some(Draft::new(Kind::Import, call.span()).text(literals::string(specifier).text).tag(tag))
}

/// The `import('x')` of a type, which a repair made the grammar read as one name.
pub(super) fn repaired_import_type(syntax: Syntax<'_>) -> Draft<'_> {
    let specifier = syntax.text().split(['\'', '"']).nth(1).unwrap_or_default();
    Draft::new(Kind::Import, syntax.span()).text(specifier).tag(TYPE_ONLY)
}

/// The specifier in `vi.mock('./x')` counts by the module that it names, not by its spelling.
pub(super) fn mark_mocked_module(call: &mut Draft<'_>, callee: Syntax<'_>) {
    let part = |name| callee.field(name).map_or("", Syntax::text);
    if !MODULE_METHODS.contains(&part("property")) || !matches!(part("object"), "vi" | "vitest" | "jest") {
        return;
    }
    match call.child_mut(Role::Argument) {
        Some(specifier) if matches!(specifier.kind, Kind::Text | Kind::Import) => {
            (specifier.kind, specifier.tag) = (Kind::Import, MOCKED);
        }
        // A computed specifier means another module in another folder.
        _ => call.push(Role::Extra, unscoped("__dirname", Span { end: call.span.start, ..call.span })),
    }
}
