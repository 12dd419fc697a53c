regions:
  rules:
    seed:
      literal: Fix issue #42 first
  fine:
    seed:
      literal: Be brief.  # a comment
  quoted:
    seed:
      literal: "Fix issue #42" #tight
stages:
  scan:
    instructions: Post it in #reviews
  bare: #empty
