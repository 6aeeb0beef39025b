name: Install pager
description: Builds pager from its source and puts it on the PATH.
inputs:
  repository:
    description: Where pager's source is, as owner/name.
    required: true
  ref:
    description: A commit or tag of it. Empty takes the default branch.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/checkout@v6
      with:
        repository: ${{ inputs.repository }}
        ref: ${{ inputs.ref }}
        path: .pager
        persist-credentials: false
    - uses: actions/setup-go@v6
      with:
        go-version-file: .pager/go.mod
        cache-dependency-path: .pager/go.sum
    - shell: bash
      working-directory: .pager
      run: go install ./cmd/pager
