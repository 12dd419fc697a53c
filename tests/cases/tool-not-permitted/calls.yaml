regions:
  facts:
    seed: {tools: [git_log, time__get_current_time]}
mcp_servers:
  time: {command: mcp-server-time}
tool_permissions:
  git_*: deny
