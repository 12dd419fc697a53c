regions:
  source:
    seed:
      glob: **/*.py
