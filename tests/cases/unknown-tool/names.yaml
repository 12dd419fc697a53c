regions:
  clock:
    seed: {tools: [curent_time, time__now]}
tool_permissions:
  read-file: deny
