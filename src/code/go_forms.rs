//! What Go has that the other languages lack. `lower/go` writes these forms, and `eval/go` computes them.

/// Each form says what its operands are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GoForm {
    /// An import: its path.
    Package,
    /// `type Name Other`, where `Other` is no struct: the name and the other type.
    NamedType,
    /// The receiver's type, and the function.
    Method,
    /// `of.name`: the value, and the name as a text.
    Select,
    /// `of[key]` or `generic[A, B]`: the value, then each index.
    Index,
    /// A call or a conversion: the callee, then the arguments.
    Call,
    /// `return a, b`: the values.
    Tuple,
    /// The results of a call as a list: the call.
    Results,
    /// `value, ok := table[key]`: the table and the key.
    LookUp,
    /// The `ok` of `value.(T)`: the value and the type.
    HasType,
    /// `value == nil`: the value.
    IsNil,
    /// `T{…}`: the type, which is undefined where it is left out, then the elements.
    Composite,
    /// An element of a composite literal: its key and its value.
    Keyed,
    /// `&value`: the value.
    Address,
    /// `*pointer`: the pointer.
    Dereference,
    /// `*pointer = value`: the pointer and the value.
    StoreThrough,
    /// A struct is copied when it is assigned or passed: the value.
    Copy,
    /// A variable that is declared without a value: its type.
    Zero,
    /// As `Zero`, for a variable of a package, which any function may set.
    Unset,
    /// A variable under `//go:embed`: what that names.
    EmbeddedFile,
    /// What `for _, value := range` meets: the collection.
    Values,
    /// What `for key, value := range` meets: the collection.
    Pairs,
}

/// A type that is no struct is an operation with one of these names.
pub mod types {
    /// The type that it points to.
    pub const POINTER: &str = "pointer type";
    /// The type of its items.
    pub const SLICE: &str = "slice type";
    /// The type of its items, then its length if that is written.
    pub const ARRAY: &str = "array type";
    /// The types of its keys and its values.
    pub const MAP: &str = "map type";
    /// A list of its parameters' types, and one of its results' types.
    pub const FUNCTION: &str = "function type";
    pub const INTERFACE: &str = "interface type";
    pub const CHANNEL: &str = "channel type";
}
