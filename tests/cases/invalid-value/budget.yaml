regions:
  a: {budget: 0}
  b: {budget: 150%}
  c: {budget: 0.25}
  d: {budget: 2k}
  e:
    budget:
