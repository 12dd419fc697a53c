regions:
  notes:
      kind: pinned
    budget: 100
