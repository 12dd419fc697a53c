regions:
  notes:
    kind: custom
    script: two.lua
    budget: 200
