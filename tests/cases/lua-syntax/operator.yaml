regions:
  notes:
    kind: custom
    script: operator.lua
    budget: 200
