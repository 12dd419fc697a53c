regions:
  docs:
    seed: {files: [../secret.txt, /etc/hostname]}
  source:
    seed: {glob: "../**/*.py"}
  notes:
    kind: custom
    script: ../notes.lua
