function render(ctx)
  return { messages = { { role = "system", content = "Hello" } } }
end

function on_write(ctx)
  return 1
end

function on_overflow(ctx)
  return { 0 }
end
