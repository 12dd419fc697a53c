regions:
  docs:
    seed: README.md
    required: true
  source:
    seed: src/*.py
  diff:
    seed: input
  notes:
    seed: {files: README.md}
