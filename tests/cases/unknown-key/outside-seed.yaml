regions:
  source:
    glob: "*.py"
    required: true
