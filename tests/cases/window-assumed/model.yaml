model: {name: gpt-5.5}
regions:
  notes:
