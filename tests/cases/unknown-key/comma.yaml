regions:
  rules:
    seed: {literal: Be brief, be kind, and cite lines}
