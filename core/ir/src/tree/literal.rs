//! Constant values that need no node.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Kind, Node};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Literal {
    Null,
    Boolean(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    Symbol(String),
}

impl Literal {
    pub fn of(node: Node<'_>) -> Option<Literal> {
        Some(match node.kind() {
            Kind::Null => Literal::Null,
            Kind::Boolean => Literal::Boolean(node.text() == "true"),
            Kind::Integer => Literal::Integer(node.text().parse().ok()?),
            Kind::Float => Literal::Float(node.text().parse().ok()?),
            Kind::Text => Literal::Text(node.text().to_owned()),
            Kind::Symbol => Literal::Symbol(node.text().to_owned()),
            _ => return None,
        })
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Literal::Null => formatter.write_str("null"),
            Literal::Boolean(value) => write!(formatter, "{value}"),
            Literal::Integer(value) => write!(formatter, "{value}"),
            Literal::Float(value) => write!(formatter, "{value:?}"),
            Literal::Text(value) => write!(formatter, "{value:?}"),
            Literal::Symbol(value) => write!(formatter, ":{value}"),
        }
    }
}
