//! What a framework, or the rest of a file, says about how to read a tool that does not say it itself.

/// Whether a parameter with no flag is required.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Unmarked {
    #[default]
    Unknown,
    Optional,
    Required,
    /// Required unless it has a default. The framework has no flag.
    RequiredWithoutDefault,
}

#[derive(Clone, Copy, Default)]
pub struct Convention {
    pub(super) unmarked: Unmarked,
    /// Whether a tool that states no parameters may still have some.
    pub(super) may_omit_parameters: bool,
    /// The position in `keys::FLAGS` of the flag that the file uses.
    pub(super) flag: u8,
}

impl Convention {
    /// For a file that only names and describes its tools.
    pub(super) const MANIFEST: Self = Self { may_omit_parameters: true, ..Self::of(Unmarked::Unknown) };

    pub(super) const fn of(unmarked: Unmarked) -> Self {
        Self { unmarked, may_omit_parameters: false, flag: 0 }
    }
}
