regions:
  source:
  chat: {kind: compacting}
  past: {kind: compact_history, source_region: caht}
stages:
  report: {hide: [sources], clear: [scratch]}
