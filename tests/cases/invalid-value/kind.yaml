regions:
  conversation:
    kind: sliding-window
    max_items: 10
