regions:
  rules:
    seed:
      literal: Be brief.
      command: cat RULES
