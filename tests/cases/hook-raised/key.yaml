regions:
  notes:
    kind: custom
    script: key.lua
    budget: 200
