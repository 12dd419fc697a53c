function render(ctx)
  local lines = {}
  for i, entry in ipairs(ctx.entries) do
    lines[i] = entry.key .. ": " .. entry.content
  end
  return table.concat(lines, "\n")
end
