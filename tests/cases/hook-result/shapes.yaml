regions:
  notes:
    kind: custom
    script: shapes.lua
    budget: 200
