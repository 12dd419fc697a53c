function render(ctx)
  while true do end
end

function on_write(ctx)
  return string.rep(ctx.entry.content, 1e8)
end
