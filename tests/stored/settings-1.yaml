# Every key and spelling of format 1. Later releases must read this file as it is.
$schema: ./toolwatch.schema.json
base: main
exclude: [fixtures/**, "*.snap.json", vendor/]
rules: {type-widened: additive, description-edited: off, optional-param-added: risky}
rename-confidence: 0.99
accept:
  - tools.json tool-removed legacy_search -- unused since March
  - ./tools.json param-removed search page
  - '"my tools.json" tool-removed "old search" -- see: the plan'
