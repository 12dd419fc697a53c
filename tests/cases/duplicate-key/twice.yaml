regions:
  notes:
    budget: 100
    kind: temporary
    budget: 200
