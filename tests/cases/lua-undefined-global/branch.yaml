regions:
  notes:
    kind: custom
    script: branch.lua
    budget: 200
