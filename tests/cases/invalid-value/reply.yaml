model: {window: 1000, reply: 1000}
regions:
  notes: {min_tokens: 20, max_tokens: 10}
