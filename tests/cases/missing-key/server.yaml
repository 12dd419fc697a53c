regions:
  notes:
mcp_servers:
  time: {args: [--local]}
