"""What touches the machine: paths, processes, the sandbox, git and trust."""
