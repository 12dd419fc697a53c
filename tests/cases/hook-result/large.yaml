regions:
  notes:
    kind: custom
    script: large.lua
    budget: 200
