```yaml
regions:
  notes:
```
