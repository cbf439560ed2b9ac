//! Go's functions, methods, types, constants and variables.

use tree_sitter::Node;

use super::expressions::{expression, field, string};
use super::{Definition, form, specs, statements};
use crate::code::ast::{
    Argument, Class, Expr, ExprKind, Function, Member, MemberKind, Name, Parameter, ParameterKind, Pattern,
    Spanned, Statement, StatementKind,
};
use crate::code::go_forms::{GoForm, types};
use crate::code::lower::{Lowering, children, fields, first_child};
use crate::text::Span;

/// The variable that holds a function which gives the named results, for a bare `return`.
pub(super) const NAMED_RESULTS: &str = "%results";

pub(super) fn declared_by(lowering: &mut Lowering<'_>, node: Node<'_>) -> Vec<Definition> {
    let span = lowering.span(node);
    match node.kind() {
        "function_declaration" => {
            let name = lowering.field_source(node, "name").to_owned();
            vec![Definition { name, value: function(lowering, node), span }]
        }
        "method_declaration" => Vec::from_iter(method(lowering, node)),
        "type_declaration" => specs(node).into_iter().map(|spec| named_type(lowering, spec)).collect(),
        "const_declaration" => constants(lowering, node),
        "var_declaration" => specs(node).into_iter().flat_map(|spec| variables(lowering, spec)).collect(),
        _ => Vec::new(),
    }
}

/// `*Server[T]` gives `Server[T]`.
fn without_pointer(written: Node<'_>) -> Node<'_> {
    if written.kind() == "pointer_type" { first_child(written).unwrap_or(written) } else { written }
}

/// A method is a name of its package: `Server.Register`.
fn method(lowering: &mut Lowering<'_>, node: Node<'_>) -> Option<Definition> {
    let span = lowering.span(node);
    let receiver = first_child(node.child_by_field_name("receiver")?)?;
    let receiver_type = without_pointer(receiver.child_by_field_name("type")?);
    let type_name = lowering.source(receiver_type.child_by_field_name("type").unwrap_or(receiver_type));
    let name = format!("{type_name}.{}", lowering.field_source(node, "name"));

    let mut value = function(lowering, node);
    if let ExprKind::Function(function) = &mut value.kind {
        function.receiver = Some(lowering.field_source(receiver, "name").into());
        if let Some(own) = &mut function.name {
            own.kind = name.as_str().into();
        }
        let arguments = receiver_type.child_by_field_name("type_arguments").map(children).unwrap_or_default();
        function.type_parameters = arguments.into_iter().map(|name| lowering.source(name).into()).collect();
    }
    let value = form(GoForm::Method, vec![Expr::name(type_name, span), value], span);
    Some(Definition { name, value, span })
}

/// One parameter or result. Go may declare several with one type.
struct Slot<'t> {
    name: Option<Node<'t>>,
    written_type: Node<'t>,
    declaration: Node<'t>,
}

fn slots<'t>(function: Node<'t>, list_name: &str) -> Vec<Slot<'t>> {
    let Some(list) = function.child_by_field_name(list_name) else { return Vec::new() };
    if list.kind() != "parameter_list" {
        return vec![Slot { name: None, written_type: list, declaration: list }];
    }
    let mut slots = Vec::new();
    for declaration in children(list) {
        let Some(written_type) = declaration.child_by_field_name("type") else { continue };
        let names = fields(declaration, "name");
        if names.is_empty() {
            slots.push(Slot { name: None, written_type, declaration });
        }
        for name in names {
            slots.push(Slot { name: Some(name), written_type, declaration });
        }
    }
    slots
}

/// A signature does not tell a pointer from what it points to, and neither does the evaluator.
fn slot_type(lowering: &mut Lowering<'_>, slot: &Slot<'_>) -> Expr {
    expression(lowering, without_pointer(slot.written_type))
}

fn slot_types(lowering: &mut Lowering<'_>, function: Node<'_>, list_name: &str) -> Expr {
    let types = slots(function, list_name).iter().map(|slot| slot_type(lowering, slot)).collect();
    Expr::new(ExprKind::List(types), lowering.span(function))
}

pub(super) fn function_type(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let lists = vec![slot_types(lowering, node, "parameters"), slot_types(lowering, node, "result")];
    Expr::operation(types::FUNCTION, lists, lowering.span(node))
}

fn type_parameters(lowering: &Lowering<'_>, node: Node<'_>) -> Vec<Name> {
    let declarations = node.child_by_field_name("type_parameters").map(children).unwrap_or_default();
    let names = declarations.into_iter().flat_map(|declaration| fields(declaration, "name"));
    names.map(|name| lowering.source(name).into()).collect()
}

pub(super) fn function(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let mut function = Function {
        type_parameters: type_parameters(lowering, node),
        returns: Some(slot_types(lowering, node, "result")),
        ..Function::default()
    };
    if let Some(name) = node.child_by_field_name("name") {
        function.name = Some(Spanned { kind: lowering.source(name).into(), span: lowering.span(name) });
    }
    for slot in slots(node, "parameters") {
        let is_variadic = slot.declaration.kind() == "variadic_parameter_declaration";
        let parameter = Parameter {
            pattern: slot.name.map_or(Pattern::Ignored, |name| Pattern::Name(lowering.source(name).into())),
            kind: if is_variadic { ParameterKind::Rest } else { ParameterKind::Usual },
            annotation: Some(slot_type(lowering, &slot)),
            default: None,
        };
        function.parameters.push(Spanned { kind: parameter, span: lowering.span(slot.declaration) });
    }

    let first_write = lowering.written_structs.len();
    lowering.functions += 1;
    let mut body = statements::block(lowering, node.child_by_field_name("body"));
    lowering.functions -= 1;

    // A struct is passed as a copy, which matters only where the function writes to it.
    for slot in slots(node, "receiver").into_iter().chain(slots(node, "parameters")) {
        let Some(name) = slot.name else { continue };
        let (name, span) = (lowering.source(name), lowering.span(name));
        let is_written = lowering.written_structs[first_write..].iter().any(|written| **written == *name);
        if is_written && slot.written_type.kind() != "pointer_type" {
            let copy = form(GoForm::Copy, vec![Expr::name(name, span)], span);
            function.body.push(Statement::declare(name, copy, span));
        }
    }
    declare_named_results(lowering, node, &mut function.body);
    function.body.append(&mut body);
    Expr::new(ExprKind::Function(Box::new(function)), lowering.span(node))
}

fn declare_named_results(lowering: &mut Lowering<'_>, function: Node<'_>, into: &mut Vec<Statement>) {
    let mut results = Vec::new();
    for slot in slots(function, "result") {
        let Some(name) = slot.name else { return };
        let (name, span) = (lowering.source(name), lowering.span(name));
        let zero = form(GoForm::Zero, vec![expression(lowering, slot.written_type)], span);
        into.push(Statement::declare(name, zero, span));
        results.push(Expr::name(name, span));
    }
    let Some(first) = results.first() else { return };
    let span = Span::at(first.span.start);
    let getter = returning(statements::one_or_tuple(results, span), Function::default());
    into.push(Statement::declare(NAMED_RESULTS, getter, span));
}

/// The function, with a body that returns the value.
fn returning(value: Expr, mut function: Function) -> Expr {
    let span = value.span;
    function.body = vec![Statement { kind: StatementKind::Return(value), span }];
    Expr::new(ExprKind::Function(Box::new(function)), span)
}

/// A generic type is a function that is called as soon as it has its type arguments.
fn named_type(lowering: &mut Lowering<'_>, spec: Node<'_>) -> Definition {
    let (name, span) = (lowering.field_source(spec, "name"), lowering.span(spec));
    let type_parameters = type_parameters(lowering, spec);
    let mut value = field(lowering, spec, "type");
    if let ExprKind::Class(class) = &mut value.kind {
        class.name = name.into();
        for parameter in &type_parameters {
            let keyword = Spanned { kind: parameter.clone(), span };
            class.bases.push(Argument::Keyword(keyword, Expr::name(parameter, span)));
        }
    } else if spec.kind() == "type_spec" {
        value = form(GoForm::NamedType, vec![Expr::text(name, span), value], span);
    }
    if !type_parameters.is_empty() {
        value = returning(value, Function { type_parameters, is_getter: true, ..Function::default() });
    }
    Definition { name: name.to_owned(), value, span }
}

pub(super) fn structure(lowering: &mut Lowering<'_>, node: Node<'_>) -> Expr {
    let mut class = Class::default();
    for declaration in first_child(node).map(children).unwrap_or_default() {
        let mut names: Vec<&str> =
            fields(declaration, "name").into_iter().map(|name| lowering.source(name)).collect();
        let mut kind = MemberKind::Field;
        if names.is_empty() {
            // `pkg.Paging[T]` is the field `Paging`.
            let written = lowering.field_source(declaration, "type");
            names.extend(written.split('[').next().and_then(|name| name.rsplit('.').next()));
            kind = MemberKind::Embedded;
        }
        for name in names {
            let annotation = Some(field(lowering, declaration, "type"));
            let tag = declaration.child_by_field_name("tag");
            let docstring =
                tag.map(|tag| Spanned { kind: string(lowering, tag).into(), span: lowering.span(tag) });
            let member = Member { name: name.into(), annotation, value: None, kind, docstring };
            class.members.push(Spanned { kind: member, span: lowering.span(declaration) });
        }
    }
    Expr::new(ExprKind::Class(Box::new(class)), lowering.span(node))
}

/// A constant with no value repeats the expression before it, with the next `iota`.
fn constants(lowering: &mut Lowering<'_>, node: Node<'_>) -> Vec<Definition> {
    let (mut definitions, mut values) = (Vec::new(), Vec::new());
    for (position, spec) in specs(node).into_iter().enumerate() {
        let span = lowering.span(spec);
        if let Some(list) = spec.child_by_field_name("value") {
            values = children(list);
        }
        for (name, &written) in fields(spec, "name").into_iter().zip(&values) {
            lowering.iota = position;
            let value = expression(lowering, written);
            definitions.push(Definition { name: lowering.source(name).to_owned(), value, span });
        }
    }
    definitions
}

/// What the `//go:embed` on the line before a variable names.
fn embedded_name<'s>(lowering: &Lowering<'s>, spec: Node<'_>) -> Option<&'s str> {
    let (earlier_lines, _) = lowering.text.get(..spec.start_byte())?.rsplit_once('\n')?;
    let line = earlier_lines.trim_end().rsplit('\n').next()?;
    Some(line.trim().strip_prefix("//go:embed ")?.trim_matches([' ', '"']))
}

fn variables(lowering: &mut Lowering<'_>, spec: Node<'_>) -> Vec<Definition> {
    let span = lowering.span(spec);
    let names = fields(spec, "name");
    let values = spec.child_by_field_name("value").map(children).unwrap_or_default();
    let is_in_function = lowering.functions > 0;
    let mut definitions = Vec::new();
    for (position, &name) in names.iter().enumerate() {
        let value = match values[..] {
            [] if is_in_function => form(GoForm::Zero, vec![field(lowering, spec, "type")], span),
            [] => match embedded_name(lowering, spec) {
                Some(name) => form(GoForm::EmbeddedFile, vec![Expr::text(name, span)], span),
                None => form(GoForm::Unset, vec![field(lowering, spec, "type")], span),
            },
            // A switch of a package may have any value by the time that it is read.
            [only] if !is_in_function && matches!(only.kind(), "true" | "false") => {
                Expr::operation("variable", vec![expression(lowering, only)], span)
            }
            [only] if names.len() > 1 => {
                let results = statements::several_results(lowering, only);
                form(GoForm::Index, vec![results, Expr::number(position as f64, span)], span)
            }
            _ => match values.get(position) {
                Some(&value) => statements::assigned_value(lowering, value),
                None => continue,
            },
        };
        definitions.push(Definition { name: lowering.source(name).to_owned(), value, span });
    }
    definitions
}
