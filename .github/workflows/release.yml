name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash # With pipefail, unlike the default.

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write # To make the release.
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # Go and goreleaser both read the tags.
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.26.x"
          cache: false # What is published is built from source alone.
      - name: Check that the command knows its version, and runs
        run: |
          go build -trimpath -o "$RUNNER_TEMP/pbnb" ./cmd/pbnb
          cd "$RUNNER_TEMP"
          diff <(./pbnb version) <(echo "pbnb $GITHUB_REF_NAME")
          ./pbnb demo
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: "~> v2"
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
