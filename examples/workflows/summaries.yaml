name: summaries
description: Describe each Python file of a folder in one sentence.
vars:
  folder: src
steps:
  - type: for_each
    files: "{{ folder }}/**/*.py"
    steps:
      - {type: read_file, path: "{{ file }}", var: code}
      - {type: ai_call, prompt: "{{ code }}\n\nSay in one sentence what that code is for.", var: summary}
    collect: "- `{{ file }}`: {{ summary }}\n"
    var: list
  - {type: write_file, path: FILES.md, content: "# Files\n\n{{ list }}"}
