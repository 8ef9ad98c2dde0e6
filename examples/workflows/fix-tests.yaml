name: fix-tests
description: Have the model edit a file until the tests pass.
vars:
  file: # the code under test
steps:
  - &test {type: run, command: python3 -B -m unittest, var: tests, continue_on_error: true}
  - type: repeat
    if: not tests.ok
    until: tests.ok
    max: 3
    steps:
      - type: edit
        path: "{{ file }}"
        continue_on_error: true
        prompt: |
          Fix the code so that these tests pass.

          {{ tests }}
      - *test
  - {type: print, text: The tests pass.}
