//! Random programs that price an order, with tests that pass.

use fastrand::Rng;

use super::program::{CODES, Function, Program, Role, Statement};

const RATE: i64 = 3;
const DISCOUNT: i64 = 5;
const MAX_CODE_LENGTH: usize = 5;

struct Contract {
    minimum: i64,
    maximum: i64,
    /// The quantity from which there is a discount.
    bulk: Option<i64>,
    /// Whether `$code` must be one of [`CODES`]. Otherwise its length is bounded.
    lists_codes: bool,
}

type Order = (i64, &'static str);

/// The seed itself picks the form and how thorough the tests are, so that a few seeds give every kind.
pub fn program(seed: u64, rng: &mut Rng) -> Program {
    let contract = Contract {
        minimum: rng.i64(1..4),
        maximum: rng.i64(40..90),
        bulk: rng.bool().then(|| rng.i64(20..30)),
        lists_codes: rng.bool(),
    };
    let mut functions = vec![entry_point(&contract, rng)];
    let bodies = test_bodies(&contract, &orders(&contract, seed % 3));
    let names = ('a'..).map(|letter| format!("order_{letter}"));
    functions.extend(bodies.into_iter().zip(names).map(|(body, name)| Function::new(Role::Test, &name, &[], body)));
    Program { has_object: seed % 2 == 1, functions }
}

fn entry_point(contract: &Contract, rng: &mut Rng) -> Function {
    let (low, high) = (format!("$quantity < {}", contract.minimum), format!("$quantity > {}", contract.maximum));
    let mut conditions = if rng.bool() { vec![format!("{low} || {high}")] } else { vec![low, high] };
    conditions.push(if contract.lists_codes { "UNLISTED".to_owned() } else { format!("LENGTH > {MAX_CODE_LENGTH}") });
    rng.shuffle(&mut conditions);
    let guard = |(condition, number)| Statement::RejectIf { condition, message: format!("refusal {number}") };
    let mut body: Vec<_> = conditions.into_iter().zip(1..).map(guard).collect();
    body.push(Statement::Let { name: "$total".to_owned(), value: format!("$quantity * {RATE}") });
    body.extend(contract.bulk.map(|bulk| Statement::ReturnIf {
        condition: format!("$quantity >= {bulk}"),
        value: format!("$total - {DISCOUNT}"),
    }));
    body.push(Statement::Return("$total".to_owned()));
    Function::new(Role::Entry, "price", &["$quantity", "$code"], body)
}

/// Valid orders only, then one invalid order too, then every class and boundary.
fn orders(contract: &Contract, thoroughness: u64) -> Vec<Order> {
    let [short, middle, long] = CODES;
    let mut orders = vec![(7, short), (8, short), (9, middle)];
    if thoroughness > 0 {
        orders.push((contract.maximum + 1, short));
    }
    if thoroughness > 1 {
        orders.extend([(contract.minimum - 1, short), (contract.bulk.unwrap_or(15), long), (6, "klmnop")]);
    }
    orders
}

/// One test an order, and then a copy, a near copy and an extension of the first three.
fn test_bodies(contract: &Contract, orders: &[Order]) -> Vec<Vec<Statement>> {
    let check = |result, order: Order| contract.assertion(result, order, &order.0.to_string());
    let mut bodies: Vec<_> = orders.iter().map(|order| vec![check("$result", *order)]).collect();
    bodies.push(vec![check("$result", orders[0])]);
    bodies.push(vec![
        Statement::Let { name: "$amount".to_owned(), value: orders[1].0.to_string() },
        contract.assertion("$result", orders[1], "$amount"),
    ]);
    bodies.push(vec![check("$result", orders[2]), check("$other", (12, CODES[0]))]);
    bodies
}

impl Contract {
    /// What holds for an order whose quantity is written as `argument`.
    fn assertion(&self, result: &'static str, (quantity, code): Order, argument: &str) -> Statement {
        let call = format!("PRICE({argument}, \"{code}\")");
        let is_valid_code = if self.lists_codes { CODES.contains(&code) } else { code.len() <= MAX_CODE_LENGTH };
        if !is_valid_code || !(self.minimum..=self.maximum).contains(&quantity) {
            return Statement::ExpectRejection(call);
        }
        let discount = if self.bulk.is_some_and(|bulk| quantity >= bulk) { DISCOUNT } else { 0 };
        Statement::ExpectEqual { result, call, expected: (quantity * RATE - discount).to_string() }
    }
}
