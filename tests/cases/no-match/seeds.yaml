regions:
  source:
    seed: {glob: "src/**/*.py"}
  docs:
    seed: {files: ["*.md"]}
  summary:
    seed: {lua: summary.lua}
