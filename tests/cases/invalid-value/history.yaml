regions:
  chat: {kind: temporary}
  past: {kind: compact_history, source_region: chat}
