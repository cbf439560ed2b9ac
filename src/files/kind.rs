//! What kind of file a path names. Every other module asks here, and none looks at extensions to decide it.

use super::file_name;
use crate::syntax::MARKDOWN_EXTENSIONS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    Yaml,
    Json,
    Toml,
    /// A page of text whose front matter is data.
    Markdown,
    /// Any other page of text. Those often quote tool definitions, and may by chance parse as YAML.
    Prose,
    /// A record of runs, such as JSON Lines.
    Log,
    /// Source code in a language whose tools are read.
    Code(Language),
    /// Source code in any other language.
    OtherCode,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    /// Also JavaScript.
    TypeScript,
    Go,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::TypeScript => "typescript",
            Self::Go => "go",
        }
    }
}

const OTHER_CODE_EXTENSIONS: &[&str] = &[
    "pyi", "ipynb", "vue", "svelte", "astro", "rs", "java", "kt", "kts", "scala", "groovy", "gradle", "cs",
    "fs", "vb", "c", "h", "cc", "cpp", "cxx", "hpp", "m", "mm", "swift", "dart", "zig", "rb", "php", "pl",
    "lua", "r", "jl", "ex", "exs", "erl", "hs", "ml", "clj", "nim", "sh", "bash", "zsh", "fish", "ps1",
    "bat", "sql", "tf", "nix", "proto", "css", "scss", "mk",
];

impl SourceKind {
    pub fn of(path: &str) -> Self {
        let name = file_name(path);
        if matches!(name, "Makefile" | "Dockerfile" | "justfile") {
            return Self::OtherCode;
        }
        let Some((_, extension)) = name.rsplit_once('.') else { return Self::Other };
        match extension.to_ascii_lowercase().as_str() {
            "yaml" | "yml" => Self::Yaml,
            "json" | "jsonc" => Self::Json,
            "toml" => Self::Toml,
            other if MARKDOWN_EXTENSIONS.contains(&other) => Self::Markdown,
            "rst" | "adoc" => Self::Prose,
            "jsonl" | "ndjson" | "agentlog" | "traj" | "log" | "har" => Self::Log,
            "py" => Self::Code(Language::Python),
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => Self::Code(Language::TypeScript),
            "go" => Self::Code(Language::Go),
            other if OTHER_CODE_EXTENSIONS.contains(&other) => Self::OtherCode,
            _ => Self::Other,
        }
    }

    /// Whether the whole file is parsed as data.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Yaml | Self::Json | Self::Toml)
    }

    pub fn is_prose(self) -> bool {
        matches!(self, Self::Markdown | Self::Prose)
    }

    /// Any other file is searched for tools. A page of text only quotes them, except in its front matter.
    pub fn only_quotes_tools(self) -> bool {
        self == Self::Prose
    }

    /// In any language.
    pub fn is_code(self) -> bool {
        matches!(self, Self::Code(_) | Self::OtherCode)
    }

    pub fn language(self) -> Option<Language> {
        match self {
            Self::Code(language) => Some(language),
            _ => None,
        }
    }

    pub fn may_hold_calls(self) -> bool {
        matches!(self, Self::Yaml | Self::Json | Self::Log)
    }
}
