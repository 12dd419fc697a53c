regions:
  docs:
    seed: {files: ["docs\guide.md"]}
