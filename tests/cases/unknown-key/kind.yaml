regions:
  notes:
    max_items: 10
