local json = require("json")

function render(ctx)
  return ""
end
