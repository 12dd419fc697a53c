function run(args)
  return "done"
end
