function Render(ctx)
  return ""
end
