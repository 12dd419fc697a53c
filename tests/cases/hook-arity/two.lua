function render(ctx)
  return ""
end

function on_write(region, entry)
  return true
end
