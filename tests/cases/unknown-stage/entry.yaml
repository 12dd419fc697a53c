entry_stage: scna
regions:
  notes:
stages:
  scan:
  report:
