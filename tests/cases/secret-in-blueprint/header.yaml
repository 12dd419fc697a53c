regions:
  notes:
mcp_servers:
  tracker:
    url: https://tracker.example/mcp
    headers:
      Authorization: Bearer made-up-value-0123456789
