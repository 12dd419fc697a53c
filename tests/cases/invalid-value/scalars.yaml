model: gpt-5.5
regions:
  rules:
    seed: {literal: 42}
    required: yes
  2nd: {}
