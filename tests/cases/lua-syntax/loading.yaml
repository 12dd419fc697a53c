regions:
  notes:
    kind: custom
    script: loading.lua
    budget: 200
