# Answers Fix and free texts at once, so that nobody waits an hour for nothing.
# Replace this with jobs of your own.
name: Fix and free texts
on:
  repository_dispatch:
    types: [pager-fix, pager-text]
permissions:
  contents: read
jobs:
  decline:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/pager
        with:
          repository: ${{ vars.PAGER_SOURCE }}
          ref: ${{ vars.PAGER_REF }}
      - name: Say that there is no such job
        env:
          PAGER_URL: ${{ vars.PAGER_URL }}
          PAGER_CONTROL_SECRET: ${{ secrets.PAGER_CONTROL_SECRET }}
          ITEM: ${{ github.event.client_payload.item }}
          MESSAGE: ${{ github.event.client_payload.message }}
        run: echo "The control repository has no job for this yet." | pager answer failed --item "$ITEM" --message "${MESSAGE:-0}"
