name: review
description: Review a file, and write the findings to a report.
vars:
  file: src/main.py
  report: report.md
steps:
  - {type: read_file, path: "{{ file }}", var: code}
  - type: ai_call
    var: findings
    prompt: |
      Review {{ file }}. List real problems, worst first, each with its fix.

      {{ code }}
  - type: write_file
    path: "{{ report }}"
    content: |
      # Review of {{ file }}

      {{ findings }}
