# A job that goes on only after a press in the chat. Copy the gate into any workflow.
name: Gated job
on:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  migrate:
    runs-on: ubuntu-latest
    timeout-minutes: 70
    env:
      PAGER_URL: ${{ vars.PAGER_URL }}
      PAGER_CONTROL_SECRET: ${{ secrets.PAGER_CONTROL_SECRET }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/pager
        with:
          repository: ${{ vars.PAGER_SOURCE }}
          ref: ${{ vars.PAGER_REF }}
      - name: Wait for a yes
        run: test "$(pager ask --timeout 1h 'Run the migration?' yes no)" = yes
      - name: Do the work, and report
        run: echo "Nothing was migrated; this is the example's job." | pager report --title Migration
