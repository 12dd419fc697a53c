# The hook from .pre-commit-hooks.yaml, run from the work tree so that it checks with the code being committed.
repos:
  - repo: local
    hooks:
      - id: lev-validate
        name: lev validate
        entry: .venv/bin/lev validate --strict
        language: system
        always_run: true
        pass_filenames: false
