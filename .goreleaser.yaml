version: 2
project_name: pager

builds:
  - main: ./cmd/pager
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/pager/pager/internal/app.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets:
      - linux_amd64
      - linux_arm64
      - linux_arm_6 # runs on every Raspberry Pi
      - darwin_amd64
      - darwin_arm64
      - windows_amd64

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - pager.example.toml
      - deploy/pager.service
      - docs
      - examples

checksum:
  name_template: checksums.txt

# The project has no home to publish to yet.
release:
  disable: true
