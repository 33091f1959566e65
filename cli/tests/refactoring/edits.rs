//! Edits that keep what a program does and what its tests check.
//!
//! An edit to tests is made to all of them alike. A copy that alone is edited is no longer a copy.

use std::mem;

use fastrand::Rng;

use super::program::{Function, Program, Role, Statement};

pub struct Edit {
    pub name: &'static str,
    pub apply: fn(&mut Program, &mut Rng),
}

pub const EDITS: &[Edit] = &[
    Edit { name: "rename locals", apply: rename_locals },
    Edit { name: "rename private functions", apply: rename_helpers },
    Edit { name: "extract guards", apply: extract_guards },
    Edit { name: "extract guards, several levels deep", apply: extract_guards_deeply },
    Edit { name: "extract a condition", apply: extract_condition },
    Edit { name: "extract a formula", apply: extract_formula },
    Edit { name: "extract the entry point's body", apply: extract_body },
    Edit { name: "extract the calls of tests", apply: extract_acts },
    Edit { name: "extract the assertions of tests", apply: extract_checks },
    Edit { name: "add inert statements to production code", apply: |program, rng| pad_production(program, rng, 3) },
    Edit { name: "add inert statements to tests", apply: |program, rng| pad_tests(program, rng, 3) },
];

pub const LARGE_EDITS: &[Edit] = &[
    Edit {
        name: "add hundreds of inert statements to production code",
        apply: |program, rng| pad_production(program, rng, 300),
    },
    Edit { name: "add hundreds of inert statements to tests", apply: |program, rng| pad_tests(program, rng, 300) },
];

const MAX_DEPTH: usize = 7;

/// `$t` and `$err` stand only in Go.
const LOCALS: &[&str] = &["$quantity", "$code", "$total", "$result", "$other", "$amount", "$expected", "$t", "$err"];

/// Many of these names suggest a purpose, mostly one that the local or function does not have.
const LOCAL_NAMES: &str = "x n y value item actual want got failure problem valid invalid ok status message \
    response mock stub limit minimum count size index tmp";
const HELPER_NAMES: &str = "check check_order check_limits validate validate_order validate_input verify_order \
    ensure_valid assert_valid require_range guard_input expect_order is_valid is_invalid has_error must_fit \
    reject_order fail_order screen screen_order handle process step inner go_on compute apply_rules parse_order \
    normalize build_order make_order get_order set_order log_order format_order to_number render announce helper f";

fn rename_locals(program: &mut Program, rng: &mut Rng) {
    for function in &mut program.functions {
        // The parameters of a public function are part of its interface.
        let is_public = |local: &&str| function.role == Role::Entry && function.parameters.contains(local);
        let locals = LOCALS.iter().copied().filter(|local| !is_public(local));
        function.renamed = locals.zip(shuffled(LOCAL_NAMES, rng)).collect();
    }
}

fn rename_helpers(program: &mut Program, rng: &mut Rng) {
    let helpers = program.functions.iter_mut().filter(|function| !matches!(function.role, Role::Entry | Role::Test));
    helpers.zip(shuffled(HELPER_NAMES, rng)).for_each(|(helper, name)| helper.name = name.to_owned());
}

fn extract_guards(program: &mut Program, rng: &mut Rng) {
    extract_guards_to_depth(program, rng, 1);
}

fn extract_guards_deeply(program: &mut Program, rng: &mut Rng) {
    let depth = rng.usize(2..=MAX_DEPTH);
    extract_guards_to_depth(program, rng, depth);
}

/// Moves one guard, and at times those that follow it.
fn extract_guards_to_depth(program: &mut Program, rng: &mut Rng, depth: usize) {
    let is_guard = |statement: &Statement| matches!(statement, Statement::RejectIf { .. });
    let (owner, start) = rng.choice(places(program, is_guard)).unwrap();
    let body = &mut program.functions[owner].body;
    let length = rng.usize(1..=body[start..].iter().take_while(|statement| is_guard(statement)).count());
    let mut moved: Vec<_> = body.drain(start..start + length).collect();
    let conditions = moved.iter().filter_map(|statement| match statement {
        Statement::RejectIf { condition, .. } => Some(condition.as_str()),
        _ => None,
    });
    let parameters = inputs_of(&conditions.collect::<String>());
    for _ in 0..depth {
        let helper = add_helper(program, rng, Role::Guard, &parameters, moved);
        moved = vec![Statement::Run(call(&helper, &parameters))];
    }
    program.functions[owner].body.splice(start..start, moved);
}

fn extract_condition(program: &mut Program, rng: &mut Rng) {
    let is_conditional = |it: &Statement| matches!(it, Statement::RejectIf { .. } | Statement::ReturnIf { .. });
    let (owner, position) = rng.choice(places(program, is_conditional)).unwrap();
    let mut statement = program.functions[owner].body[position].clone();
    if let Statement::RejectIf { condition, .. } | Statement::ReturnIf { condition, .. } = &mut statement {
        extract_expression(program, rng, Role::Predicate, condition);
    }
    program.functions[owner].body[position] = statement;
}

fn extract_formula(program: &mut Program, rng: &mut Rng) {
    let (owner, position) = places(program, |it| matches!(it, Statement::Let { name, .. } if name == "$total"))[0];
    let mut statement = program.functions[owner].body[position].clone();
    if let Statement::Let { value, .. } = &mut statement {
        extract_expression(program, rng, Role::Formula, value);
    }
    program.functions[owner].body[position] = statement;
}

fn extract_expression(program: &mut Program, rng: &mut Rng, role: Role, expression: &mut String) {
    let parameters = inputs_of(expression);
    let helper = add_helper(program, rng, role, &parameters, vec![Statement::Return(expression.clone())]);
    *expression = call(&helper, &parameters);
}

fn extract_body(program: &mut Program, rng: &mut Rng) {
    let (parameters, body) = (program.functions[0].parameters.clone(), mem::take(&mut program.functions[0].body));
    let helper = add_helper(program, rng, Role::Worker, &parameters, body);
    program.functions[0].body.push(Statement::Forward(call(&helper, &parameters)));
}

fn extract_acts(program: &mut Program, rng: &mut Rng) {
    let parameters = ["$quantity", "$code"];
    let mut helper = "PRICE".to_owned();
    for _ in 0..rng.usize(1..=3) {
        helper = add_helper(program, rng, Role::Act, &parameters, vec![Statement::Forward(call(&helper, &parameters))]);
    }
    for statement in program.functions.iter_mut().flat_map(|function| &mut function.body) {
        if let Statement::ExpectEqual { call, .. } | Statement::ExpectRejection(call) = statement {
            *call = call.replace("PRICE", &helper);
        }
    }
}

/// Gives the tests one helper for each kind of assertion that they make.
fn extract_checks(program: &mut Program, rng: &mut Rng) {
    let is_assertion = |it: &Statement| matches!(it, Statement::ExpectEqual { .. } | Statement::ExpectRejection(_));
    let depth = rng.usize(1..=3);
    let mut helpers = [None, None];
    for (owner, position) in places(program, is_assertion) {
        let mut general = program.functions[owner].body[position].clone();
        let (act, expected) = match &mut general {
            Statement::ExpectEqual { result, call, expected } => {
                *result = "$result";
                (call, Some(mem::replace(expected, "$expected".to_owned())))
            }
            Statement::ExpectRejection(call) => (call, None),
            _ => continue,
        };
        let written = act.clone();
        let (callee, inputs) = written.trim_end_matches(')').split_once('(').unwrap();
        *act = call(callee, &["$quantity", "$code"]);
        let arguments: Vec<_> = inputs.split(", ").chain(expected.as_deref()).collect();
        let parameters = &["$quantity", "$code", "$expected"][..arguments.len()];
        let helper = helpers[usize::from(expected.is_some())].get_or_insert_with(|| {
            let innermost = add_helper(program, rng, Role::Check, parameters, vec![general]);
            (1..depth).fold(innermost, |inner, _| {
                add_helper(program, rng, Role::Check, parameters, vec![Statement::Run(call(&inner, parameters))])
            })
        });
        program.functions[owner].body[position] = Statement::Run(call(helper, &arguments));
    }
}

/// Pads the entry point, every function that decides something, and one more.
fn pad_production(program: &mut Program, rng: &mut Rng, count: usize) {
    let owners = program.functions.iter().enumerate().filter(|(_, function)| function.role.is_production());
    let chosen = rng.choice(owners.map(|(owner, _)| owner).collect::<Vec<_>>());
    for (owner, function) in program.functions.iter_mut().enumerate() {
        let rejects = function.body.iter().any(|statement| matches!(statement, Statement::RejectIf { .. }));
        if rejects || matches!(function.role, Role::Entry | Role::Predicate) || Some(owner) == chosen {
            let position = rng.usize(..function.body.len());
            pad(function, position, count);
        }
    }
}

/// Pads every test at its start, and the helpers that assert.
fn pad_tests(program: &mut Program, _: &mut Rng, count: usize) {
    let is_assertion = |it: &Statement| matches!(it, Statement::ExpectEqual { .. } | Statement::ExpectRejection(_));
    for function in &mut program.functions {
        if function.role == Role::Test || function.body.iter().any(is_assertion) {
            pad(function, 0, count);
        }
    }
}

fn pad(function: &mut Function, position: usize, count: usize) {
    let input = if function.parameters.contains(&"$quantity") { "$quantity" } else { "2" };
    // The count keeps the names of two edits apart.
    let inert = |number: usize| Statement::Inert {
        name: format!("pad{count}n{number}"),
        value: if number.is_multiple_of(2) { number.to_string() } else { format!("{input} + {number}") },
    };
    function.body.splice(position..position, (0..count).map(inert));
}

/// Adds a function under a name that is still free, and gives the callee that stands for it.
fn add_helper(
    program: &mut Program,
    rng: &mut Rng,
    role: Role,
    parameters: &[&'static str],
    body: Vec<Statement>,
) -> String {
    let is_free = |name: &&str| program.functions.iter().all(|function| function.name != *name);
    let name = shuffled(HELPER_NAMES, rng).into_iter().find(is_free).unwrap();
    program.functions.push(Function::new(role, name, parameters, body));
    format!("@{}", program.functions.len() - 1)
}

fn call(callee: &str, arguments: &[&str]) -> String {
    format!("{callee}({})", arguments.join(", "))
}

/// The entry point's parameters that an expression reads.
fn inputs_of(expression: &str) -> Vec<&'static str> {
    let inputs = [("$quantity", &["$quantity"][..]), ("$code", &["$code", "LENGTH", "UNLISTED"])];
    let read = inputs.into_iter().filter(|(_, signs)| signs.iter().any(|sign| expression.contains(sign)));
    read.map(|(input, _)| input).collect()
}

/// The function and the position in its body of each such statement.
fn places(program: &Program, is_wanted: impl Fn(&Statement) -> bool) -> Vec<(usize, usize)> {
    let mut places = Vec::new();
    for (owner, function) in program.functions.iter().enumerate() {
        let wanted = function.body.iter().enumerate().filter(|(_, statement)| is_wanted(statement));
        places.extend(wanted.map(|(position, _)| (owner, position)));
    }
    places
}

fn shuffled(words: &'static str, rng: &mut Rng) -> Vec<&'static str> {
    let mut words: Vec<_> = words.split_whitespace().collect();
    rng.shuffle(&mut words);
    words
}
