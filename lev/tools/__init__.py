"""Built-in, script and MCP tools, behind one gate."""
