//! Imports, constants, variables and functions.

use testaudit_ir::{Declares, Draft, Flags, Kind, Role, Span};
use testaudit_syntax::{Lower, Syntax};

use super::expressions::string_value;
use super::types::slice_of;
use super::{Lowering, is_exported, name, pragma, tuple};
use crate::modules::usual_package_name;

impl<'s> Lowering<'s> {
    /// Adds a statement to `parent` for each thing that `syntax` declares; false if it is no declaration.
    pub(super) fn add_declaration(&mut self, parent: &mut Draft<'s>, syntax: Syntax<'s>) -> bool {
        match syntax.kind() {
            "import_declaration" | "import_spec_list" | "var_declaration" | "var_spec_list" | "type_declaration" => {
                syntax.named_children().for_each(|child| self.add_statement(parent, child));
            }
            "package_clause" => {
                let package = syntax.named_children().next().map_or("", Syntax::text);
                parent
                    .push(Role::Statement, Draft::new(Kind::Pragma, syntax.span()).tag(pragma::PACKAGE).text(package));
            }
            "import_spec" => {
                self.aliases.import(syntax);
                parent.push(Role::Statement, import(syntax));
            }
            "const_declaration" => self.add_constants(parent, syntax),
            "var_spec" => self.add_variables(parent, syntax),
            "type_spec" | "type_alias" => parent.push(Role::Statement, self.type_declaration(syntax)),
            "function_declaration" | "method_declaration" => parent.push(Role::Statement, self.named_function(syntax)),
            _ => return false,
        }
        true
    }

    /// The name that a declaration binds: in the whole file at the top level, else from here on.
    pub(super) fn declared_name(&self, syntax: Syntax<'s>) -> Draft<'s> {
        name(syntax, if self.is_top_level { Declares::InBlock } else { Declares::FromHere })
    }

    pub(super) fn visibility(&self, declared: &str) -> Flags {
        match (self.is_top_level, is_exported(declared)) {
            (false, _) => Flags::default(),
            (true, true) => Flags::EXPORTED,
            (true, false) => Flags::INTERNAL,
        }
    }

    fn variable(&mut self, spec: Syntax<'s>, target: Syntax<'s>, written_type: Option<Syntax<'s>>) -> Draft<'s> {
        let written_type = written_type.map(|written| self.copy_of(written));
        Draft::new(Kind::Assign, spec.span())
            .flag(self.visibility(target.text()))
            .child(Role::Target, self.declared_name(target))
            .children(Role::Type, written_type)
    }

    /// Lowers syntax that several declarations share.
    pub(super) fn copy_of(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        if self.may_copy(syntax) {
            self.lower(syntax)
        } else {
            Draft::new(Kind::Error, syntax.span()).text("more declarations repeat this than the limit allows")
        }
    }

    /// A constant with no value repeats the type and expressions of the one before it.
    fn add_constants(&mut self, parent: &mut Draft<'s>, declaration: Syntax<'s>) {
        let outer_iota = self.iota;
        let mut model = None;
        for (position, spec) in declaration.children().filter(|child| child.kind() == "const_spec").enumerate() {
            self.iota = Some(position);
            model = spec.field("value").map(|values| (spec.field("type"), values)).or(model);
            let mut values = model.into_iter().flat_map(|(_, values)| values.named_children());
            for target in names_of(spec) {
                let constant = self.variable(spec, target, model.and_then(|(written_type, _)| written_type));
                let value = values.next().map(|value| self.copy_of(value));
                parent.push(Role::Statement, constant.flag(Flags::FINAL).children(Role::Value, value));
            }
        }
        self.iota = outer_iota;
    }

    fn add_variables(&mut self, parent: &mut Draft<'s>, spec: Syntax<'s>) {
        let (written_type, values) = (spec.field("type"), spec.field("value"));
        let count = names_of(spec).count();
        // In a function, `var a, b = b, a` reads both values before it declares either name.
        let one_each =
            |values: Syntax<'s>| values.named_children().count() == count && (count == 1 || self.is_top_level);
        if let Some(values) = values.filter(|values| !one_each(*values)) {
            let targets = tuple(names_of(spec).map(|target| self.declared_name(target)).collect(), spec.span());
            let assign = Draft::new(Kind::Assign, spec.span()).child(Role::Target, targets);
            let assign = assign.children(Role::Extra, written_type.map(|written| self.lower(written)));
            return parent.push(Role::Statement, assign.child(Role::Value, self.assigned_values(values, count)));
        }
        let mut values = values.into_iter().flat_map(Syntax::named_children);
        for target in names_of(spec) {
            let variable = self.variable(spec, target, written_type);
            let value = values.next().map(|value| self.lower(value)).or_else(|| self.embedded_files(spec));
            parent.push(Role::Statement, variable.children(Role::Value, value));
        }
    }

    /// A variable under `//go:embed` starts with the content of files, not with its zero value.
    fn embedded_files(&self, spec: Syntax<'s>) -> Option<Draft<'s>> {
        let tree = Some(spec.tree()).filter(|_| self.is_top_level)?;
        let above =
            tree.comment_before(spec.span().start).or_else(|| tree.comment_before(spec.parent()?.span().start))?;
        let directives = tree.text(above);
        directives.contains("//go:embed").then(|| Draft::new(Kind::Other, above).tag("embed").text(directives))
    }

    fn named_function(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut function = self.function(syntax);
        if let Some(declared) = syntax.field("name") {
            // Nothing can refer to a method or an `init` by its bare name.
            let is_unscoped = syntax.kind() == "method_declaration" || matches!(declared.text(), "init" | "_");
            let declares = if is_unscoped { Declares::Unscoped } else { Declares::InBlock };
            function.children.insert(0, name(declared, declares).role(Role::Name));
            // The tests of a package can call its unexported functions, so those are entry points too.
            function = function.flag(self.visibility(declared.text()).without(Flags::INTERNAL));
            if declared.text().starts_with("Example")
                && let Some(body) = function.child_mut(Role::Body)
            {
                body.children.extend(expected_output(syntax, body.span));
            }
        }

        function
    }

    /// A function without its name. Named results become variables at the start of its body.
    pub(super) fn function(&mut self, syntax: Syntax<'s>) -> Draft<'s> {
        let mut function = Draft::new(Kind::Function, syntax.span());
        // No parameter hides a package or type in the signature: `func f(url string) *url.URL`.
        let scope = if syntax.field("type_parameters").is_some() { Flags::default() } else { Flags::OUTSIDE };
        self.add_type_parameters(&mut function, syntax);
        for (field, role) in [("receiver", Role::Receiver), ("parameters", Role::Parameter)] {
            for (declaration, target) in syntax.field(field).into_iter().flat_map(parameters_of) {
                function.push(role, self.parameter(declaration, target, scope));
            }
        }
        let results: Vec<_> = match syntax.field("result") {
            Some(list) if list.kind() == "parameter_list" => {
                parameters_of(list).filter_map(|(result, target)| Some((result.field("type")?, target))).collect()
            }
            only => only.map(|written| (written, None)).into_iter().collect(),
        };
        for &(written, _) in &results {
            function.push(Role::Type, self.copy_of(written).flag(scope));
        }
        let Some(block) = syntax.field("body") else { return function };

        let named = results.iter().filter_map(|(_, target)| *target).collect();
        let outer =
            (std::mem::replace(&mut self.named_results, named), std::mem::replace(&mut self.is_top_level, false));
        let mut body = Draft::new(Kind::Block, block.span());
        for (written, target) in results.into_iter().filter_map(|(written, target)| Some((written, target?))) {
            let mut variable = self.variable(target, target, None);
            variable.push(Role::Type, self.copy_of(written).flag(scope));
            body.push(Role::Statement, variable.tag("result"));
        }
        let depth = self.aliases.depth();
        for (declaration, target) in syntax.field("parameters").into_iter().flat_map(parameters_of) {
            self.aliases.parameter(target.map_or("", Syntax::text), declaration.field("type").map_or("", Syntax::text));
        }
        self.add_statements(&mut body, block);
        self.aliases.leave(depth);
        (self.named_results, self.is_top_level) = outer;
        function.child(Role::Body, body)
    }

    fn parameter(&mut self, declaration: Syntax<'s>, target: Option<Syntax<'s>>, scope: Flags) -> Draft<'s> {
        let span =
            target.map_or(declaration.span(), |target| Span { start: target.span().start, ..declaration.span() });
        let mut parameter = Draft::new(Kind::Parameter, span);
        let mut written_type = declaration.field("type").map(|written| self.copy_of(written));
        if declaration.kind() == "variadic_parameter_declaration" {
            parameter.tag = "rest";
            written_type = written_type.map(|element| slice_of(element.span, element));
        }
        parameter
            .children(Role::Target, target.map(|target| name(target, Declares::FromHere)))
            .children(Role::Type, written_type.map(|written| written.flag(scope)))
    }

    pub(super) fn add_type_parameters(&mut self, parent: &mut Draft<'s>, syntax: Syntax<'s>) {
        for (declaration, target) in syntax.field("type_parameters").into_iter().flat_map(parameters_of) {
            let parameter = Draft::new(Kind::Parameter, declaration.span()).tag("type");
            let constraint = declaration.field("type").map(|written| self.copy_of(written));
            let target = target.map(|target| name(target, Declares::InBlock));
            parent.push(Role::Extra, parameter.children(Role::Target, target).children(Role::Type, constraint));
        }
    }
}

pub(super) fn names_of(declaration: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    declaration.fields("name").filter(|name| name.is_named())
}

/// Each parameter of a list, as its declaration and its name: `a, b int` declares two.
fn parameters_of(list: Syntax<'_>) -> impl Iterator<Item = (Syntax<'_>, Option<Syntax<'_>>)> {
    list.named_children().filter(|child| child.fault().is_none()).flat_map(|declaration| {
        let unnamed = declaration.field("name").is_none().then_some(None);
        names_of(declaration).map(Some).chain(unnamed).map(move |target| (declaration, target))
    })
}

fn import(spec: Syntax<'_>) -> Draft<'_> {
    let path = spec.field("path").map(string_value).unwrap_or_default();
    let imported = Draft::new(Kind::Imported, spec.span());
    let imported = match spec.field("name") {
        Some(blank) if blank.text() == "_" => None,
        Some(dot) if dot.text() == "." => Some(imported.text("*")),
        Some(alias) => Some(imported.child(Role::Target, name(alias, Declares::InBlock))),
        None => {
            // The package's own name is in its files. Where this guess is wrong, linking finds it.
            let guess = Draft::new(Kind::Name, spec.span()).text(usual_package_name(&path).to_owned());
            Some(imported.child(Role::Target, guess.declaring(Declares::InBlock)))
        }
    };
    Draft::new(Kind::Import, spec.span()).text(path).children(Role::Element, imported)
}

/// The last group of comments in an example's body, if it says what the example prints.
fn expected_output<'s>(function: Syntax<'s>, body: Span) -> Option<Draft<'s>> {
    let tree = function.tree();
    let comments = tree.comments_within(body);
    let is_apart = |pair: &[Span]| {
        let gap = tree.text(Span { start: pair[0].end, end: pair[1].start });
        !gap.trim().is_empty() || gap.matches('\n').count() > 1
    };
    let group = &comments[comments.windows(2).rposition(is_apart).map_or(0, |gap| gap + 1)..];
    let lines = group.iter().map(|&comment| match tree.text(comment).split_at_checked(2) {
        Some(("//", line)) => line.strip_prefix(' ').unwrap_or(line).trim_end(),
        Some((_, block)) => block.trim_end_matches("*/"),
        None => "",
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    let (heading, output) = text.split_once(':')?;
    let heading = heading.trim_start().to_ascii_lowercase();
    let span = group.first()?.to(*group.last()?);
    let expected = Draft::new(Kind::Pragma, span).tag(pragma::OUTPUT).text(format!("{heading}: {}", output.trim()));
    matches!(heading.as_str(), "output" | "unordered output").then(|| expected.role(Role::Statement))
}
