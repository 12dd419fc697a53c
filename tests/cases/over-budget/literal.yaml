model: {window: 40}
regions:
  rules:
    seed:
      literal: Answer briefly, and cite the lines that you rely on.
    budget: 10
stages:
  scan:
    instructions: |
      Read every file from its first line to its last one.
      Read every file from its first line to its last one.
      Read every file from its first line to its last one.
