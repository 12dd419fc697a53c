regions:
  source:
    seed: {exclude: [tests]}
