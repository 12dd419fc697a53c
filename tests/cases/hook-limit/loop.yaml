regions:
  notes:
    kind: custom
    script: loop.lua
    budget: 200
