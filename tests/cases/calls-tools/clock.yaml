regions:
  clock:
    seed: {tools: [current_time]}
