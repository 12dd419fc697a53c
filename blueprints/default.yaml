# yaml-language-server: $schema=../schemas/blueprint.schema.json
name: default
description: Answer a question about this repository from its own files.

regions:
  rules:
    seed:
      literal: Answer from the files below, and cite their paths. Say so when they are not enough.
    budget: 200
  docs:
    seed:
      files: [README.md]
    budget: 5%
  source:
    seed:
      glob: "**/*.{py,lua,md}"
      exclude: [README.md, tests/cases]
    budget: 20%
  task:
    seed: caller_input
    description: The question.
