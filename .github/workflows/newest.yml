# Fails when a new release of a package on the scoreboard changes a verdict.
name: newest

on:
  schedule:
    - cron: "23 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  scoreboard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          # What follows runs third-party code that nobody has looked at.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: "24"
      # The scoreboard takes the network away from what it runs, with a user namespace.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install uv .
      - run: python conformance/third_party/scoreboard.py --newest
