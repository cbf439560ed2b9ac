# A tag drafts a release with a binary, a wheel and a VS Code extension for each platform.
# A manual run builds the same files as artifacts, and releases nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, vscode: linux-x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, vscode: linux-arm64 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, vscode: darwin-x64 }
          - { os: macos-15, target: aarch64-apple-darwin, vscode: darwin-arm64 }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, vscode: win32-x64 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 20

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          manylinux: "2_28"
          args: --profile dist --out wheels

      # The wheel's binary, because on Linux it is built against an old C library.
      - name: Unpack, try and archive the binary
        id: binary
        env:
          TARGET: ${{ matrix.target }}
        run: |
          mkdir staged dist
          cp wheels/*.whl dist
          python -m zipfile --extract wheels/*.whl unpacked
          cp unpacked/*.data/scripts/toolwatch* README.md LICENSE staged
          binary=$(echo staged/toolwatch*)
          chmod +x "$binary"
          echo "path=$binary" >> "$GITHUB_OUTPUT"

          "$binary" demo | grep BREAKING
          version=$("$binary" --version)
          if [[ $GITHUB_REF_TYPE == tag && $version != "toolwatch ${GITHUB_REF_NAME#v}" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml makes $version."
            exit 1
          fi

          if [[ $RUNNER_OS == Windows ]]; then
            python -m zipfile --create "dist/toolwatch-$TARGET.zip" staged/*
          else
            (cd staged && tar -czf "../dist/toolwatch-$TARGET.tar.gz" -- *)
          fi

      - name: Package the VS Code extension
        working-directory: editors/vscode
        env:
          BINARY: ../../${{ steps.binary.outputs.path }}
          TARGET: ${{ matrix.vscode }}
        run: |
          npm ci --ignore-scripts
          npm run package -- --binary "$BINARY" --target "$TARGET"
          cp ./*.vsix ../../dist

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum toolwatch* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes toolwatch* SHA256SUMS
