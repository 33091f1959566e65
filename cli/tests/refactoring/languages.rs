//! Writes a program as a project in each language.

#![allow(dead_code, reason = "a build may lack some of the languages")]

use super::program::{CODES, Function, Program, Role, Statement};

/// A path and its text.
pub type File = (&'static str, String);

pub trait Language {
    /// The manifest, the production code and the tests. Other projects in the run have other names.
    fn files(&self, name: &str, has_object: bool, production: &str, tests: &str) -> Vec<File>;
    /// What opens and closes a function.
    fn frame(&self, function: &Function, has_object: bool) -> (String, &'static str);
    /// A call up to its first argument.
    fn opening(&self, callee: &Function, has_object: bool) -> String;
    fn statement(&self, statement: &Statement, role: Role) -> String;
    /// How it writes `LENGTH` and `UNLISTED`, given the listed codes.
    fn conditions(&self, codes: &[String]) -> [String; 2];
}

pub fn files(language: &dyn Language, program: &Program, name: &str) -> Vec<File> {
    let code = |is_production| {
        let functions = program.functions.iter().filter(|function| function.role.is_production() == is_production);
        functions.map(|function| write_function(language, program, function)).collect::<Vec<_>>().join("\n")
    };
    language.files(name, program.has_object, &code(true), &code(false))
}

fn write_function(language: &dyn Language, program: &Program, function: &Function) -> String {
    let (open, close) = language.frame(function, program.has_object);
    let body: String = function.body.iter().map(|it| indented(&language.statement(it, function.role))).collect();
    let mut text = format!("{open}\n{body}{close}").replace("PRICE(", "@0(");
    for (position, callee) in program.functions.iter().enumerate() {
        text = text.replace(&format!("@{position}("), &language.opening(callee, program.has_object));
    }
    let [length, unlisted] = language.conditions(&CODES.map(|code| format!("\"{code}\"")));
    text = text.replace("LENGTH", &length).replace("UNLISTED", &unlisted);
    let mut pieces = text.split('$');
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |whole, piece| {
        let (local, rest) = piece.split_at(piece.find(|it: char| !it.is_ascii_lowercase()).unwrap());
        let renamed = function.renamed.iter().find(|(old, _)| old[1..] == *local);
        whole + renamed.map_or(local, |(_, new)| new) + rest
    })
}

fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") }).collect()
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap().to_owned();
    words.fold(first, |whole, word| whole + &word[..1].to_uppercase() + &word[1..])
}

/// The parameters, each written into the form for its type in place of `NAME`.
fn typed_parameters(function: &Function, number: &str, text: &str) -> String {
    let typed = |name: &&str| if *name == "$code" { text } else { number }.replace("NAME", name);
    function.parameters.iter().map(typed).collect::<Vec<_>>().join(", ")
}

pub struct TypeScript;

impl Language for TypeScript {
    fn files(&self, name: &str, has_object: bool, production: &str, tests: &str) -> Vec<File> {
        let class = || format!("export class Shop {{\n{}}}\n", indented(production));
        let (export, production) = if has_object { ("Shop", class()) } else { ("price", production.to_owned()) };
        let imports = format!("import {{ expect, it }} from 'vitest'\nimport {{ {export} }} from './shop'");
        vec![
            ("package.json", format!("{{\"name\": \"{name}\"}}\n")),
            ("shop.ts", production),
            ("shop.test.ts", format!("{imports}\n\n{tests}")),
        ]
    }

    fn frame(&self, function: &Function, has_object: bool) -> (String, &'static str) {
        let start = match function.role {
            Role::Test => return (format!("it('{}', () => {{", function.name.replace('_', " ")), "})\n"),
            Role::Entry if has_object => "",
            Role::Entry => "export function ",
            role if has_object && role.is_production() => "private ",
            _ => "function ",
        };
        let parameters = typed_parameters(function, "NAME: number", "NAME: string");
        (format!("{start}{}({parameters}) {{", camel_case(&function.name)), "}\n")
    }

    fn opening(&self, callee: &Function, has_object: bool) -> String {
        let receiver = match callee.role {
            Role::Entry if has_object => "new Shop().",
            role if has_object && role.is_production() => "this.",
            _ => "",
        };
        format!("{receiver}{}(", camel_case(&callee.name))
    }

    fn statement(&self, statement: &Statement, _: Role) -> String {
        match statement {
            Statement::Let { name, value } | Statement::Inert { name, value } => format!("const {name} = {value}"),
            Statement::RejectIf { condition, message } => format!("if ({condition}) throw new RangeError('{message}')"),
            Statement::ReturnIf { condition, value } => format!("if ({condition}) return {value}"),
            Statement::Return(value) | Statement::Forward(value) => format!("return {value}"),
            Statement::Run(call) => call.clone(),
            Statement::ExpectEqual { result, call, expected } => {
                format!("const {result} = {call}\nexpect({result}).toBe({expected})")
            }
            Statement::ExpectRejection(call) => format!("expect(() => {call}).toThrow(RangeError)"),
        }
    }

    fn conditions(&self, codes: &[String]) -> [String; 2] {
        ["$code.length".to_owned(), format!("![{}].includes($code)", codes.join(", "))]
    }
}

pub struct Python;

impl Language for Python {
    fn files(&self, name: &str, has_object: bool, production: &str, tests: &str) -> Vec<File> {
        let class = || format!("class Shop:\n{}", indented(production));
        let (export, production) = if has_object { ("Shop", class()) } else { ("price", production.to_owned()) };
        vec![
            ("pyproject.toml", format!("[project]\nname = \"{name}\"\n")),
            ("shop.py", production),
            ("test_shop.py", format!("import pytest\nfrom shop import {export}\n\n{tests}")),
        ]
    }

    fn frame(&self, function: &Function, has_object: bool) -> (String, &'static str) {
        let prefix = match function.role {
            Role::Test => "test_",
            role if role.is_production() && role != Role::Entry => "_",
            _ => "",
        };
        let receiver = if has_object && function.role.is_production() { "self, " } else { "" };
        (format!("def {prefix}{}({receiver}{}):", function.name, function.parameters.join(", ")), "")
    }

    fn opening(&self, callee: &Function, has_object: bool) -> String {
        let prefix = match callee.role {
            Role::Entry if has_object => "Shop().",
            Role::Entry | Role::Test | Role::Check | Role::Act => "",
            _ if has_object => "self._",
            _ => "_",
        };
        format!("{prefix}{}(", callee.name)
    }

    fn statement(&self, statement: &Statement, _: Role) -> String {
        let text = match statement {
            Statement::Let { name, value } | Statement::Inert { name, value } => format!("{name} = {value}"),
            Statement::RejectIf { condition, message } => format!("if {condition}:\n    raise ValueError('{message}')"),
            Statement::ReturnIf { condition, value } => format!("if {condition}:\n    return {value}"),
            Statement::Return(value) | Statement::Forward(value) => format!("return {value}"),
            Statement::Run(call) => call.clone(),
            Statement::ExpectEqual { result, call, expected } => {
                format!("{result} = {call}\nassert {result} == {expected}")
            }
            Statement::ExpectRejection(call) => format!("with pytest.raises(ValueError):\n    {call}"),
        };
        text.replace("||", "or")
    }

    fn conditions(&self, codes: &[String]) -> [String; 2] {
        ["len($code)".to_owned(), format!("$code not in ({})", codes.join(", "))]
    }
}

pub struct Go;

impl Language for Go {
    fn files(&self, name: &str, has_object: bool, production: &str, tests: &str) -> Vec<File> {
        let structure = if has_object { "type Shop struct{}\n\n" } else { "" };
        vec![
            ("go.mod", format!("module example.com/{name}\n")),
            ("shop.go", format!("package shop\n\nimport \"errors\"\n\n{structure}{production}")),
            ("shop_test.go", format!("package shop\n\nimport \"testing\"\n\n{tests}")),
        ]
    }

    fn frame(&self, function: &Function, has_object: bool) -> (String, &'static str) {
        let receiver = if has_object && function.role.is_production() { "(s *Shop) " } else { "" };
        let (name, parameters) = (camel_case(&function.name), typed_parameters(function, "NAME int", "NAME string"));
        let signature = match function.role {
            Role::Entry => format!("Price({parameters}) (int, error)"),
            Role::Worker | Role::Act => format!("{name}({parameters}) (int, error)"),
            Role::Guard => format!("{name}({parameters}) error"),
            Role::Predicate => format!("{name}({parameters}) bool"),
            Role::Formula => format!("{name}({parameters}) int"),
            Role::Test => format!("{}($t *testing.T)", camel_case(&format!("Test_{}", function.name))),
            Role::Check => format!("{name}($t *testing.T, {parameters})"),
        };
        let close = if function.role == Role::Guard { "    return nil\n}\n" } else { "}\n" };
        (format!("func {receiver}{signature} {{"), close)
    }

    fn opening(&self, callee: &Function, has_object: bool) -> String {
        let name = camel_case(&callee.name);
        match callee.role {
            Role::Entry if has_object => "(&Shop{}).Price(".to_owned(),
            Role::Entry => "Price(".to_owned(),
            Role::Check => format!("{name}($t, "),
            role if has_object && role.is_production() => format!("s.{name}("),
            _ => format!("{name}("),
        }
    }

    fn statement(&self, statement: &Statement, role: Role) -> String {
        let (zero, no_error) = if matches!(role, Role::Entry | Role::Worker) { ("0, ", ", nil") } else { ("", "") };
        let when = |condition: &str, action: &str| format!("if {condition} {{\n    {action}\n}}");
        match statement {
            Statement::Let { name, value } => format!("{name} := {value}"),
            Statement::Inert { name, value } => format!("{name} := {value}\n_ = {name}"),
            Statement::RejectIf { condition, message } => {
                when(condition, &format!("return {zero}errors.New(\"{message}\")"))
            }
            Statement::ReturnIf { condition, value } => when(condition, &format!("return {value}{no_error}")),
            Statement::Return(value) => format!("return {value}{no_error}"),
            Statement::Forward(call) => format!("return {call}"),
            Statement::Run(call) if role.is_production() => {
                when(&format!("$err := {call}; $err != nil"), &format!("return {zero}$err"))
            }
            Statement::Run(call) => call.clone(),
            Statement::ExpectEqual { result, call, expected } => {
                let checks =
                    [when("$err != nil", "$t.Fatal($err)"), when(&format!("{result} != {expected}"), "$t.Fail()")];
                format!("{result}, $err := {call}\n{}", checks.join("\n"))
            }
            Statement::ExpectRejection(call) => when(&format!("_, $err := {call}; $err == nil"), "$t.Fail()"),
        }
    }

    fn conditions(&self, codes: &[String]) -> [String; 2] {
        ["len($code)".to_owned(), format!("$code != {}", codes.join(" && $code != "))]
    }
}

pub struct Java;

impl Language for Java {
    fn files(&self, name: &str, _: bool, production: &str, tests: &str) -> Vec<File> {
        let imports = "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.Test;";
        let (production, tests) = (indented(production), indented(tests));
        vec![
            ("pom.xml", format!("<project><artifactId>{name}</artifactId></project>\n")),
            ("src/main/java/Shop.java", format!("import java.util.List;\n\npublic class Shop {{\n{production}}}\n")),
            ("src/test/java/ShopTest.java", format!("{imports}\n\nclass ShopTest {{\n{tests}}}\n")),
        ]
    }

    fn frame(&self, function: &Function, has_object: bool) -> (String, &'static str) {
        let (access, result) = match function.role {
            Role::Entry => ("public", "int"),
            Role::Worker | Role::Formula | Role::Act => ("private", "int"),
            Role::Guard | Role::Check => ("private", "void"),
            Role::Predicate => ("private", "boolean"),
            Role::Test => ("@Test", "void"),
        };
        let scope = if has_object || function.role == Role::Test { "" } else { " static" };
        let parameters = typed_parameters(function, "int NAME", "String NAME");
        (format!("{access}{scope} {result} {}({parameters}) {{", camel_case(&function.name)), "}\n")
    }

    fn opening(&self, callee: &Function, has_object: bool) -> String {
        match callee.role {
            Role::Entry if has_object => "new Shop().price(".to_owned(),
            Role::Entry => "Shop.price(".to_owned(),
            _ => format!("{}(", camel_case(&callee.name)),
        }
    }

    fn statement(&self, statement: &Statement, _: Role) -> String {
        match statement {
            Statement::Let { name, value } | Statement::Inert { name, value } => format!("int {name} = {value};"),
            Statement::RejectIf { condition, message } => {
                format!("if ({condition}) throw new IllegalArgumentException(\"{message}\");")
            }
            Statement::ReturnIf { condition, value } => format!("if ({condition}) return {value};"),
            Statement::Return(value) | Statement::Forward(value) => format!("return {value};"),
            Statement::Run(call) => format!("{call};"),
            Statement::ExpectEqual { result, call, expected } => {
                format!("int {result} = {call};\nassertEquals({expected}, {result});")
            }
            Statement::ExpectRejection(call) => format!("assertThrows(IllegalArgumentException.class, () -> {call});"),
        }
    }

    fn conditions(&self, codes: &[String]) -> [String; 2] {
        ["$code.length()".to_owned(), format!("!List.of({}).contains($code)", codes.join(", "))]
    }
}

pub struct Ruby;

impl Language for Ruby {
    fn files(&self, _: &str, _: bool, production: &str, tests: &str) -> Vec<File> {
        vec![
            ("Gemfile", "gem 'rspec'\n".to_owned()),
            ("lib/shop.rb", format!("class Shop\n{}end\n", indented(production))),
            ("spec/shop_spec.rb", format!("require 'shop'\n\nRSpec.describe Shop do\n{}end\n", indented(tests))),
        ]
    }

    fn frame(&self, function: &Function, has_object: bool) -> (String, &'static str) {
        let start = match function.role {
            Role::Test => return (format!("it '{}' do", function.name.replace('_', " ")), "end\n"),
            Role::Check | Role::Act => "def ",
            Role::Entry if has_object => "def ",
            Role::Entry => "def self.",
            _ if has_object => "private def ",
            _ => "private_class_method def self.",
        };
        (format!("{start}{}({})", function.name, function.parameters.join(", ")), "end\n")
    }

    fn opening(&self, callee: &Function, has_object: bool) -> String {
        match callee.role {
            Role::Entry if has_object => "Shop.new.price(".to_owned(),
            Role::Entry => "Shop.price(".to_owned(),
            _ => format!("{}(", callee.name),
        }
    }

    fn statement(&self, statement: &Statement, _: Role) -> String {
        match statement {
            Statement::Let { name, value } | Statement::Inert { name, value } => format!("{name} = {value}"),
            Statement::RejectIf { condition, message } => format!("raise ArgumentError, '{message}' if {condition}"),
            Statement::ReturnIf { condition, value } => format!("return {value} if {condition}"),
            Statement::Return(value) | Statement::Forward(value) | Statement::Run(value) => value.clone(),
            Statement::ExpectEqual { result, call, expected } => {
                format!("{result} = {call}\nexpect({result}).to eq({expected})")
            }
            Statement::ExpectRejection(call) => format!("expect {{ {call} }}.to raise_error(ArgumentError)"),
        }
    }

    fn conditions(&self, codes: &[String]) -> [String; 2] {
        ["$code.length".to_owned(), format!("![{}].include?($code)", codes.join(", "))]
    }
}
