#!/usr/bin/env bash
# Prints a reply to $REPO#$NUMBER, of 3,000 characters at most. $PULL is "true"
# for a pull request. Replace this with your own command, such as an agent that
# reads `gh issue view "$NUMBER" --repo "$REPO" --comments`.
set -euo pipefail

if [ "$PULL" = true ]; then
  printf 'Thank you for the pull request to %s. It is in line for a review.\n' "$REPO"
else
  printf 'Thank you for opening #%s. Which version of %s is this with, and how can we reproduce it?\n' "$NUMBER" "$REPO"
fi
