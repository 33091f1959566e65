//! Builds a table column by column, so that a column's name, description and values stay together.
//!
//! The types are those that every engine reads alike: signed integers, microseconds in UTC, and
//! lists whose child is named `element`.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::{ArrayRef, BooleanArray, Int64Array, RecordBatch, StringArray, TimestampMicrosecondArray};
use arrow_schema::{ArrowError, DataType, Field, Schema};

const DESCRIPTION: &str = "description";

pub(super) struct Table {
    pub name: &'static str,
    description: &'static str,
    fields: Vec<Field>,
    arrays: Vec<ArrayRef>,
}

impl Table {
    pub(super) fn into_batch(self) -> Result<RecordBatch, ArrowError> {
        RecordBatch::try_new(Arc::new(Schema::new_with_metadata(self.fields, metadata(self.description))), self.arrays)
    }

    #[cfg(test)]
    pub(super) fn description(&self) -> serde_json::Value {
        let columns = self.fields.iter().map(|field| {
            let kind = match field.data_type() {
                DataType::Utf8 => "string",
                DataType::Int64 => "int64",
                DataType::Boolean => "boolean",
                DataType::Timestamp(..) => "timestamp (microseconds, UTC)",
                DataType::List(_) => "list<string>",
                other => panic!("{other} is not known to be portable"),
            };
            let (name, nullable, description) = (field.name(), field.is_nullable(), field.metadata().get(DESCRIPTION));
            serde_json::json!({ "name": name, "type": kind, "nullable": nullable, "description": description })
        });
        serde_json::json!({ "name": self.name, "description": self.description, "columns": columns.collect::<Vec<_>>() })
    }
}

pub(super) struct Columns<R> {
    rows: Vec<R>,
    table: Table,
}

impl<R: Copy> Columns<R> {
    pub(super) fn new(name: &'static str, description: &'static str, rows: impl IntoIterator<Item = R>) -> Self {
        let table = Table { name, description, fields: Vec::new(), arrays: Vec::new() };
        Columns { rows: rows.into_iter().collect(), table }
    }

    pub(super) fn finish(self) -> Table {
        self.table
    }

    pub(super) fn text<T: AsRef<str>>(self, name: &str, about: &str, value: impl Fn(R) -> T) -> Self {
        let array = StringArray::from_iter_values(self.values(value));
        self.column(name, about, false, Arc::new(array))
    }

    pub(super) fn optional<T: AsRef<str>>(self, name: &str, about: &str, value: impl Fn(R) -> Option<T>) -> Self {
        let array: StringArray = self.values(value).collect();
        self.column(name, about, true, Arc::new(array))
    }

    /// Never null, or pandas would turn the column into floats.
    pub(super) fn number<T: TryInto<i64>>(self, name: &str, about: &str, value: impl Fn(R) -> T) -> Self {
        let array = Int64Array::from_iter_values(self.values(|row| value(row).try_into().unwrap_or(i64::MAX)));
        self.column(name, about, false, Arc::new(array))
    }

    pub(super) fn flag(self, name: &str, about: &str, value: impl Fn(R) -> bool) -> Self {
        let array = BooleanArray::from(self.values(value).collect::<Vec<_>>());
        self.column(name, about, false, Arc::new(array))
    }

    pub(super) fn time(self, name: &str, about: &str, value: impl Fn(R) -> jiff::Timestamp) -> Self {
        let array = TimestampMicrosecondArray::from_iter_values(self.values(|row| value(row).as_microsecond()));
        self.column(name, about, false, Arc::new(array.with_timezone("UTC")))
    }

    pub(super) fn list<L>(self, name: &str, about: &str, value: impl Fn(R) -> L) -> Self
    where
        L: IntoIterator<Item: AsRef<str>>,
    {
        let mut lists = ListBuilder::new(StringBuilder::new()).with_field(Field::new("element", DataType::Utf8, false));
        self.values(value).for_each(|items| lists.append_value(items.into_iter().map(Some)));
        self.column(name, about, false, Arc::new(lists.finish()))
    }

    fn values<T>(&self, value: impl Fn(R) -> T) -> impl Iterator<Item = T> {
        self.rows.iter().copied().map(value)
    }

    fn column(mut self, name: &str, about: &str, nullable: bool, array: ArrayRef) -> Self {
        self.table.fields.push(Field::new(name, array.data_type().clone(), nullable).with_metadata(metadata(about)));
        self.table.arrays.push(array);
        self
    }
}

fn metadata(description: &str) -> HashMap<String, String> {
    HashMap::from([(DESCRIPTION.to_owned(), description.to_owned())])
}
