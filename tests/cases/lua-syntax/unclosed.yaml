regions:
  notes:
    kind: custom
    script: unclosed.lua
    budget: 200
