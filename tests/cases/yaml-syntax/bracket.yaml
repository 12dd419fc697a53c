regions:
  docs:
    seed: {files: [a.md, b.md}
    budget: 100
