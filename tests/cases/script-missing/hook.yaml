regions:
  notes:
    kind: custom
    script: note.lua
    budget: 200
