regions:
  notes:
    kind: custom
    scrpt: notes.lua
