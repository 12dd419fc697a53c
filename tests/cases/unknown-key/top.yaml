region:
  notes:
