//! Telling that code registers MCP tools, in the languages that are not read.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::signs;
use crate::files::{file_name, has_extension};

pub struct OtherLanguage {
    pub name: &'static str,
    extensions: &'static [&'static str],
    /// The files that name a project's dependencies. `*` stands for the name of their folder.
    manifests: &'static [&'static str],
    /// How its MCP libraries register a tool.
    registration: LazyLock<Option<Regex>>,
}

const JVM_MANIFESTS: &[&str] = &["pom.xml", "build.gradle", "build.gradle.kts", "gradle/libs.versions.toml"];
const JVM_REGISTRATION: &str = r"(?m-u)^\s*@(Mcp)?Tool\b|\b(Sync|Async)Tool(Specification|Registration)\b|\baddTools?\s*\(|\bRegisteredTool\(";

static LANGUAGES: [OtherLanguage; 6] = [
    OtherLanguage {
        name: "Java",
        extensions: &["java"],
        manifests: JVM_MANIFESTS,
        registration: LazyLock::new(|| Regex::new(JVM_REGISTRATION).ok()),
    },
    OtherLanguage {
        name: "Kotlin",
        extensions: &["kt"],
        manifests: JVM_MANIFESTS,
        registration: LazyLock::new(|| Regex::new(JVM_REGISTRATION).ok()),
    },
    OtherLanguage {
        name: "C#",
        extensions: &["cs"],
        manifests: &["*.csproj", "Directory.Packages.props", "Directory.Build.props"],
        registration: LazyLock::new(|| {
            Regex::new(r"(?-u)[\[,]\s*McpServerTool\b|\bMcpServerTool\.Create\(|\.WithListToolsHandler\(")
                .ok()
        }),
    },
    OtherLanguage {
        name: "Rust",
        extensions: &["rs"],
        manifests: &["Cargo.toml"],
        registration: LazyLock::new(|| {
            let pattern = r"(?m-u)^\s*#\[(\w+::)*(mcp_)?tool(_router|_box)?\s*[(\]]|^\s*impl\b.*\bServerHandler for\b[\s\S]*\bfn list_tools\b";
            Regex::new(pattern).ok()
        }),
    },
    OtherLanguage {
        name: "Ruby",
        extensions: &["rb"],
        manifests: &["Gemfile", "Gemfile.lock", "*.gemspec"],
        registration: LazyLock::new(|| {
            let pattern = r"(?m-u)^\s*class .*<\s*(::)?(MCP::Tool|FastMcp::Tool|ActionTool::Base|ActionMCP::Tool)\b|\bMCP::Tool\.define\b|\.(define_tool|register_tools?)\b";
            Regex::new(pattern).ok()
        }),
    },
    OtherLanguage {
        name: "PHP",
        extensions: &["php"],
        manifests: &["composer.json"],
        registration: LazyLock::new(|| {
            Regex::new(r"(?m-u)^\s*#\[McpTool\b|->(addTool|withTool)\(|^use Laravel\\Mcp\\Server\\Tool;").ok()
        }),
    },
];

static MCP: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("(?i-u)mcp|modelcontextprotocol").ok());

/// Whether a manifest or a source file has anything to do with MCP.
pub fn mentions_mcp(text: &[u8]) -> bool {
    MCP.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

impl OtherLanguage {
    /// `None` for a test or an installed package, too.
    pub fn of(path: &str) -> Option<&'static Self> {
        let language = LANGUAGES.iter().find(|language| has_extension(path, language.extensions))?;
        let is_test_folder = |folder: &str| folder == "spec" || folder.ends_with("Tests");
        if signs::declares_no_tools(path) || path.split('/').any(is_test_folder) {
            return None;
        }
        Some(language)
    }

    /// The paths of the manifests that a folder may have.
    pub fn manifests_in(&self, folder: &str) -> impl Iterator<Item = String> {
        let names = self.manifests.iter().map(|name| name.replace('*', file_name(folder)));
        names.map(|name| super::project::join(folder, &name))
    }

    /// A C# project file or a gemspec is usually named after its folder, and need not be.
    pub fn has_freely_named_manifests(&self) -> bool {
        self.manifests.iter().any(|name| name.starts_with('*'))
    }

    pub fn is_freely_named_manifest(&self, path: &str) -> bool {
        self.manifests.iter().filter_map(|name| name.strip_prefix('*')).any(|ending| path.ends_with(ending))
    }

    /// `subject` says what the file has to do with tools.
    pub fn notice(&self, subject: &str) -> String {
        let advice = "To compare them, commit what `toolwatch snapshot -o tools.yaml -- COMMAND` writes";
        format!("{subject}, and toolwatch does not read {}. {advice}", self.name)
    }

    pub fn has_registration(&self, text: &[u8]) -> bool {
        self.registration.as_ref().is_some_and(|pattern| pattern.is_match(text))
    }
}
