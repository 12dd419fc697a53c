regions:
  notes:
    kind: custom
