regions:
  notes:
    seed: {rhai: seed.rhai}
