//! What the analyses know of an external language: what its plugin describes, and words that many languages share.

use std::any::Any;
use std::collections::BTreeMap;

use testaudit_analysis::evaluate::{Builtin, Computations, LibraryModels, Value, Vocabulary, from_json};
use testaudit_analysis::language::{
    Dispatch, Idioms, Isolation, Language, LanguageTables, LibraryEffects, Reach, Semantics, Table, Testing, TypeKind,
    Words,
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
    words: &'static Words,
    idioms: &'static Idioms,
    dispatch: &'static Dispatch,
    effects: &'static LibraryEffects,
    testing: &'static Testing,
    isolation: &'static Isolation,
    computations: &'static Computations,
    description: &'static Description,
}

/// Tables are never freed, because a plugin lives as long as the process.
pub(crate) fn lasting<T>(table: T) -> &'static T {
    Box::leak(Box::new(table))
}

pub(crate) fn supplements(description: &'static Description) -> Vec<&'static (dyn Any + Sync)> {
    let Description { falsy, integer_division, keys_are_members, .. } = *description;
    let tables = lasting(Tables {
        semantics: description.semantics.over(Semantics {
            falsy: falsy.into(),
            integer_division,
            keys_are_members,
            callbacks_get_positions: keys_are_members,
            ..Semantics::default()
        }),
        words: lasting(description.words.over(WORDS)),
        idioms: lasting(description.idioms.over(idioms::COMMON)),
        dispatch: lasting(description.dispatch.over(Dispatch::NONE)),
        effects: lasting(description.effects.over(LibraryEffects::none())),
        testing: lasting(testing(description)),
        isolation: lasting(description.isolation.over(Isolation::NONE)),
        computations: lasting(description.computations.over(Computations::NONE)),
        description,
    });
    vec![lasting(LanguageTables(tables)), lasting(LibraryModels(tables))]
}

/// Unless its own row says otherwise, a constant or a described function reaches nothing but its arguments.
fn testing(description: &Description) -> Testing {
    static MEMBERS: Table<Reach> = Table::new(&[(Reach::Checks, checks::NAMES)]);
    let functions = wire::rows(&description.functions, |builtin| match builtin {
        wire::Builtin::Unknown => Reach::Outside,
        wire::Builtin::Opaque => Reach::Mock,
        _ => Reach::Contained,
    });
    let constants = wire::rows(&description.constants, |_| Reach::Contained);
    let libraries = lasting(wire::table(description.testing.libraries().chain(functions).chain(constants)));
    Testing { libraries, ..description.testing.over(Testing { members: &MEMBERS, ..Testing::none() }) }
}

impl Language for Tables {
    fn semantics(&self) -> Semantics {
        self.semantics
    }

    fn words(&self) -> &'static Words {
        self.words
    }

    fn idioms(&self) -> &'static Idioms {
        self.idioms
    }

    fn dispatch_rules(&self) -> &'static Dispatch {
        self.dispatch
    }

    fn effects(&self) -> &'static LibraryEffects {
        self.effects
    }

    fn testing(&self) -> &'static Testing {
        self.testing
    }

    fn isolation(&self) -> &'static Isolation {
        self.isolation
    }

    fn operator_method(&self, operator: &str) -> Option<&'static str> {
        self.description.operator_methods.get(operator).map(String::as_str)
    }
}

impl Vocabulary for Tables {
    fn function(&self, path: &str) -> Option<Builtin> {
        row_of(&self.description.functions, path)
    }

    fn method(&self, name: &str) -> Option<Builtin> {
        row_of(&self.description.methods, name)
    }

    fn property(&self, name: &str) -> Option<Builtin> {
        row_of(&self.description.properties, name)
    }

    fn constant<'w>(&self, path: &str) -> Option<Value<'w>> {
        self.description.constants.get(path).map(from_json)
    }

    fn computations(&self) -> &'static Computations {
        self.computations
    }
}

fn row_of(table: &BTreeMap<String, wire::Builtin>, name: &str) -> Option<Builtin> {
    table.get(name).map(|builtin| (*builtin).into())
}
