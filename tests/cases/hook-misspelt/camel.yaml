regions:
  notes:
    kind: custom
    script: camel.lua
    budget: 200
