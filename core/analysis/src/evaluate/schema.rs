//! JSON Schema, written in code or in an OpenAPI description of the project's routes.

use serde_json::Value as Json;
use testaudit_ir::limits::{MAX_FIELD_DEPTH, MAX_TYPE_DEPTH};
use testaudit_ir::link::Link;
use testaudit_ir::{Node, path};

use super::{Constraint, Data, Endpoint, EndpointKind, Machine, Strength, Value, Words};

const DESCRIPTION_FOLDERS: &[&str] = &["", "api", "docs", "openapi", "spec"];
const DESCRIPTION_NAMES: &[&str] =
    &["openapi.json", "openapi.yaml", "openapi.yml", "swagger.json", "swagger.yaml", "swagger.yml"];

/// The value that a piece of JSON stands for.
pub fn from_json<'w>(json: &Json) -> Value<'w> {
    match json {
        Json::Null => Data::Null.into(),
        Json::Bool(value) => Data::Boolean(*value).into(),
        Json::Number(number) => {
            number.as_i128().map(Data::Integer).or(number.as_f64().map(Data::Float)).unwrap_or_default().into()
        }
        Json::String(text) => Value::text(text),
        Json::Array(items) => Value::list(items.iter().map(from_json).collect()),
        Json::Object(fields) => Value::record(fields.iter().map(|(key, value)| (key, from_json(value)))),
    }
}

impl<'w> Machine<'_, 'w> {
    /// Declares the constraints of a JSON Schema, given as a record, on `input` and its fields.
    pub fn constrain_by_schema(&mut self, input: &Value<'w>, schema: &Value<'w>, node: Node<'w>, strength: Strength) {
        if !matches!(input.data, Data::Input(_)) {
            return;
        }
        for (keyword, value) in schema.fields() {
            let is_set = |flag: &str| matches!(schema.field(flag).map(|flag| flag.data), Some(Data::Boolean(true)));
            let constraint = match keyword.as_str() {
                "minimum" if is_set("exclusiveMinimum") => Constraint::Above(value),
                "maximum" if is_set("exclusiveMaximum") => Constraint::Below(value),
                "minimum" => Constraint::AtLeast(value),
                "maximum" => Constraint::AtMost(value),
                "exclusiveMinimum" if value.number().is_some() => Constraint::Above(value),
                "exclusiveMaximum" if value.number().is_some() => Constraint::Below(value),
                "minLength" | "minItems" => Constraint::MinimumLength(value),
                "maxLength" | "maxItems" => Constraint::MaximumLength(value),
                "pattern" => Constraint::Matches(value),
                "enum" => Constraint::OneOf(self.elements(&value).unwrap_or_default()),
                "default" => {
                    self.declare_default(input, &value);
                    continue;
                }
                "properties" => {
                    for (name, schema) in value.fields() {
                        let field = self.input_field(input, &name);
                        self.constrain_by_schema(&field, &schema, node, strength);
                    }
                    continue;
                }
                _ => continue,
            };
            self.constrain(input, constraint, node, strength);
        }
    }

    /// Whether a file is named like a description of routes.
    pub fn is_description(file: &str) -> bool {
        DESCRIPTION_NAMES.contains(&path::file_name(file))
    }

    /// Nothing shows that a description is enforced, so its bounds count as documented.
    pub(super) fn constrain_by_description(&mut self, endpoint: &Endpoint) -> Option<()> {
        let EndpointKind::Route { method, path } = &endpoint.kind else { return None };
        let project = self.project.clone();
        let description = self.link.shared(&project, |link| read_description(link, &project));
        let (root, node) = (description.as_ref().as_ref()?, self.link.node(endpoint.declaration)?);
        let (_, item) =
            root.get("paths")?.as_object()?.iter().find(|(described, _)| is_same_path(self.words, described, path))?;
        let operation = item.get(method.to_lowercase())?;
        let parameters =
            [item, operation].into_iter().filter_map(|owner| owner.get("parameters")?.as_array()).flatten();
        for parameter in parameters.map(|parameter| resolved(root, parameter, 0)) {
            let is_body = parameter.get("in").and_then(Json::as_str) == Some("body");
            let Some(name) = parameter.get("name").and_then(Json::as_str) else { continue };
            let input = if is_body { self.inputs() } else { self.input(name) };
            self.constrain_by_schema(
                &input,
                &from_json(&resolved(root, parameter.get("schema").unwrap_or(&parameter), 0)),
                node,
                Strength::Documented,
            );
        }
        let body = resolved(root, operation.get("requestBody")?, 0);
        let schema = body.get("content")?.as_object()?.values().find_map(|media| media.get("schema"))?;
        self.constrain_by_schema(&self.inputs(), &from_json(&resolved(root, schema, 0)), node, Strength::Documented);
        Some(())
    }
}

fn read_description(link: &Link<'_>, project: &str) -> Option<Json> {
    let folders = DESCRIPTION_FOLDERS
        .iter()
        .chain(crate::language::of(link).words().resource_folders)
        .filter_map(|folder| path::join(project, folder));
    let mut candidates =
        folders.flat_map(|folder| DESCRIPTION_NAMES.iter().map(move |name| path::child(&folder, name)));
    let file = candidates.find(|candidate| link.exists(candidate))?;
    let text = link.text(&file).ok_or_else(|| "it is too large, or not text".to_owned());
    let description = text.and_then(|text| parse_description(&file, &text));
    description.inspect_err(|cause| link.report_damaged_settings(&file, cause)).ok()
}

fn parse_description(file: &str, text: &str) -> Result<Json, String> {
    let description = serde_json::from_str::<Json>(text).or_else(|as_json| {
        let cause = |as_yaml: String| if path::extension(file) == "json" { as_json.to_string() } else { as_yaml };
        // The lines after the first quote the text.
        let first_line = |error: serde_saphyr::Error| {
            error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
        };
        serde_saphyr::from_str(text).map_err(first_line).map_err(cause)
    })?;
    match description.as_object().map(|fields| fields.get("paths")) {
        Some(None | Some(Json::Object(_) | Json::Null)) => Ok(description),
        Some(Some(_)) => Err("its `paths` is not a mapping".to_owned()),
        None => Err("it is not a mapping".to_owned()),
    }
}

/// Paths agree where only the names of their variables differ.
fn is_same_path(words: &Words, first: &str, second: &str) -> bool {
    let shape = |path| {
        str::split(path, '/')
            .filter(|part| !part.is_empty())
            .map(|part| if (words.path_variable)(part).is_some() { "" } else { part })
    };
    shape(first).eq(shape(second))
}

/// A part of the description with its `$ref`s replaced, as deep as fields are inputs.
fn resolved(root: &Json, part: &Json, depth: usize) -> Json {
    let referred = |part: &&Json| root.pointer(part.get("$ref")?.as_str()?.strip_prefix('#')?);
    let part = std::iter::successors(Some(part), referred).take(MAX_TYPE_DEPTH).last().unwrap_or(part);
    let Json::Object(fields) = part else { return part.clone() };
    let mut fields = fields.clone();
    let properties = fields.get_mut("properties").and_then(Json::as_object_mut).filter(|_| depth < MAX_FIELD_DEPTH);
    properties.into_iter().flatten().for_each(|(_, property)| *property = resolved(root, property, depth + 1));
    fields.into()
}
