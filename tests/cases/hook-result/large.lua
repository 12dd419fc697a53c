function render(ctx)
  return string.rep("word ", 500)
end
