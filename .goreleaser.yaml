# The binaries of a release. See "Releasing" in docs/contributing.md.
version: 2
project_name: pbnb

before:
  hooks:
    - bash .ci/licences .licences

builds:
  - main: ./cmd/pbnb
    env:
      - CGO_ENABLED=0
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # Go itself takes the version from the tag, for "pbnb version", reports and saved rules.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  # With no version in its name, the latest archive always has the same address.
  - name_template: "{{ .ProjectName }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - THIRD_PARTY_NOTICES.md
      - src: .licences/**/*
        dst: licences

checksum:
  name_template: checksums.txt

release:
  github:
    owner: pbnb
    name: pbnb
  prerelease: auto
  header: See [the changelog](https://github.com/pbnb/pbnb/blob/{{ .Tag }}/CHANGELOG.md).

changelog:
  disable: true
