regions:
  rules:
    description: "Be brief
    budget: 100
