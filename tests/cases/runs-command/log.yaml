regions:
  history:
    seed: {command: git log --oneline -20}
