regions:
  rules:
    seed:
      literal: Note: be brief
