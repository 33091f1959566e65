//! Published types and their translations, by which renaming something in core cannot change the protocol.

use std::collections::BTreeMap;

use testaudit_analysis::language::{Table, WordList};

/// Declares a published enumeration.
macro_rules! published {
    ($(#[$outer:meta])* $name:ident => $target:ty { $($(#[$inner:meta])* $variant:ident $(= $own:ident)?,)* }) => {
        $(#[$outer])*
        #[derive(Clone, Copy, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($(#[$inner])* $variant,)* }

        impl From<$name> for $target {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => published!(@own $variant $($own)?),)* }
            }
        }
    };
    (@own $variant:ident) => { Self::$variant };
    (@own $variant:ident $own:ident) => { Self::$own };
}

/// Declares a published table, whose fields are all optional.
macro_rules! published_table {
    ($(#[$outer:meta])* $name:ident => $target:ty { $($(#[$inner:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$outer])*
        #[derive(Default, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name { $($(#[$inner])* $field: Option<$type>,)* }

        impl $name {
            /// Replaces each field of `table` that the plugin sends.
            pub fn over(&self, mut table: $target) -> $target {
                $(if let Some(sent) = &self.$field { table.$field = super::published::Lasting::lasting(sent); })*
                table
            }
        }
    };
}

pub(super) use {published, published_table};

pub type Names = Vec<String>;
pub type ByName<T> = BTreeMap<String, T>;

/// Turns what a plugin sent into the form of a built-in table. It is never freed, because a plugin lives as long as the
/// process.
pub trait Lasting<T> {
    fn lasting(&self) -> T;
}

impl Lasting<bool> for bool {
    fn lasting(&self) -> bool {
        *self
    }
}

impl Lasting<Option<&'static str>> for String {
    fn lasting(&self) -> Option<&'static str> {
        Some(self.clone().leak())
    }
}

impl Lasting<&'static [&'static str]> for Names {
    fn lasting(&self) -> &'static [&'static str] {
        self.iter().map(|name| &*name.clone().leak()).collect::<Vec<_>>().leak()
    }
}

impl Lasting<WordList> for Names {
    fn lasting(&self) -> WordList {
        WordList(self.join(" ").leak())
    }
}

/// Each name, with its row as core has it.
pub fn rows<T, R>(sent: &ByName<T>, row: impl Fn(&T) -> R) -> impl Iterator<Item = (R, &'static str)> {
    sent.iter().map(move |(name, sent)| (row(sent), &*name.clone().leak()))
}

pub fn table<R: Copy>(rows: impl Iterator<Item = (R, &'static str)>) -> Table<R> {
    Table::new(rows.collect::<Vec<_>>().leak())
}

impl<T: Copy + Into<R>, R> Lasting<&'static [(R, &'static [&'static str])]> for ByName<T> {
    fn lasting(&self) -> &'static [(R, &'static [&'static str])] {
        rows(self, |row| (*row).into()).map(|(row, name)| (row, &*vec![name].leak())).collect::<Vec<_>>().leak()
    }
}

impl<T: Copy + Into<R>, R: Copy> Lasting<&'static Table<R>> for ByName<T> {
    fn lasting(&self) -> &'static Table<R> {
        Box::leak(Box::new(table(rows(self, |row| (*row).into()))))
    }
}
