x-small: &small {budget: 100}
regions:
  notes: *smal
