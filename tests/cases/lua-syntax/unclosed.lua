function render(ctx)
  for _, entry in ipairs(ctx.entries) do
    print(entry.content)
  return ""
end
