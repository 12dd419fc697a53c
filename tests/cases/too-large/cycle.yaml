x-loop: &loop [*loop]
regions:
  notes:
