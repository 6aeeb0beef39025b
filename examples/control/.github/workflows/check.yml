# A quiet chat looks the same whether all is well or pager is dead. This asks once
# a day, and GitHub mails you when it fails.
name: Daily check
on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  check:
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
      - name: Ask pager whether it is well
        env:
          PAGER_URL: ${{ vars.PAGER_URL }}
          PAGER_HEALTH_TOKEN: ${{ secrets.PAGER_HEALTH_TOKEN }}
        run: pager check
