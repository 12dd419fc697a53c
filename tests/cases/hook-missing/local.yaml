regions:
  notes:
    kind: custom
    script: local.lua
    budget: 200
