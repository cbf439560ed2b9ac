//! JSON that Go code holds as text.

use super::packages::folder_of;

use crate::code::eval::{At, Data, Entry, Evaluator, Object, Scope, TermKind, Value};
use crate::code::project::join;
use crate::files::SourceKind;
use crate::syntax::{self, Kind, Node};
use crate::text::{FileId, FileRange, Span};

/// The operation that stands for the JSON of its operand, as `json.Marshal` and `json.RawMessage` give it.
pub const ENCODED: &str = "encoded as JSON";

impl<'a> Evaluator<'a> {
    /// The value that JSON stands for. `None` if the text is unknown, or is no JSON.
    pub fn decode_json(&mut self, json: Value<'a>) -> Option<Value<'a>> {
        if let Some(TermKind::Operation(ENCODED, operands)) = json.as_term() {
            return Some(self.via(*operands.first()?, json.origin));
        }
        let text = json.as_text()?;
        self.spend(text.len() / 16);
        let tree = syntax::parse_json(text.to_owned()).ok()?;
        let value =
            self.value_of_node(tree.stream().items().next()?, self.place_of_raw_string(json), json.origin)?;
        Some(self.via(value, json.origin))
    }

    /// A JSON file is read. Any other is unknown, since an edit to it alone does not make the code be read again.
    pub(super) fn embedded_file(&mut self, name: Value<'a>, scope: &Scope<'a>, at: At<'a>) -> Value<'a> {
        let path = join(folder_of(scope.file()), name.as_text().unwrap_or(""));
        match self.json_file(&path, at) {
            Some(value) => self.operation(ENCODED, vec![value], at),
            None => self.operation("embedded file", vec![name], at),
        }
    }

    fn json_file(&mut self, path: &str, at: At<'a>) -> Option<Value<'a>> {
        if SourceKind::of(path) != SourceKind::Json {
            return None;
        }
        let source = self.project.files.read(path).ok()??;
        let (tree, whole) = (source.tree().ok()?, Span::new(0, source.text().len()));
        self.value_of_node(tree.stream().items().next()?, Some(FileId::new(path).range(whole)), at)
    }

    /// Where the text is written just as it is, so that each part of its JSON has a place of its own.
    fn place_of_raw_string(&self, text: Value<'a>) -> Option<FileRange> {
        let literal = text.origin.literal();
        let source = self.project.files.read(literal.file.path()).ok()??;
        let inside =
            Span::new(literal.span.start + 1, literal.span.end.checked_sub(1)?.max(literal.span.start + 1));
        let is_verbatim = source.text().get(inside.start..inside.end) == text.as_text();
        if is_verbatim { Some(literal.file.range(inside)) } else { None }
    }

    fn origin_of_node(&self, node: Node<'_>, place: Option<FileRange>, whole: At<'a>) -> At<'a> {
        let Some(FileRange { file, span }) = place else { return whole };
        self.origin(file.range(Span::new(span.start + node.span().start, span.start + node.span().end)))
    }

    fn value_of_node(
        &mut self,
        node: Node<'_>,
        place: Option<FileRange>,
        whole: At<'a>,
    ) -> Option<Value<'a>> {
        let origin = self.origin_of_node(node, place, whole);
        let data = match node.kind() {
            Kind::Null | Kind::Stream => Data::Null,
            Kind::Bool => Data::Bool(node.as_bool()?),
            Kind::Number => Data::Number(node.text().parse().ok()?),
            Kind::String => Data::Text(self.keep(node.text())),
            Kind::List => {
                let mut items = Vec::new();
                for item in node.items() {
                    items.push(self.nested(|evaluator| evaluator.value_of_node(item, place, whole))??);
                }
                return Some(self.list(items, origin));
            }
            Kind::Map => {
                let object = self.new_object();
                for (name, child) in node.entries() {
                    let key = self.origin_of_node(child.key().unwrap_or(child), place, whole);
                    let value = self.nested(|evaluator| evaluator.value_of_node(child, place, whole))??;
                    object.insert(self.keep(name), Entry { key, value });
                }
                Data::Object(object)
            }
        };
        Some(Value { data, origin })
    }

    /// What `json.Unmarshal` does to a map or a struct.
    pub(super) fn fill_struct(&mut self, target: &'a Object<'a>, content: Value<'a>) {
        let class = target.class.and_then(Value::as_class);
        let (Some(source), None) = (content.as_object(), class) else { return target.add_unknown(content) };

        for (name, entry) in source.to_vec() {
            target.insert(name, entry);
        }
        for unknown in source.unknown_entries.borrow().clone() {
            target.add_unknown(unknown);
        }
    }
}
