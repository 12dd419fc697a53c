regions:
  notes:
    budget: 100
    kind: pinned
