function on_write(ctx)
  return true
end
