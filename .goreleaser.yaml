# Run by `.ci/release build`; see docs/releasing.md. A release is a snapshot with
# a given version, because its tag can be made only once the hashes are known.
# Nothing of the commit, the clock or the machine goes into an archive.
version: 2
project_name: a3s-action

snapshot:
  version_template: '{{ envOrDefault "A3S_RELEASE" "0.0.0-snapshot" }}'

builds:
  - &build
    id: a3s-action
    main: ./cmd/a3s-action
    binary: a3s-action
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "1767225600" # 2026-01-01; builds_info's mtime has no effect
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X a3s-action/internal/version.release={{ .Version }}"]
  - <<: *build
    id: a3s
    main: ./cmd/a3s
    binary: a3s

archives:
  - &archive
    id: a3s-action
    ids: [a3s-action]
    # The form of A3S Code's releases, so that one installer serves both.
    name_template: >-
      {{ .Binary }}-v{{ .Version }}-
      {{- if eq .Arch "amd64" }}x86_64{{ else }}aarch64{{ end }}-
      {{- if eq .Os "linux" }}unknown-linux-gnu
      {{- else if eq .Os "darwin" }}apple-darwin
      {{- else }}pc-windows-msvc{{ end }}
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info: { owner: root, group: root, mode: 0755 }
    files:
      - src: LICENSE
        info: { owner: root, group: root, mode: 0644, mtime: "2026-01-01T00:00:00Z" }
  - <<: *archive
    id: a3s
    ids: [a3s]

checksum:
  name_template: checksums.txt
