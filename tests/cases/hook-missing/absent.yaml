regions:
  notes:
    kind: custom
    script: absent.lua
    budget: 200
