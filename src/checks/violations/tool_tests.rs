//! The tests that look at a tool as a whole, or at the root of its schema.

use rustc_hash::FxHashSet;
use serde_json::json;

use super::drafts::{self, Draft};
use super::fault::{Fault, Repair, quoted, shown};
use super::keywords::{as_flag, is_placeholder, standard_type};
use super::place::{Place, Target};
use super::subject::Subject;
use crate::syntax::{Node, canonical};
use crate::text::clip;

const UNTIL_2026: &str = "which revision 2026-07-28 allows, but the official client does not";

#[derive(Clone, Copy)]
pub enum ToolTest {
    /// Letters, digits and these marks.
    Name {
        marks: &'static str,
        longest: usize,
    },
    NameStart,
    ContributedName,
    ContributedKeys,
    NoEmptyDescription,
    OneSchemaKey,
    Examples,
    ObjectRoot,
    /// The root may leave its type out.
    NoOtherRoot,
    RootWithout(&'static [&'static str]),
    RootProperties,
    ParameterNames {
        marks: &'static str,
        longest: usize,
    },
    NoTopLevelBoolean,
    Headers,
    NoRecursion,
    Size {
        properties: usize,
        levels: usize,
        values: usize,
        characters: usize,
    },
    MetaSchema(Draft),
    OwnMetaSchema,
}

/// What is wrong with a name, in words that follow "has".
fn name_fault(name: &str, marks: &str, longest: usize) -> Option<String> {
    match name.chars().find(|&c| !c.is_ascii_alphanumeric() && !marks.contains(c)) {
        Some(' ') => Some("a space in its name".to_owned()),
        Some(odd) => Some(format!("{} in its name", quoted(&odd.to_string()))),
        None if name.is_empty() => Some("an empty name".to_owned()),
        None => (name.len() > longest)
            .then(|| format!("a name of {} characters, where {longest} is the most", name.len())),
    }
}

impl<'t> Subject<'t> {
    /// The root of the input or the output, if the file shows all of it.
    pub(super) fn root(&self, in_output: bool) -> Option<(usize, &Place<'t>)> {
        let index = if in_output { self.outline.output } else { self.outline.input }?;
        let place = &self.outline.places[index];
        let is_shown = place.reference.is_none_or(|reference| matches!(reference.target, Target::Inside(_)));
        (place.is_known() && is_shown).then_some((index, place))
    }

    pub(super) fn run(&self, test: ToolTest, faults: &mut Vec<Fault<'t>>) {
        let (name, body, input) = (self.name().text(), self.body(), self.root(false));
        let named = |problem: String| {
            Fault::on(body, "name", format!("the tool has {problem}")).pointing_at(self.name())
        };
        let is_stated = !is_placeholder(self.name());
        match test {
            ToolTest::Name { marks, longest } if is_stated => {
                faults.extend(name_fault(name, marks, longest).map(named))
            }
            ToolTest::NameStart if name.starts_with(|c: char| c.is_ascii_digit() || ".:-".contains(c)) => {
                faults.push(named("a name that starts with neither a letter nor `_`".to_owned()));
            }
            ToolTest::ContributedName if self.in_force.is_contributed => {
                let reserved = ["copilot_", "vscode_"].into_iter().find(|prefix| name.starts_with(prefix));
                let reserved = reserved.filter(|_| !self.in_force.has_private_api);
                faults.extend(name_fault(name, "_-", usize::MAX).map(named));
                faults.extend(
                    reserved.map(|prefix| named(format!("the reserved prefix `{prefix}`")).detail(prefix)),
                );
            }
            ToolTest::ContributedKeys if self.in_force.is_contributed => {
                let referenced =
                    (body.bool("canBeReferencedInPrompt") == Some(true)).then_some("toolReferenceName");
                let needed = ["displayName", "modelDescription"].into_iter().chain(referenced);
                let missing =
                    needed.filter(|key| body.get(key).is_none_or(|value| value.as_str() == Some("")));
                faults.extend(missing.map(|key| Fault::on(body, key, format!("the tool has no `{key}`"))));
            }
            ToolTest::NoEmptyDescription if body.str("description") == Some("") => {
                faults.push(
                    Fault::on(body, "description", "the description is empty").repaired_by(Repair::Remove),
                );
            }
            ToolTest::OneSchemaKey if self.second_schema().is_some() => {
                faults.push(
                    Fault::on(body, "parameters", "the tool has both `parameters` and a JSON Schema")
                        .on_key(),
                );
            }
            ToolTest::Examples => self.judge_examples(faults),
            ToolTest::ObjectRoot => faults.extend(input.and_then(no_object)),
            ToolTest::NoOtherRoot => {
                let other = input.filter(|(_, root)| root.has("type") && !root.has_type("object"));
                faults.extend(other.and_then(no_object));
            }
            ToolTest::RootWithout(keywords) => {
                let Some((index, root)) = input else { return };
                let stated = keywords.iter().filter(|keyword| root.has(keyword));
                faults.extend(stated.map(|keyword| {
                    Fault::at(index, root, keyword, format!("has `{keyword}` at its root")).on_key()
                }));
            }
            ToolTest::RootProperties => {
                let is_object = |root: &Place<'_>| {
                    root.has_type("object") || !root.has("type") && root.reference.is_none()
                };
                if let Some((index, root)) =
                    input.filter(|(_, root)| is_object(root) && !root.has("properties"))
                {
                    faults.push(
                        Fault::at(index, root, "properties", "has no `properties`")
                            .repaired_by(Repair::Set(json!({}))),
                    );
                }
            }
            ToolTest::ParameterNames { marks, longest } => {
                for (index, place) in input.into_iter().flat_map(|(root, _)| self.outline.properties(root)) {
                    let problem = name_fault(place.name(), marks, longest);
                    faults.extend(problem.map(|problem| {
                        Fault::at(index, place, "", format!("has {problem}")).detail(place.name())
                    }));
                }
            }
            ToolTest::NoTopLevelBoolean => {
                let roots = input.into_iter().chain(self.root(true));
                for (index, place) in roots.flat_map(|(root, _)| self.outline.properties(root)) {
                    let Some(flag) = as_flag(place.content()) else { continue };
                    let fault = Fault::at(index, place, "", format!("has the schema `{flag}`, {UNTIL_2026}"));
                    faults.push(
                        fault.repaired_by(flag.then(|| Repair::Replace(place.content().id, json!({})))),
                    );
                }
            }
            ToolTest::Headers => self.judge_headers(faults),
            ToolTest::NoRecursion => {
                let closing = self.outline.cycles_and_levels().0.into_iter();
                faults.extend(
                    closing
                        .map(|index| Fault::at(index, &self.outline.places[index], "$ref", "is recursive")),
                );
            }
            ToolTest::Size { properties, levels, values, characters } => {
                self.judge_size([properties, levels, values, characters], faults);
            }
            ToolTest::MetaSchema(Draft::V7Casting) if self.is_emptied_by_vscode() => {}
            ToolTest::MetaSchema(draft) => drafts::find(self, draft, false, faults),
            ToolTest::OwnMetaSchema => {
                for in_output in [false, true] {
                    let draft = self.root(in_output).and_then(|(_, root)| Draft::named_by(root));
                    draft.into_iter().for_each(|draft| drafts::find(self, draft, in_output, faults));
                }
            }
            ToolTest::Name { .. }
            | ToolTest::NameStart
            | ToolTest::ContributedName
            | ToolTest::ContributedKeys
            | ToolTest::NoEmptyDescription
            | ToolTest::OneSchemaKey => {}
        }
    }

    /// VS Code sends an empty schema in place of one that is not an object's.
    pub(super) fn is_emptied_by_vscode(&self) -> bool {
        self.root(false).and_then(no_object).is_some()
    }

    fn judge_examples(&self, faults: &mut Vec<Fault<'t>>) {
        let (Some(examples), Some((_, root))) = (self.body().list("input_examples"), self.root(false)) else {
            return;
        };
        let options = jsonschema::draft202012::options().offline().should_validate_formats(false);
        let Ok(validator) = options.build(&root.content().to_value()) else { return };
        for (position, example) in examples.items().enumerate() {
            let call = example.to_value();
            if let Err(error) = validator.validate(&call) {
                let problem = format!(
                    "example {} does not fit the schema: {}",
                    position + 1,
                    clip(&error.to_string(), 120)
                );
                faults.push(
                    Fault::on(self.body(), "input_examples", problem)
                        .detail(canonical(&call))
                        .pointing_at(example),
                );
            }
        }
    }

    fn judge_headers(&self, faults: &mut Vec<Fault<'t>>) {
        const KEY: &str = "x-mcp-header";
        let mut taken = FxHashSet::default();
        for (index, place) in self.outline.of(false) {
            let Some(header) = place.get(KEY) else { continue };
            let is_token =
                |text: &str| !text.is_empty() && name_fault(text, "!#$%&'*+-.^_`|~", usize::MAX).is_none();
            let is_primitive = |name: Node<'_>| {
                matches!(standard_type(name.text()), Some("string" | "integer" | "boolean" | "null"))
            };
            let cause = if !header.as_str().is_some_and(is_token) {
                "is no HTTP token"
            } else if !taken.insert(header.text().to_ascii_lowercase()) {
                "another parameter has"
            } else if place.parent.is_none()
                || !self.outline.way_up(index).all(|on| matches!(on.via, "properties" | ""))
            {
                "is not reached through `properties` alone"
            } else if !place.get("type").is_none_or(|types| types.one_or_many().all(is_primitive)) {
                "only a string, an integer or a boolean may have"
            } else {
                continue;
            };
            faults.push(
                Fault::at(index, place, KEY, format!("has the header {}, which {cause}", shown(header)))
                    .detail(cause),
            );
        }
    }

    fn judge_size(&self, limits: [usize; 4], faults: &mut Vec<Fault<'t>>) {
        let Some((index, root)) = self.root(false) else { return };
        let (mut properties, mut values, mut characters) = (0, 0, 0);
        let length = |node: Node<'_>| node.text().chars().count();
        for (_, place) in self.outline.of(false) {
            properties += usize::from(place.via == "properties");
            values += place.items_of("enum").count();
            let name = place.node.key().filter(|_| matches!(place.via, "properties" | "$ref" | "$defs"));
            characters +=
                place.items_of("enum").chain(place.get("const")).chain(name).map(length).sum::<usize>();
        }
        let sizes = [properties, self.outline.cycles_and_levels().1, values, characters];
        let nouns = ["properties", "levels of objects", "enum values", "characters of names and values"];
        for ((size, most), noun) in
            sizes.into_iter().zip(limits).zip(nouns).filter(|((size, most), _)| size > most)
        {
            faults.push(
                Fault::at(index, root, "", format!("has {size} {noun}, where {most} is the most"))
                    .detail(noun),
            );
        }
    }
}

fn no_object<'t>((index, root): (usize, &Place<'t>)) -> Option<Fault<'t>> {
    let stated = root.get("type");
    if stated.is_some_and(|name| name.as_str() == Some("object") || is_placeholder(name)) {
        return None;
    }
    let is_meant =
        stated.is_none_or(|name| standard_type(name.text()) == Some("object")) && root.content().is_map();
    Some(
        Fault::at(index, root, "type", "lacks `type: object`")
            .repaired_by(is_meant.then(|| Repair::Set("object".into()))),
    )
}
