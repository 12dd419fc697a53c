regions:
  notes:
---
regions:
  more:
