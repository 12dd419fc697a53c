function render(ctx)
  return ""
end

function onWrite(ctx)
  return true
end

local function on_overflow(ctx)
  return {}
end
