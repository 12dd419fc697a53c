regions:
  notes:
stages:
  scan:
  fix:
    sandbox: {write: true}
