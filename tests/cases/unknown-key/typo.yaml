regions:
  notes:
    budgt: 100
