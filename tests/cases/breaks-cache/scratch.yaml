regions:
  scratch: {kind: temporary, budget: 5%}
  conversation: {kind: sliding_window}
