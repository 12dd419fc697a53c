function render(ctx)
  if #ctx.entries != 0 then return "some" end
end
