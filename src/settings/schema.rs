//! The JSON Schema of the settings file. Only tests generate it, so that an install need not build schemars.

use std::borrow::Cow;

use globset::Glob;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, json};

use super::Provider;
use super::scalars::{Checked, InnerPath, Scalar};
use super::stored::{Stored, StoredRules};
use crate::acceptance::Acceptance;
use crate::rules::{Rule, Severity};

trait Described: Scalar {
    fn schema() -> Schema;
}

impl Described for Rule {
    fn schema() -> Schema {
        json_schema!({"enum": Vec::from_iter(Self::ALL.iter().map(|rule| rule.id()))})
    }
}

impl Described for Provider {
    fn schema() -> Schema {
        json_schema!({"enum": Vec::from_iter(Self::ALL.iter().map(|provider| provider.id()))})
    }
}

impl Described for InnerPath {
    fn schema() -> Schema {
        json_schema!({"type": "string", "not": {"pattern": r"^[/\\~]|:|(^|[/\\])(\.\.|\.git)($|[/\\])"}})
    }
}

impl Described for Option<Severity> {
    fn schema() -> Schema {
        let ids = Severity::ALL.iter().map(|severity| json!(severity.id()));
        json_schema!({"enum": Vec::from_iter(ids.chain([json!("off"), json!(false)]))})
    }
}

impl Described for f64 {
    fn schema() -> Schema {
        json_schema!({"type": "number", "minimum": 0, "maximum": 1})
    }
}

impl Described for Glob {
    fn schema() -> Schema {
        json_schema!({"type": "string"})
    }
}

impl Described for (String, Acceptance) {
    fn schema() -> Schema {
        let ids = Vec::from_iter(Rule::ALL.iter().map(|rule| rule.id())).join("|");
        json_schema!({"type": "string", "pattern": format!(r"\S\s+({ids})\s+\S")})
    }
}

impl<T: Described> JsonSchema for Checked<T> {
    fn schema_name() -> Cow<'static, str> {
        T::EXPECTED.into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        T::schema()
    }
}

impl JsonSchema for StoredRules {
    fn schema_name() -> Cow<'static, str> {
        "rules".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.definitions_mut().insert("level".to_owned(), Option::<Severity>::schema().into());
        let properties = Map::from_iter(Rule::ALL.iter().map(|rule| {
            let description = format!("{} Default: {}.", rule.description(), rule.default_severity());
            (rule.id().to_owned(), json!({"description": description, "$ref": "#/definitions/level"}))
        }));
        json_schema!({"type": "object", "additionalProperties": false, "properties": properties})
    }
}

#[test]
fn the_schema_that_the_docs_and_editors_use_is_current() {
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Stored>();
    let generated = format!("{:#}\n", schema.as_value());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/schemas/toolwatch.schema.json");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(stored == generated, "{path} is stale: run `UPDATE_DOCS=1 cargo test docs`");
}
