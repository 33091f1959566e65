//! What the analyses know of an external language: what its plugin describes, and words that many languages share.

use std::any::Any;
use std::collections::BTreeMap;

use testaudit_analysis::evaluate::{Builtin, LibraryModels, Vocabulary};
use testaudit_analysis::language::{
    Idioms, Language, LanguageTables, Reach, Semantics, Table, Testing, TypeKind, Words,
};
use testaudit_syntax::{checks, idioms};

use crate::wire::{self, Description};

const WORDS: Words = Words {
    types: &[
        (TypeKind::Integer, &["int", "long", "Integer"]),
        (TypeKind::Float, &["float", "double", "Float"]),
        (TypeKind::Number, &["number", "Number"]),
        (TypeKind::Text, &["string", "String"]),
        (TypeKind::Boolean, &["bool", "boolean", "Boolean"]),
        (TypeKind::Error, &["error"]),
    ],
    outcome_members: testaudit_syntax::outcomes::MEMBERS,
    error_endings: &["Error", "Exception"],
    error_tags: &["@throws", "@exception", "@raise"],
    parameter_tags: &["@param"],
    ..Words::NONE
};

struct Tables {
    semantics: Semantics,
    testing: &'static Testing,
    functions: BTreeMap<String, wire::Builtin>,
    methods: BTreeMap<String, wire::Builtin>,
}

/// They are never freed, because a plugin lives as long as the process.
pub(crate) fn supplements(description: &Description) -> Vec<&'static (dyn Any + Sync)> {
    let Description { falsy, integer_division, keys_are_members, .. } = *description;
    let tables: &Tables = Box::leak(Box::new(Tables {
        semantics: Semantics {
            falsy: falsy.into(),
            integer_division,
            keys_are_members,
            callbacks_get_positions: keys_are_members,
            ..Semantics::default()
        },
        testing: Box::leak(Box::new(testing(description))),
        functions: description.functions.clone(),
        methods: description.methods.clone(),
    }));
    vec![Box::leak(Box::new(LanguageTables(tables))), Box::leak(Box::new(LibraryModels(tables)))]
}

/// A function that the plugin describes reaches nothing but its arguments, unless its value is unknown.
fn testing(description: &Description) -> Testing {
    let row = |(path, builtin): (&String, &wire::Builtin)| {
        let reach = match builtin {
            wire::Builtin::Unknown => Reach::Outside,
            wire::Builtin::Opaque => Reach::Mock,
            _ => Reach::Contained,
        };
        (reach, &*path.clone().leak())
    };
    let rows: Vec<_> = description.functions.iter().map(row).collect();
    static MEMBERS: Table<Reach> = Table::new(&[(Reach::Checks, checks::NAMES)]);
    Testing { libraries: Box::leak(Box::new(Table::new(rows.leak()))), members: &MEMBERS, ..Testing::none() }
}

impl Language for Tables {
    fn testing(&self) -> &'static Testing {
        self.testing
    }

    fn semantics(&self) -> Semantics {
        self.semantics
    }

    fn idioms(&self) -> &'static Idioms {
        &idioms::COMMON
    }

    fn words(&self) -> &'static Words {
        &WORDS
    }
}

impl Vocabulary for Tables {
    fn function(&self, path: &str) -> Option<Builtin> {
        self.functions.get(path).map(|builtin| (*builtin).into())
    }

    fn method(&self, name: &str) -> Option<Builtin> {
        self.methods.get(name).map(|builtin| (*builtin).into())
    }
}
