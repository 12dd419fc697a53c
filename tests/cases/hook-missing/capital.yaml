regions:
  notes:
    kind: custom
    script: capital.lua
    budget: 200
