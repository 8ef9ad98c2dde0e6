name: sql
description: Have the model write a query, and mend it until it runs against a schema.
vars:
  question: # has no default, so it must be given
  schema: schema.sql
steps:
  - {type: read_file, path: "{{ schema }}", var: tables}
  - type: repeat
    until: rows.ok
    max: 4
    steps:
      - type: ai_call
        if: not query
        var: reply
        prompt: |
          {{ tables }}
          Write one SQLite query for those tables, in one fenced code block: {{ question }}
      - type: ai_call
        if: query
        var: reply
        prompt: |
          {{ tables }}
          This SQLite query is meant to answer: {{ question }}

          {{ query }}
          It fails with: {{ rows }}
          Give the corrected query, in one fenced code block.
      - {type: extract_code, from: "{{ reply }}", language: sql, var: query, continue_on_error: true}
      - {type: sql, if: query.ok, query: "{{ tables }};\n{{ query }}", var: rows, continue_on_error: true}
  - {type: write_file, path: query.sql, content: "{{ query }}"}
