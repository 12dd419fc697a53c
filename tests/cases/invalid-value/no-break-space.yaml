regions:
  notes:
    budget: 100
