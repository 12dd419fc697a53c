regions:
  plan:
    required: true
