# Runs when someone presses Draft. What pager dispatches reaches the shell only
# through the environment: never write an expression into a run line.
name: Draft a reply
on:
  repository_dispatch:
    types: [pager-draft]
permissions:
  contents: read
jobs:
  draft:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      PAGER_URL: ${{ vars.PAGER_URL }}
      ITEM: ${{ github.event.client_payload.item }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/pager
        with:
          repository: ${{ vars.PAGER_SOURCE }}
          ref: ${{ vars.PAGER_REF }}
      # This step reads strangers' text, so it does not get the secret.
      - name: Write the draft
        env:
          REPO: ${{ github.event.client_payload.repo }}
          NUMBER: ${{ github.event.client_payload.number }}
          PULL: ${{ github.event.client_payload.pull }}
        run: bash scripts/draft.sh > "$RUNNER_TEMP/reply.md"
      - name: Put it on the card
        env:
          PAGER_CONTROL_SECRET: ${{ secrets.PAGER_CONTROL_SECRET }}
        run: pager answer draft --item "$ITEM" < "$RUNNER_TEMP/reply.md"
      - name: Bring the buttons back
        if: failure()
        env:
          PAGER_CONTROL_SECRET: ${{ secrets.PAGER_CONTROL_SECRET }}
        run: echo "No draft. See $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" | pager answer failed --item "$ITEM"
