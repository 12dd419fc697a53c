regions:
  facts:
    seed:
      tools:
        - read_file
        - {name: read_file, args: {pth: a.md}}
        - {name: git_log, args: {count: many}}
