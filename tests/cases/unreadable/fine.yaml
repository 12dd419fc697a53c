regions:
  notes:
