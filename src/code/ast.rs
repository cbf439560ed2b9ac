//! The small language that Python, TypeScript and Go are lowered to. It has what declaring a tool needs.
//!
//! Hashes leave spans out, so that two layouts of the same code hash alike.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use super::go_forms::GoForm;
use crate::files::{Language, Source};
use crate::text::Span;

pub type Name = Box<str>;

/// The name of a class's constructor, in every language.
pub const CONSTRUCTOR: &str = "__init__";

/// One file, lowered.
pub struct Module {
    pub source: Arc<Source>,
    pub language: Language,
    pub body: Vec<Statement>,
    /// What the parser could not read.
    pub errors: Vec<Span>,
    /// Every use of a variable, in the order of the text.
    pub name_uses: Vec<Span>,
    /// The module's variables that its functions assign to. Their first value need not last.
    pub reassigned: Vec<Name>,
    /// The offsets of the words that suggest tools, in order.
    pub signs: Vec<usize>,
}

/// What reflection shows of a module's public functions, classes and tables, as hashes.
#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    pub signatures: BTreeSet<u64>,
    pub docstrings: BTreeSet<u64>,
}

impl Outline {
    /// The hashes of a signature are among those of the same signature with a further optional parameter.
    fn add_signature(&mut self, function: &Function) {
        let parameters = function.parameters.iter().map(|parameter| &parameter.kind);
        let required: Vec<&Parameter> =
            parameters.clone().filter(|parameter| parameter.default.is_none()).collect();
        self.signatures.insert(hash_of((&function.name, required)));
        self.signatures.extend(parameters.map(|parameter| hash_of((&function.name, parameter))));
    }
}

fn hash_of(code: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(code)
}

impl Module {
    pub fn has_signs_in(&self, span: Span) -> bool {
        let first = self.signs.partition_point(|&offset| offset < span.start);
        self.signs.get(first).is_some_and(|&offset| offset < span.end)
    }

    pub fn outline(&self) -> Outline {
        let mut outline = Outline::default();
        let mut open = Vec::new();
        for statement in &self.body {
            if let StatementKind::Expr(Expr { kind: ExprKind::Assign { value, .. }, .. }) = &statement.kind {
                open.push(&**value);
            }
        }
        while let Some(expr) = open.pop() {
            match &expr.kind {
                ExprKind::Decorate(_, target) => open.push(target),
                ExprKind::Class(class) => {
                    open.extend(class.members.iter().filter_map(|member| member.kind.value.as_ref()))
                }
                ExprKind::Function(function)
                    if function.name.as_ref().is_none_or(|name| !name.kind.starts_with('_')) =>
                {
                    outline.add_signature(function);
                    outline.docstrings.insert(hash_of(&function.docstring));
                }
                ExprKind::Object(_) | ExprKind::List(_) => _ = outline.signatures.insert(hash_of(expr)),
                _ => {}
            }
        }
        outline
    }

    pub fn names_used_in(&self, span: Span) -> impl Iterator<Item = &str> {
        let first = self.name_uses.partition_point(|used| used.start < span.start);
        let inside = self.name_uses[first..].iter().take_while(move |used| used.end <= span.end);
        inside.map(|used| used.of(self.source.text()))
    }
}

/// A piece of code with its place.
pub struct Spanned<T> {
    pub kind: T,
    pub span: Span,
}

impl<T: Hash> Hash for Spanned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
    }
}

pub type Expr = Spanned<ExprKind>;
pub type Statement = Spanned<StatementKind>;

#[derive(Hash)]
pub enum ExprKind {
    Undefined,
    Null,
    Bool(bool),
    /// The bits of an `f64`.
    Number(u64),
    Text(Box<str>),
    /// Parts that are joined as text.
    Template(Vec<Expr>),
    Name(Name),
    /// Also a tuple or a set.
    List(Vec<Expr>),
    Object(Vec<Property>),
    /// `*items` or `...items`, in a list or among arguments.
    Spread(Box<Expr>),
    Attribute(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    /// Also `new`.
    Call(Box<Expr>, Vec<Argument>),
    /// A decorator, and what it is applied to.
    Decorate(Box<Expr>, Box<Expr>),
    Function(Box<Function>),
    Class(Box<Class>),
    /// What the base classes of the current method's class have.
    Super,
    /// The module with this specifier, as `require` gives it.
    Require(Box<str>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    /// The condition, the value if it holds, and the value if not.
    Conditional(Box<[Expr; 3]>),
    /// Gives the value. With `declares`, names are bound in the current scope and not looked for further out.
    Assign {
        target: Box<Pattern>,
        value: Box<Expr>,
        declares: bool,
    },
    /// An operation that the evaluator may not know, by name, with its operands.
    Operation(Box<str>, Vec<Expr>),
    /// What only Go has, with its operands.
    Go(GoForm, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    ShiftLeft,
    /// Also a union of types, and a merge of dicts.
    BitOr,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    And,
    Or,
    /// `??`
    OrIfNull,
}

/// With no key, the value is spread.
#[derive(Hash)]
pub struct Property {
    pub key: Option<Expr>,
    pub value: Expr,
}

#[derive(Hash)]
pub enum Argument {
    Positional(Expr),
    Keyword(Spanned<Name>, Expr),
    /// `**options`
    Keywords(Expr),
}

/// What a value is assigned to.
#[derive(Hash)]
pub enum Pattern {
    Name(Name),
    /// An attribute or an index.
    Place(Expr),
    List(Vec<Pattern>),
    /// A pattern with no key takes the remaining entries.
    Object(Vec<(Option<Name>, Pattern)>),
    WithDefault(Box<Pattern>, Expr),
    /// The remaining items of a list.
    Rest(Box<Pattern>),
    Ignored,
}

#[derive(Hash)]
pub enum StatementKind {
    Expr(Expr),
    /// Binds `name` to a module, or to one of its members.
    Import {
        name: Name,
        specifier: Box<str>,
        member: Option<Name>,
    },
    /// As `Import`, for a name that is only used as a type. That does not run the module.
    ImportType {
        name: Name,
        specifier: Box<str>,
        member: Option<Name>,
    },
    /// Binds `name` to a value that is computed when it is first used, as a Go package does.
    Define {
        name: Name,
        value: Expr,
    },
    /// Runs a module and binds nothing.
    Load(Box<str>),
    /// `from m import *` and `export * from "m"`.
    ImportAll(Box<str>),
    Export {
        name: Name,
        variable: Name,
    },
    If {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    For {
        item: Pattern,
        items: Expr,
        body: Vec<Statement>,
    },
    While {
        condition: Expr,
        body: Vec<Statement>,
        step: Option<Expr>,
    },
    /// Statements with a scope of their own.
    Block(Vec<Statement>),
    Return(Expr),
    Throw,
    Break,
    Continue,
}

#[derive(Default, Hash)]
pub struct Function {
    /// `None` for a lambda.
    pub name: Option<Spanned<Name>>,
    /// What the body calls the object whose method it is: `self`, `this`.
    pub receiver: Option<Name>,
    /// Only Go keeps these.
    pub type_parameters: Vec<Name>,
    pub parameters: Vec<Spanned<Parameter>>,
    pub returns: Option<Expr>,
    pub docstring: Option<Spanned<Box<str>>>,
    pub body: Vec<Statement>,
    /// It is called when it is read, as a Python property is.
    pub is_getter: bool,
    pub is_async: bool,
}

#[derive(Hash)]
pub struct Parameter {
    pub pattern: Pattern,
    pub kind: ParameterKind,
    pub annotation: Option<Expr>,
    pub default: Option<Expr>,
}

impl Parameter {
    pub fn name(&self) -> Option<&str> {
        match &self.pattern {
            Pattern::Name(name) => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ParameterKind {
    Usual,
    KeywordOnly,
    /// `*args`
    Rest,
    /// `**kwargs`
    KeywordRest,
}

#[derive(Default, Hash)]
pub struct Class {
    pub name: Name,
    /// The base classes, and keywords such as `total=False`.
    pub bases: Vec<Argument>,
    pub docstring: Option<Spanned<Box<str>>>,
    pub members: Vec<Spanned<Member>>,
}

#[derive(Hash)]
pub struct Member {
    pub name: Name,
    pub annotation: Option<Expr>,
    pub value: Option<Expr>,
    pub kind: MemberKind,
    /// A string right after a Python field, which pydantic can be told to use as its description. In Go, the
    /// field's tag.
    pub docstring: Option<Spanned<Box<str>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MemberKind {
    /// One value for the class and its instances. A function is bound to the instance.
    Shared,
    /// One value. A function is bound to the class.
    Static,
    /// Evaluated for each instance, with `this`.
    Field,
    /// A field of a Go struct that is written as a type alone.
    Embedded,
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span }
    }

    pub fn number(number: f64, span: Span) -> Self {
        Self::new(ExprKind::Number(number.to_bits()), span)
    }

    pub fn text(text: &str, span: Span) -> Self {
        Self::new(ExprKind::Text(text.into()), span)
    }

    pub fn name(name: &str, span: Span) -> Self {
        Self::new(ExprKind::Name(name.into()), span)
    }

    pub fn attribute(self, name: &str, span: Span) -> Self {
        Self::new(ExprKind::Attribute(Box::new(self), name.into()), span)
    }

    pub fn call(self, arguments: Vec<Expr>, span: Span) -> Self {
        let arguments = arguments.into_iter().map(Argument::Positional).collect();
        Self::new(ExprKind::Call(Box::new(self), arguments), span)
    }

    pub fn binary(operator: Operator, left: Expr, right: Expr, span: Span) -> Self {
        Self::new(ExprKind::Binary(operator, Box::new(left), Box::new(right)), span)
    }

    pub fn operation(name: &str, operands: Vec<Expr>, span: Span) -> Self {
        Self::new(ExprKind::Operation(name.into(), operands), span)
    }

    pub fn assign(target: Pattern, value: Expr, declares: bool, span: Span) -> Self {
        Self::new(ExprKind::Assign { target: Box::new(target), value: Box::new(value), declares }, span)
    }

    pub fn into_statement(self) -> Statement {
        Statement { span: self.span, kind: StatementKind::Expr(self) }
    }
}

impl Statement {
    pub fn declare(name: &str, value: Expr, span: Span) -> Self {
        Expr::assign(Pattern::Name(name.into()), value, true, span).into_statement()
    }
}
