regions:
  - notes
