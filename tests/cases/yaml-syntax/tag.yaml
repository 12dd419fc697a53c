regions:
  source:
    description: !important
