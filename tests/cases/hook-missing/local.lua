local function render(ctx)
  return ""
end
