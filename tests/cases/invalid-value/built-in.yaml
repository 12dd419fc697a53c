regions:
  notes:
tools:
  read_file: {script: tool.lua}
  count: {script: tool.lua, parameters: {type: map}}
