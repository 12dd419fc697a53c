regions:
  plan: {budget: 60%}
  notes: {budget: 60%}
