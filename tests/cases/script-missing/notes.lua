function render(ctx)
  return ""
end
