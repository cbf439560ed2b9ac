# All run on every commit and take no file names: pre-commit leaves deleted files out of its list.
- id: toolwatch
  name: toolwatch
  description: Refuse a commit that breaks an LLM tool's contract. Builds toolwatch on first use.
  entry: toolwatch check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: toolwatch-system
  name: toolwatch
  description: The same, with the toolwatch that is on PATH.
  entry: toolwatch check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: toolwatch-snapshot
  name: toolwatch snapshot
  description: Refresh the snapshots of the servers in .toolwatch.yaml. Builds toolwatch on first use.
  entry: toolwatch snapshot --all
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: toolwatch-snapshot-system
  name: toolwatch snapshot
  description: The same, with the toolwatch that is on PATH.
  entry: toolwatch snapshot --all
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
