regions:
  rules:
    seed:
      literal: Be brief.
      exclude: [a]
      budget: 100
