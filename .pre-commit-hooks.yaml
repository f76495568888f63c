- id: onehead
  name: onehead check
  description: Check the configured context-building functions.
  entry: onehead check
  language: python
  pass_filenames: false
  always_run: true
