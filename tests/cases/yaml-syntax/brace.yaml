regions:
  source:
    seed: {glob: src/*.{py,md}}
