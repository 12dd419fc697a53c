- id: lev-validate
  name: lev validate
  description: Check lev blueprints and their Lua scripts.
  entry: lev validate
  language: python
  # pre-commit passes no deleted file, and a deleted script or seed file can break a blueprint.
  always_run: true
  pass_filenames: false
