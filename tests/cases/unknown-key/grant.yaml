security: {allow_env_vars: [GITHUB_TOKEN]}
regions:
  notes:
